//! The views that `gram` and `predict` read: their names, and the lengths of their vectors.

use serde_json::json;

use crate::common::Folder;

#[test]
fn trees_under_another_name_are_taken_only_on_request() {
    let folder = Folder::new();
    let rows = "yes,(S (A x))\nno,(S (B y))\n";
    folder.write("train.csv", format!("label,question\n{rows}"));
    folder.write("test.csv", format!("label,answer\n{rows}"));
    folder.succeeds("train train.csv -o model");
    folder.fails("predict model test.csv", 1, "give --view answer");
    folder.fails("predict model test.csv --view nope", 1, "no view \"nope\"");
    assert_eq!(folder.json("predict model test.csv --view answer")["accuracy"], 100.0);
    folder.succeeds("explain model test.csv --view answer");
}

#[test]
fn a_dense_vector_must_be_as_long_as_in_training() {
    let folder = Folder::new();
    let forms: [fn(&str, &str) -> String; 3] = [
        |label, numbers| format!("label,v\n{label},\"{numbers}\"\n"),
        |label, numbers| format!("{{\"label\":\"{label}\",\"v\":[{numbers}]}}\n"),
        |label, numbers| format!("{label} |BDV:v| {numbers} |EDV|\n"),
    ];
    for row in forms {
        folder.write("train", row("a", "1, 2, 0") + &row("b", "3, 0, 0"));
        folder.succeeds("train train --kernel linear(v) -o model");
        folder.write("zeros", row("a", "0, 0, 0"));
        folder.succeeds("predict model zeros");
        for (numbers, length) in [("1, 2", 2), ("1, 2, 0, 0", 4)] {
            folder.write("other", row("a", numbers));
            let cause = format!(":1: the vector in \"v\" has length {length}, but 3");
            folder.fails("predict model other", 1, &format!("{cause} in training"));
            for line in [
                "explain model other",
                "train train other --kernel linear(v) -o m",
                "gram other train --kernel rbf(v)",
            ] {
                folder.fails(line, 1, &cause);
            }
        }
    }
}

#[test]
fn a_sparse_vector_may_end_anywhere() {
    let folder = Folder::new();
    folder.write("train", "1 1:1 2:2 3:1\n-1 1:3 2:1 3:2\n");
    folder.write("test", "1 1:1 2:2\n-1 1:3 2:1 3:2 4:1\n");
    folder.succeeds("train train --kernel linear -o model");
    assert_eq!(folder.json("predict model test")["accuracy"], 100.0);
}

#[test]
fn kelp_s_numbered_views_and_tuples_reach_the_kernel() {
    let folder = Folder::new();
    for (data, view) in
        [("a |BDV| 1,2 |EDV|\nb |BDV| 3;4 |EDV|", "0"), ("label,t\na,\"(1.0, 2.0)\"\nb,\"(3.0, 4.0)\"", "t")]
    {
        folder.write("data", data);
        assert_eq!(
            folder.succeeds(&format!("gram data --kernel linear({view})")).out,
            "5.0\t11.0\n11.0\t25.0\n"
        );
    }
    folder.write("data", "label,v\na,\"1,2\"\nb,\"3,4\"");
    folder.fails("gram data --kernel linear(v)", 1, "\"1,2\" may be one number or a list");
}

#[test]
fn a_model_finds_the_vectors_of_lemmas_with_capitals() {
    let folder = Folder::new();
    let sentence = |word: &str| format!("1\t{word}\t{word}\tNOUN\tNN\t_\t0\troot\t_\t_\n\n");
    folder.write("words.vec", "Hund 1 0.1\nKöter 1 0.2\nAuto 0 1\nWagen 0.1 1\n");
    folder
        .write("train.conllu", format!("# label = a\n{}# label = b\n{}", sentence("Hund"), sentence("Auto")));
    folder.write("test.conllu", sentence("Wagen") + &sentence("Köter"));
    folder.succeeds("train train.conllu --kernel spt(loct) --word-vectors words.vec -o model");
    assert_eq!(folder.json("predict model test.conllu")["predictions"], json!(["b", "a"]));
}
