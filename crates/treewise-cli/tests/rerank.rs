//! `rerank train`, `rerank apply` and `parse --rerank`.

use crate::common::{Folder, number};

const SMALL_PARSER: &str = "--epochs 2 --hidden 32 --embedding 32";

/// With the grammar's lists for `dev.mrg` and `test.mrg`, and a reranker from the first.
fn with_reranker() -> Folder {
    let folder = Folder::with_splits();
    folder.succeeds("grammar induce train.mrg dev.mrg test.mrg --terminals words -o g.pcfg");
    for name in ["dev", "test"] {
        folder.succeeds(&format!("trees convert {name}.mrg --clean --to words -o {name}.txt"));
        folder.succeeds(&format!("grammar parse g.pcfg {name}.txt --k-best 8 -o {name}.tsv"));
    }
    folder.succeeds("rerank train --train dev.mrg --lists dev.tsv -o r.model");
    folder
}

#[test]
fn the_figures_are_those_of_the_trees_that_it_writes() {
    let folder = with_reranker();
    let figures = folder.json("rerank apply r.model dev.tsv --gold dev.mrg -o chosen.mrg");
    assert_eq!(folder.succeeds("rerank apply r.model dev.tsv").out, folder.text("chosen.mrg"));
    let [base, reranked, oracle] = ["base", "reranked", "oracle"].map(|key| number(&figures[key]["f1"]));
    assert!(base < reranked && reranked <= oracle, "{figures}");

    let gold = folder.succeeds("trees convert dev.mrg --clean").out;
    folder.write("gold.mrg", gold.lines().map(|tree| format!("(TOP {tree})\n")).collect::<String>());
    folder.succeeds("grammar parse g.pcfg dev.txt -o first.mrg");
    let scored = folder.json("evalb -p collins gold.mrg chosen.mrg --against first.mrg");
    for key in ["first_f1", "second_f1", "p_value"] {
        assert_eq!(number(&scored["against"][key]), number(&figures["bootstrap"][key]), "{key}");
    }
    let table = folder.succeeds("rerank apply r.model dev.tsv --gold dev.mrg").out;
    assert!(table.lines().any(|line| line.starts_with("Oracle") && line.contains(&format!("{oracle:.2}"))));
}

#[test]
fn saved_lists_give_the_same_model() {
    let folder = Folder::with_splits();
    let train = "rerank train --train dev.mrg --learner recursive";
    let figures =
        folder.json(&format!("{train} --folds 2 --k-best 5 {SMALL_PARSER} --save-lists l.tsv -o a.model"));
    assert_eq!(figures["sentences"], 30);
    assert!(number(&figures["base_f1"]) < number(&figures["oracle_f1"]));
    folder.succeeds(&format!("{train} --lists l.tsv -o b.model"));
    assert!(folder.read("a.model") == folder.read("b.model"));
}

#[test]
fn parsing_with_a_reranker_is_parsing_and_then_reranking() {
    let folder = with_reranker();
    folder.succeeds(&format!("parser train --train train.mrg {SMALL_PARSER} -o p.model"));
    folder.write("gap.txt", folder.text("test.txt") + "\nIt works .\n");
    let parse =
        |flags: &str| folder.succeeds(&format!("parse gap.txt --tokenized --model p.model {flags}")).out;
    folder.write("l.tsv", parse("--k-best 8 --beam 32"));
    let chosen = parse("--rerank r.model");
    assert_eq!(chosen, folder.succeeds("rerank apply r.model l.tsv").out);
    assert_ne!(chosen, parse("--beam 32"));
    let table = parse("--rerank r.model --k-best 1");
    let firsts = table.lines().skip(1).filter_map(|row| row.rsplit('\t').next());
    assert!(firsts.eq(chosen.lines().map(|line| if line.is_empty() { "(TOP)" } else { line })));
    folder.fails("parse gap.txt --model p.model --rerank p.model", 1, "where \"rerank\" is needed");
    folder.fails("parse gap.txt --rerank r.model -o r.model", 1, "would be overwritten");
}

#[test]
fn a_missing_sentence_is_refused_or_leaves_an_empty_line() {
    let folder = with_reranker();
    let lists = folder.text("test.tsv");
    folder.write(
        "gap.tsv",
        lists.split_inclusive('\n').filter(|row| !row.starts_with("2\t")).collect::<String>(),
    );
    folder.fails("rerank apply r.model gap.tsv", 1, "there is no parse of sentence 2");
    let whole = folder.succeeds("rerank apply r.model test.tsv").out;
    let mut expected: Vec<&str> = whole.lines().collect();
    expected[1] = "";
    assert_eq!(
        folder.succeeds("rerank apply r.model gap.tsv --skip-bad").out.lines().collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn misuse_is_refused() {
    let folder = with_reranker();
    let train = "rerank train --train dev.mrg -o x.model";
    for (arguments, status, message) in [
        ("rerank apply r.model test.tsv --gold dev.mrg".to_owned(), 1, "test.tsv:2:1: sentence 1: word"),
        ("rerank apply r.model test.tsv --gold test.mrg dev.mrg".into(), 1, "no list for sentence 31"),
        ("rerank apply r.model test.mrg".into(), 1, "expected one score before the tree"),
        ("rerank apply test.tsv test.tsv".into(), 1, "not a treewise model"),
        ("rerank apply r.model test.tsv -o test.tsv".into(), 1, "would be overwritten"),
        ("rerank apply r.model test.tsv --json".into(), 2, "--gold"),
        (format!("{train} --lists test.tsv"), 1, "in the gold tree"),
        (format!("{train} --lists dev.tsv --folds 3"), 2, "cannot be used with"),
        (format!("{train} --lists dev.tsv --epochs 3"), 2, "cannot be used with"),
        (format!("{train} --units 8"), 2, "--units is for"),
        (format!("{train} --voters 1"), 2, "voters must be"),
        (format!("{train} --k-best 1"), 2, "error: --k-best must be"),
        (format!("{train} --folds 31"), 1, "31 folds need as many trees"),
        (format!("{train} --save-lists x.model"), 1, "name one file"),
    ] {
        folder.fails(&arguments, status, message);
    }
    assert!(!folder.path("x.model").exists());
}
