//! The measures of ranking against what `trec_eval` gives for the same runs.

use crate::common::{Folder, number};

/// With a model whose score rises with `x`.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("train.csv", "qid,label,x\n1,1,2\n1,0,1\n");
    folder.succeeds("train train.csv --kernel linear(x) -o model");
    folder
}

#[test]
fn grades_ties_and_unanswered_queries_count_as_in_trec_eval() {
    let folder = folder();
    for (rows, flags, expected) in [
        ("1,a,1,3\n1,b,2,2\n1,c,0,1", "", [100.0, 100.0, 100.0, 85.97]),
        ("1,a,1,3\n1,b,2,2\n1,c,0,1", "--relevance-level 2", [0.0, 50.0, 50.0, 85.97]),
        ("1,a,0,1\n1,b,1,1", "", [100.0; 4]),
        ("1,b,0,1\n1,a,1,1", "", [0.0, 50.0, 50.0, 63.09]),
        ("1,a,1,2\n1,b,0,1\n2,a,0,1", "", [50.0; 4]),
    ] {
        folder.write("test.csv", format!("qid,id,label,x\n{rows}\n"));
        let figures = folder.json(&format!("predict model test.csv {flags}"));
        let found =
            ["p_at_1", "mrr", "map", "ndcg"].map(|key| (100.0 * number(&figures[key])).round() / 100.0);
        assert_eq!(found, expected, "{rows}");
    }
}

#[test]
fn settings_are_chosen_by_the_grades_that_map_does_not_see() {
    let folder = folder();
    let row = |item: usize| format!("{},{},{},{}\n", item / 3, item % 3 + 1, item % 3, item * item % 7);
    folder.write("grades.csv", format!("qid,label,x,noise\n{}", String::from_iter((0..24).map(row))));
    let search = "train grades.csv --kernel linear(noise) --kernel linear(x) --cv 2";
    let found = &folder.json(search)["cross_validation"];
    assert_eq!(found["best"], 1);
    assert!(folder.succeeds("predict model grades.csv").err.contains("--relevance-level"));
}
