//! Training on corpora as they lie: labels in the trees or in folders' names, groups and weights.

use std::fs;

use crate::common::reading::column;
use crate::common::{Folder, number};

/// A phrase has the sentiment of its last word, unless `not` comes before it.
fn sentiments(count: usize, label: impl Fn(usize) -> String) -> String {
    let line = |number: usize| {
        let (word, is_negated) = (number % 4, number.is_multiple_of(3));
        let [own, whole, none] = [word % 2, (word + usize::from(is_negated)) % 2, 2].map(&label);
        let (word, first) = (["bad", "good", "dull", "fine"][word], if is_negated { "not" } else { "very" });
        format!("({whole} ({none} film{}) ({whole} ({none} {first}) ({own} {word})))\n", number % 5)
    };
    (0..count).map(line).collect()
}

#[test]
fn the_labels_in_a_test_file_change_no_prediction() {
    let folder = Folder::new().with_checkpoints(&["roberta"]);
    let usual = |class: usize| ["0", "1", "-1"][class].to_owned();
    folder.write("train.txt", sentiments(60, usual) + "(-1 (-1 a) (-1 film))\n");
    folder.write("test.txt", sentiments(12, usual) + "(-1 (-1 a) (-1 film))\n");
    folder.write(
        "changed.txt",
        sentiments(12, |class| ["1", "?", "bad"][class].into()) + "(0 (1 a) (1 film))\n",
    );
    let gated = "--cell gated --units 32 --max-epochs 40 --learning-rate 0.01";
    let learners =
        ["-C 100", "--learner linear -C 100", gated, &format!("{gated} --positions 1 --encoder roberta")];
    for (learner, source) in
        learners.into_iter().flat_map(|learner| ["root", "nodes"].map(|source| (learner, source)))
    {
        let run = folder.succeeds(&format!(
            "train train.txt --label-from {source} --ignore-label -1 {learner} -o m.model"
        ));
        assert!(
            run.err.contains("their label is ignored: 1") && run.out.contains("Classes: 0, 1\n"),
            "{}",
            run.err
        );
        let [test, changed] =
            ["test", "changed"].map(|name| folder.succeeds(&format!("predict m.model {name}.txt -o -")).out);
        assert_eq!(column(&test, "score_1"), column(&changed, "score_1"), "{learner} {source}");
        assert_eq!(number(&folder.json("predict m.model test.txt")["accuracy"]), 100.0, "{learner} {source}");
    }
}

#[test]
fn only_the_nodes_teach_the_class_of_a_word_alone() {
    let folder = Folder::new();
    folder.write("train.txt", "(1 (0 dull) (1 yet))\n(0 (1 fine) (0 but))\n".repeat(10));
    folder.write("words.txt", "(0 dull)\n(1 fine)\n");
    for learner in ["--learner linear -C 100", "--cell gated --learning-rate 0.01"] {
        folder.succeeds(&format!("train train.txt --label-from nodes {learner} -o m.model"));
        assert_eq!(number(&folder.json("predict m.model words.txt")["accuracy"]), 100.0, "{learner}");
    }
    folder.succeeds("train train.txt --label-from root --learner linear -C 100 -o m.model");
    assert_eq!(number(&folder.json("predict m.model words.txt")["accuracy"]), 0.0);
    let selection = folder.json("train train.txt --label-from nodes --cv 2")["cross_validation"].take();
    assert_eq!(number(&selection["trials"][0]["by_class"]["0"]["examples"]), 10.0, "{selection}");
}

/// Each document has a word of its own, and nothing else tells the classes apart.
#[test]
fn folders_are_classes_and_their_files_stay_whole() {
    let (folder, mut table) = (Folder::new(), String::from("label,document,tree\n"));
    for (class, document) in
        ["2019", "2020"].into_iter().flat_map(|class| (0..5).map(move |document| (class, document)))
    {
        let tree = format!("( (S (NP-SBJ (NN w{class}{document})) (-NONE- *)))\n");
        fs::create_dir_all(folder.path(&format!("{class}/inner"))).unwrap();
        folder.write(&format!("{class}/inner/{document}.mrg"), tree.repeat(5));
        table += &format!("{class},{class}{document},{tree}").repeat(5);
    }
    folder.write("table.csv", table);
    let accuracy = |data: &str| {
        number(
            &folder.json(&format!("train {data} --cv 5 -C 10"))["cross_validation"]["trials"][0]["accuracy"],
        )
    };
    assert_eq!([accuracy("2019 2020/"), accuracy("table.csv --group document --task classify")], [50.0; 2]);
    assert!(accuracy("2019 2020 --group none") > 90.0 && accuracy("table.csv --task classify") > 90.0);
    folder.fails("train 2019 2020 --cv 11", 1, "need as many groups");
    folder.fails("train table.csv --group author --cv 2", 1, "this example has no group in \"author\"");

    folder.succeeds("train 2019 2020 --clean -C 10 -o m.model");
    assert_eq!(number(&folder.json("predict m.model 2020/inner/1.mrg 2019")["accuracy"]), 100.0);
    folder.write("new.mrg", "(S (NP-TMP (NN w20203)))\n");
    assert_eq!(column(&folder.succeeds("predict m.model new.mrg").out, "prediction"), ["2020"]);
    assert!(folder.succeeds("explain m.model new.mrg").out.contains("(NP (NN w20203))"));
}

#[test]
fn weights_and_probabilities() {
    let folder = Folder::new();
    folder
        .write("train.csv", format!("label,n,tree\n{}", "no,1,(A b)\nyes,3,(A b)\nno,1,(C d)\n".repeat(10)));
    folder.succeeds("train train.csv --weight n --probabilities -o m.model");
    let found = folder.json("predict m.model train.csv --probabilities")["probabilities"].take();
    assert!((number(&found[0][1]) - 0.72).abs() < 0.05 && number(&found[2][1]) < 0.1, "{found}");
    assert!(
        folder
            .succeeds("predict m.model train.csv --probabilities -o -")
            .out
            .contains("\tprobability_no\tprobability_yes\n")
    );
    folder.succeeds("train train.csv -o plain.model");
    folder.fails(
        "predict plain.model train.csv --probabilities",
        1,
        "train a classifier with --probabilities",
    );
    folder.write("words.csv", "label,n,tree\nno,few,(A b)\nyes,3,(A c)\n");
    folder.fails(
        "train words.csv --weight n -o m.model",
        1,
        "words.csv:2:1: the weight \"few\" is no number from 0",
    );
}
