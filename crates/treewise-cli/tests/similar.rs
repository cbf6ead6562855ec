//! `treewise similar`

use crate::common::Folder;
use crate::common::reading::{column, numbers};

#[test]
fn neighbours_within_a_file_and_in_another() {
    let folder = Folder::new();
    let (dog, cat) = ("(NP-SBJ (D a) (N dog))", "(NP (D a) (N cat))");
    folder.write("trees.mrg", format!("{dog}\n(VP (V ran))\n{cat}\n{dog}\n"));
    folder.write("others.csv", format!("id,tree\n=cat,{cat}\n"));
    assert_eq!(
        folder.succeeds("similar trees.mrg --threshold 1").out,
        "id\tneighbour\tsimilarity\n1\t4\t1.0\n4\t1\t1.0\n"
    );
    let nearest = folder.succeeds("similar trees.mrg --top 2 --clean --lambda 1").out;
    assert_eq!(column(&nearest, "neighbour"), ["4", "3", "1", "3", "1", "4", "1", "3"]);
    assert_eq!(numbers(&nearest, "similarity")[..3], [1.0, 0.5, 0.0]);
    assert_eq!(
        folder.succeeds("similar trees.mrg others.csv --threshold 0.9").out.lines().nth(1),
        Some("3\t'=cat\t1.0")
    );
    assert_eq!(
        column(&folder.succeeds("similar others.csv trees.mrg --top 1 --places").out, "neighbour"),
        ["trees.mrg:3:1"]
    );
    folder.fails("similar trees.mrg", 2, "give --top K");
}
