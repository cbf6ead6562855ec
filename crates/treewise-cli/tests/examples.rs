//! `treewise gram`, `train`, `predict` and `explain`

use serde_json::{Value, json};

use crate::common::{Folder, SAMPLE, number};

/// The sample's first 200 sentences in `train.tsv` and the rest in `test.tsv`, by whether they hold a PP.
fn with_tables() -> Folder {
    let folder = Folder::new();
    let row = |(tree, id): (&str, u32)| {
        format!("s{id}\t{}\t{tree}\n", if tree.contains("(PP") { "pp" } else { "plain" })
    };
    let rows: Vec<String> = SAMPLE.lines().filter(|line| line.starts_with('(')).zip(1..).map(row).collect();
    folder.write("train.tsv", format!("id\tlabel\tparse\n{}", rows[..200].concat()));
    folder.write("test.tsv", format!("id\tlabel\tparse\n{}", rows[200..].concat()));
    folder
}

#[test]
fn gram_writes_square_and_rectangular_matrices() {
    let folder = Folder::new();
    folder.write("a.mrg", "(NP (D a)(N dog))\n(NP (D a)(N cat))");
    folder.write("b.mrg", "(N dog)");
    assert_eq!(folder.succeeds("gram a.mrg --kernel sst --lambda 1 --raw").out, "6.0\t3.0\n3.0\t6.0\n");
    assert_eq!(folder.succeeds("gram b.mrg a.mrg --kernel st --raw").out, "0.4\t0.0\n");
    assert_eq!(
        folder.json("gram a.mrg b.mrg --lambda 1 -o k.npy"),
        json!({"rows": 2, "columns": 1, "kernel": "sst(tree, lambda=1)"})
    );
    let bytes = folder.read("k.npy");
    assert!(
        bytes.starts_with(b"\x93NUMPY")
            && bytes[128..] == [6f64.sqrt().recip().to_le_bytes(), [0; 8]].concat()
    );
    folder.fails("gram a.mrg --kernel sst --cap 5", 2, "--cap does not apply");
    folder.fails("gram a.mrg --lambda 2", 2, "lambda");
    folder.fails("gram a.mrg --view grct", 1, "no example has a view \"grct\"");
}

#[test]
fn a_gram_matrix_does_not_depend_on_the_order_in_which_labels_are_met() {
    let folder = Folder::new();
    let trees: Vec<&str> = SAMPLE.lines().filter(|line| line.starts_with('(')).take(40).collect();
    let diagonal = |trees: Vec<&str>| {
        folder.write("trees.mrg", trees.join("\n"));
        let matrix = folder.succeeds("gram trees.mrg --raw --threads 1").out;
        matrix
            .lines()
            .zip(0..)
            .map(|(row, column)| row.split('\t').nth(column).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let mut backwards = diagonal(trees.iter().rev().copied().collect());
    backwards.reverse();
    assert_eq!(diagonal(trees), backwards);
}

#[test]
fn an_overflow_leaves_no_file_and_a_peaked_kernel_is_warned_of() {
    let folder = Folder::new();
    folder.write("wide.mrg", [2000, 2001].map(|count| format!("(S {})\n", "(N a)".repeat(count))).concat());
    folder.fails("gram wide.mrg --lambda 1 --raw -o k.npy", 1, "error: a kernel's value overflows");
    assert!(!folder.path("k.npy").exists());
    assert!(folder.succeeds("gram wide.mrg --lambda 1").err.contains("nearly the identity"));
}

#[test]
fn predict_measures_labelled_examples_and_lists_the_predictions_of_others() {
    let folder = with_tables();
    let trained = folder.json("train train.tsv -C 10 -o model");
    assert_eq!(
        (&trained["task"], &trained["kernel"]),
        (&json!("classify"), &json!("sst(parse, lambda=0.4)"))
    );
    let figures = folder.json("predict model test.tsv -o out.tsv");
    let table = folder.text("out.tsv");
    let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split('\t').collect()).collect();
    assert_eq!(
        (&rows[0][..], rows[1][0]),
        (&["id", "prediction", "label", "score_plain", "score_pp"][..], "s201")
    );
    assert_eq!(figures["predictions"], rows[1..].iter().map(|row| row[1]).collect::<Value>());
    assert_eq!(number(&figures["accuracy"]), rows.iter().filter(|row| row[1] == row[2]).count() as f64);
    assert!(number(&figures["by_class"]["pp"]["f1"]) > 80.0);

    folder.write("bare.csv", "id,parse\n=1+1,(S (PP (IN in) (NP (DT the) (NN house))))");
    assert!(folder.succeeds("predict model bare.csv").out.contains("\n'=1+1\tpp\t"));
    folder.write("other.csv", "first,second\n(S (N a)),(S (N b))");
    folder.fails("predict model other.csv", 1, "other.csv:2:1: this example has no view \"parse\"");
}

#[test]
fn a_grid_is_cross_validated_and_its_best_point_is_trained() {
    let folder = with_tables();
    let figures = folder.json("train train.tsv --kernel st --kernel sst --lambda 0.1,1 -C 0.01,10 -o model");
    let (trials, best) = (
        figures["cross_validation"]["trials"].as_array().unwrap(),
        number(&figures["cross_validation"]["best"]),
    );
    let best = &trials[best as usize];
    assert_eq!((trials.len(), &figures["kernel"], &figures["c"]), (8, &best["kernel"], &best["c"]));
    assert!(trials.iter().all(|trial| number(&trial["accuracy"]) <= number(&best["accuracy"])));
    assert!(folder.succeeds("train train.tsv --cv 3").out.starts_with("Cross-validation in 3 folds"));
}

#[test]
fn two_models_are_compared_by_a_paired_test() {
    let folder = with_tables();
    folder.succeeds("train train.tsv -C 10 -o good");
    folder.succeeds("train train.tsv -C 0.0001 -o poor");
    assert!(number(&folder.json("predict good test.tsv --against poor")["against"][0]["p_value"]) < 0.01);
    assert_eq!(folder.json("predict good test.tsv --against good")["against"][0]["p_value"], 1.0);
}

#[test]
fn a_model_is_the_same_for_any_number_of_threads() {
    let folder = with_tables();
    for flags in [
        "--learner svm",
        "--no-bias --kernel pt",
        "--learner perceptron",
        "--learner ridge -C 1,2",
        "--learner recursive --max-epochs 2",
    ] {
        let train = |threads: usize| {
            folder.succeeds(&format!("train train.tsv {flags} --threads {threads} -o model"));
            folder.read("model")
        };
        assert!(train(1) == train(4), "{flags}");
    }
}

#[test]
fn answers_are_reranked_by_the_words_that_they_share_with_the_question() {
    let folder = Folder::new();
    let rows = |queries: std::ops::Range<usize>| {
        let row = |(query, answer): (usize, usize)| {
            let word =
                if answer == query % 3 { format!("w{query}") } else { format!("other{query}{answer}") };
            format!(
                "q{query},a{answer},{},-{answer}.5,(Q (NP (N w{query}))),(S (NP (N {word})))\n",
                u8::from(answer == query % 3)
            )
        };
        format!(
            "qid,docid,label,bm25,question,answer\n{}",
            queries.flat_map(|query| [0, 1, 2].map(|answer| row((query, answer)))).collect::<String>()
        )
    };
    folder.write("train.csv", rows(0..12));
    folder.write("test.csv", rows(13..19) + "none,a0,0,-1,(Q (N x)),(S (N y))\n");
    folder.succeeds("train train.csv --base-score bm25 -o plain");
    assert!(number(&folder.json("predict plain test.csv")["p_at_1"]) < 50.0);
    let trained = folder.json("train train.csv --mark question,answer --base-score bm25 -o marked");
    assert_eq!(trained["kernel"], "sst(question, lambda=0.4) + sst(answer, lambda=0.4) + base");
    let figures = folder.json("predict marked test.csv --trec-run run.txt --unanswered skip");
    assert_eq!(
        (&figures["map"], &figures["unanswered"], &figures["ranks"][1]),
        (&json!(100.0), &json!(1), &json!(1))
    );
    assert!(folder.text("run.txt").starts_with("q13 Q0 a1 1 "));
    assert!((number(&folder.json("predict marked test.csv")["map"]) - 600.0 / 7.0).abs() < 1e-9);
}

#[test]
fn a_model_keeps_its_word_vectors_for_words_that_it_never_met() {
    let folder = Folder::new();
    folder.write("vectors.txt", "dog 1 0\npuppy 0.9 0.1\ncar 0 1\nvan 0.1 0.9\n");
    folder.write("train.csv", "label,tree\nanimal,(N dog)\nvehicle,(N car)");
    folder.write("test.mrg", "(N Van)\n(N puppy)");
    folder.succeeds("train train.csv --kernel spt --word-vectors vectors.txt -o model");
    std::fs::remove_file(folder.path("vectors.txt")).unwrap();
    assert_eq!(folder.json("predict model test.mrg")["predictions"], json!(["vehicle", "animal"]));
}

#[test]
fn a_perceptron_resumes_from_its_file() {
    let folder = with_tables();
    folder.succeeds("train train.tsv --learner perceptron --vote sign --epochs 2 -o whole");
    folder.succeeds("train train.tsv --learner perceptron --vote sign -o parts");
    folder.succeeds("train train.tsv --resume parts -o parts");
    assert_eq!(folder.json("predict parts test.tsv"), folder.json("predict whole test.tsv"));
    folder.succeeds("train train.tsv -o svm");
    folder.fails("train train.tsv --resume svm -o more", 1, "only a perceptron can resume");
}

#[test]
fn explain_names_the_fragments_of_a_model_and_of_a_prediction() {
    let folder = with_tables();
    folder.succeeds("train train.tsv -o model");
    let of_model = &folder.json("explain model --top 1")["explanations"][0];
    assert_eq!(
        (&of_model["class"], &of_model["fragments"][0]["fragment"]),
        (&json!("pp"), &json!("(PP IN NP)"))
    );
    let text = folder.succeeds("explain model train.tsv --example s1").out;
    assert!(
        text.starts_with("Example s1, class pp")
            && text.contains("parse: (PP IN NP)")
            && text.contains("Training examples"),
        "{text}"
    );
}

#[test]
fn convert_takes_a_view_of_examples() {
    let folder = Folder::new();
    folder.write("a.conllu", "1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n");
    assert_eq!(folder.succeeds("trees convert a.conllu").out, "(SYNT##root (POS##VB LEX##go::v))\n");
    folder.succeeds("trees convert a.conllu --view lct --to json -o a.json");
    assert_eq!(folder.succeeds("trees convert a.json").out, "(LEX##go::v POS##VB SYNT##root)\n");
}

#[test]
fn data_that_cannot_be_learnt_is_refused_with_the_cause() {
    let folder = with_tables();
    for (data, flags, cause) in [
        ("A |BT:t| (A a) |ET|\nA |BT:t| (B b) |ET|", "", "every example is of the class A"),
        ("A |BT:t| (A a) |ET|\nB |BT:u| (B b) |ET|", "--view t", "data:2:1: this example has no view \"t\""),
        ("A |BT:t| (A a) |ET|\nB |BT:t| (B b |ET|", "", "data:2:10"),
        ("kind,tree\nA,(A a)\nB,(B b)", "", "--label NAME"),
        ("label,tree\n1,(A a)\nhigh,(B b)", "--task regress", "data:3:1: the label \"high\" is not a number"),
        ("label,tree\n1,(A a)\n0,(B b)", "--task rank", "no query"),
        ("label,tree\n1,(A a)\n0,(B b)", "--class-weight 2=3", "the classes are: 0, 1"),
        ("label,tree\n1,(A a)\n0,(B b)", "--cv 3", "3 folds"),
        ("label,tree\n1,(A a)\n0,(B b)", "--memory 1MB", "the budget of memory is 1 MB"),
        ("label,tree\n1,(A a)\n0,(B b)", "--memory 2", "the budget of memory is 2 MB"),
        ("label,tree\n1,(A a)\n0,(B b)", "--memory .003g", "the budget of memory is 3 MB"),
        ("label,tree\n1.5,(A a)\nNA,(B b)\n2,(C c)", "", "data:3:1: the label is missing"),
        ("label,topic,tree\n1,a,(A a)\n0,a,(B b)", "--query topik", "no query in \"topik\""),
        ("1 |BT| (A a) |ET|\n0 |BT| (B b) |ET|", "--label nope", "has no column \"nope\""),
        ("", "", "holds no examples"),
    ] {
        folder.write("data", data);
        folder.fails(&format!("train data {flags} -o model"), 1, cause);
    }
    folder.write("gaps", "label,x,y2,tree\na,1,2,(A a)\nb,3,4,(B b)\n,5,6,(C c)\na,7,8,\n");
    assert_eq!(folder.json("train gaps --skip-bad -o model")["examples"], 2);
    assert_eq!(
        folder.json("gram gaps --kernel rbf --view x,y2 -o k.csv")["kernel"],
        "rbf(\"x+y2\", gamma=1)"
    );
    folder.fails("train train.tsv -o train.tsv", 1, "would be overwritten");
    folder.fails("train train.tsv", 2, "-o MODEL");
    folder.fails("train train.tsv -C 0 -o model", 2, "C must be above 0");
    assert!(folder.succeeds("train train.tsv --epochs 3 -o model").err.contains("without effect"));
}

#[test]
fn a_model_of_one_view_reads_a_plain_treebank() {
    let folder = Folder::new();
    folder.write("data.csv", "label,parse\nyes,(S (A x) (B y))\nno,(S (A z) (C y))\n");
    folder.write("trees.mrg", "(S (A z) (C w))\n(S (A x) (B w))\n");
    folder.succeeds("train data.csv -o my.model");
    assert_eq!(folder.json("predict my.model trees.mrg")["predictions"], serde_json::json!(["no", "yes"]));
}

#[test]
fn a_model_of_svm_learn_points_to_svm_classify() {
    let folder = Folder::new();
    folder.write("data", "1 |BT| (S (A x)) |ET|\n-1 |BT| (S (B y)) |ET|\n");
    folder.succeeds("svm-learn -t 5 data model");
    folder.fails("predict model data", 1, "which `svm-classify` applies");
}
