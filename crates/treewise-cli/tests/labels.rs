//! Which labels and task `train` and `predict` find, and what they refuse to guess.

use serde_json::json;

use crate::common::{Folder, number};

/// A table whose trees alternate between two kinds.
fn table(header: &str, cells: &str) -> String {
    let trees = ["(S (N dogs) (V bark))", "(Q (W why) (R not))"].iter().cycle();
    let rows = cells.split('|').zip(trees).map(|(cells, tree)| format!("{cells},{tree}\n"));
    format!("{header},tree\n{}", rows.collect::<String>())
}

#[test]
fn labels_that_leave_no_doubt_choose_the_task() {
    let folder = Folder::new();
    for (labels, task) in [
        ("1|5|3|1|2", "classify"),
        ("-1|+1", "classify"),
        ("100|200|100|200", "classify"),
        ("0|other|0|other", "classify"),
        ("True|False|Unknown", "classify"),
        ("1st|2nd|3rd|1st", "classify"),
        ("310|455.5|452", "regress"),
        ("\"1,204.5\"|455|452", "regress"),
    ] {
        folder.write("data.csv", table("label", labels));
        assert_eq!(folder.json("train data.csv -o model")["task"], task, "{labels}");
    }
}

#[test]
fn labels_in_doubt_are_refused_with_the_row_and_the_flag() {
    let folder = Folder::new();
    for (header, cells, cause, flags) in [
        ("label", "310|455|452", "--task classify or --task regress", "--task regress"),
        ("label", "1|2|3|4|5|6", "classes or measurements", "--task classify"),
        ("label", "1|NA|0|1", "data.csv:3:1: the label is missing", "--skip-bad"),
        ("label", "pos|neg|NA", "data.csv:4:1: the label is missing", "--skip-bad"),
        ("label", "3|4|5x|4", "data.csv:4:1: the label \"5x\" is not a number", "--task classify"),
        ("label", "1.5|2.5x", "data.csv:3:1: the label \"2.5x\" is not a number", "--task classify"),
        ("label", "\"1,204\"|950|\"1,310\"", "data.csv:2:1: the label \"1,204\"", "--task classify"),
        ("label", "45%|50%|12%", "is not a number", "--task classify"),
        ("label", "Yes|no|yes", "data.csv:4:1: the labels Yes and yes may be one class", "--task classify"),
        ("qid,label", "1,1|1,0|2,1|,0", "data.csv:5:1: this example has no query", "--skip-bad"),
        ("qid,label", "1,1|1,0|NA,1", "data.csv:4:1: this example has no query", "--task classify"),
        ("category,sentiment", "books,pos|toys,neg|books,neg", "--label sentiment", "--label sentiment"),
    ] {
        folder.write("data.csv", table(header, cells));
        folder.fails("train data.csv -o model", 1, cause);
        folder.succeeds(&format!("train data.csv {flags} -o model"));
        folder.succeeds("gram data.csv");
    }
}

#[test]
fn a_table_by_its_ending_has_a_table_s_faults() {
    let folder = Folder::new();
    folder.write("short.csv", "item,sentence,note\n1,It fell.\n2,Well, no.\n3,Cats sleep.\n");
    folder.fails(
        "train short.csv -o model",
        1,
        "short.csv:2:1: this row has 2 cells, not 3: a cell is missing",
    );
    folder.write("empty.csv", "id,label,tree\n");
    folder.fails("trees stats empty.csv", 1, "a header, but no rows");
}

#[test]
fn a_class_is_known_as_another_program_spells_it() {
    let folder = Folder::new();
    for (train, test) in [
        ("True|False", "TRUE|FALSE"),
        ("True|false|TRUE|False", "1|0"),
        ("+1|-1", "1.0|-1.00"),
        ("1|0", "01|0e0"),
        ("Pos|Neg", "pos|NEG"),
    ] {
        folder.write("train.csv", table("label", train));
        folder.write("test.csv", table("label", test));
        folder.succeeds("train train.csv -o model");
        let figures = folder.json("predict model test.csv");
        assert_eq!((number(&figures["accuracy"]), number(&figures["macro_f1"])), (100.0, 100.0), "{test}");
    }
}

#[test]
fn classes_under_other_names_are_not_measured() {
    let folder = Folder::new();
    folder.write("train.csv", table("label", "pos|neg"));
    folder.succeeds("train train.csv -o model");
    folder.write("test.csv", table("label", "pos|negative"));
    folder.fails("predict model test.csv", 1, "test.csv:3:1: the model has no class negative");
    assert_eq!(folder.json("predict model test.csv -o out.tsv").get("accuracy"), None);
    folder.write("test.csv", table("label", "pos|neg|neutral|neg"));
    assert_eq!(folder.json("predict model test.csv")["accuracy"], 75.0);
}

#[test]
fn a_query_in_two_files_is_refused_only_in_ranking() {
    let folder = Folder::new();
    folder.write("a.csv", table("qid,label", "1,1|1,0"));
    folder.write("b.csv", table("qid,label", "1,0|1,1"));
    folder.write("c.csv", table("qid,label", "2,0|2,1"));
    folder.succeeds("train a.csv -o model");
    assert_eq!(folder.json("predict model a.csv c.csv")["queries"], 2);
    for line in ["predict model a.csv b.csv", "predict model a.csv a.csv", "train a.csv b.csv -o other"] {
        folder.fails(line, 1, ".csv:2:1: the query 1 is also in a.csv");
    }
    folder.succeeds("train a.csv b.csv --task classify -o classes");
    folder.succeeds("predict classes a.csv b.csv");
}

/// The words say nothing, so a learner that cannot see the labels gives all examples the same scores.
#[test]
fn a_label_that_stands_in_its_tree_is_kept_from_every_learner() {
    let folder = Folder::new();
    let rows = |label: fn(usize) -> String| {
        let row = |root: usize| format!("{}\t({root} (2 a) ({root} film))\n", label(root));
        [0, 4, 1, 3].repeat(6).into_iter().map(row).collect::<String>()
    };
    folder.write("same.tsv", rows(|root| root.to_string()));
    folder.write("made.tsv", rows(|root| if root < 2 { "neg" } else { "pos" }.into()));
    folder.write("wrapped.tsv", "S\t(ROOT (S (N a)))\nQ\t(ROOT (Q (N a)))\n");
    for (data, chance) in [("same.tsv", 25.0), ("made.tsv", 50.0), ("wrapped.tsv", 50.0)] {
        for learner in ["svm", "perceptron", "ridge", "recursive --max-epochs 1"] {
            assert!(
                folder
                    .succeeds(&format!("train {data} --learner {learner} -o model"))
                    .err
                    .contains("stand in the trees")
            );
            assert_eq!(
                folder.json(&format!("predict model {data}"))["accuracy"],
                json!(chance),
                "{data} {learner}"
            );
        }
    }
    assert!(
        number(&folder.json("train same.tsv --cv 2")["cross_validation"]["trials"][0]["accuracy"]) <= 25.0
    );
}
