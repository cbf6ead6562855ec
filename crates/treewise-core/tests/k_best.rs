//! The k-best files of several parsers.

use treewise_core::format::{KBestLists, OnMalformed, ScoredTree};

const A: &str = "(TOP (S (NP (PRP It)) (VP (VBZ works))))";
const B: &str = "(TOP (NP (PRP It) (NNS works)))";
const C: &str = "(TOP (INTJ (UH Yes) (, ,) ('' \")))";
const HEADER: &str = "sentence\trank\tlog_probability\ttree";

fn expected() -> Vec<Vec<ScoredTree>> {
    let parse = |tree: &str, score| ScoredTree::new(tree.parse().unwrap(), score);
    vec![vec![parse(A, -1.5), parse(B, -2.0)], vec![parse(C, -3.0)]]
}

fn refusal(text: &str) -> String {
    KBestLists::parse(text, "f", OnMalformed::Stop).unwrap_err().to_string()
}

#[test]
fn every_layout_gives_the_same_lists() {
    let mut written = Vec::new();
    KBestLists::from(expected()).write(&mut written).unwrap();
    let quoted = C.replace('"', "\"\"");
    for text in [
        String::from_utf8(written).unwrap(),
        format!("Sentence;Rank;Log_probability;Tree\n1;1;-1,5;{A}\n;;;\n1;2;-2;{B}\n2;1;-3;\"{quoted}\""),
        format!(
            "Lists\n,tree,Rank,sentence,log probability\n0,{A},1,1,-1.5\n1,{B},2,1,-2\n2,\"{quoted}\",1,2,-3"
        ),
        format!("2\tdoc.1\n-1.5\n{A}\n-2\n{B}\n\n1\tdoc.2\n-3\n{C}\n\n"),
        format!("-1.5\t{A}\n-2.0\t{B}\n\n-3E0\t{C}\n\n"),
        format!("2 doc.1\n0.5 -1.5\n{A}\n-7 -2\n{B}\n1 doc.2\n-1 -3\n{C}\n"),
        format!("-1.5\t-1\t{A}\n-2.0\t-1\t{B}\n\n-3\t-2\t{C}\n\n"),
        format!("-1\t-1.5\t{A}\n-1\t-2.0\t{B}\n\n-2\t-3\t{C}\n\n"),
        format!("-1.5\t-1\t-0.1\t{A}\n-2.0\t-1\t-0.2\t{B}\n\n-3\t-2\t-0.1\t{C}\n\n"),
        format!(
            "2\t1\n-1.5,\tsentenceLikelihood -1\n{A}\n-2.0,\tsentenceLikelihood -1\n{B}\n\n1\t2\nmaxRuleScore -3\n{C}\n"
        ),
        format!("1\t2\t1.5\t{A}\n2\t2\t2.0\t{B}\n1\t1\t3.0\t{C}\n"),
        format!(
            "pfix header prefix\npfix:It 1.0\nFull parses for string:\n1 2 1.5 9 4 5 {A}\n2 2 2 9 4 5 {B}\n\n1 1 3 9 4 5 {C}\n"
        ),
    ] {
        assert_eq!(KBestLists::parse(&text, "f", OnMalformed::Stop).unwrap().lists, expected(), "{text}");
    }
}

#[test]
fn a_sentence_may_come_twice() {
    let text = format!("-1\t{A}\n\n").repeat(2);
    assert_eq!(KBestLists::parse(&text, "f", OnMalformed::Stop).unwrap().lists.len(), 2);
}

#[test]
fn a_sentence_that_the_parser_failed_on_keeps_its_place() {
    for failure in ["\n", "-Infinity\t(())\n\n", "(())\n\n", "-1\t(()) # gave up\n\n"] {
        let list = format!("-3\t{C}\n\n");
        for failed in 0..3 {
            let text = format!("{}{failure}{}", list.repeat(failed), list.repeat(2 - failed));
            let read = KBestLists::parse(&text, "f", OnMalformed::Stop).unwrap();
            let lengths: Vec<usize> = read.lists.iter().map(Vec::len).collect();
            assert_eq!(lengths, [0, 1, 2].map(|sentence| usize::from(sentence != failed)), "{text}");
            assert_eq!(read.notes.len(), 1);
            assert!(read.notes[0].ends_with(&format!("no parse of sentence {}", failed + 1)));
        }
    }
    let bllip = KBestLists::parse(&format!("0\tdoc.1\n\n1\tdoc.2\n-3\n{C}\n"), "f", OnMalformed::Stop);
    assert_eq!(bllip.unwrap().lists, [Vec::new(), expected().remove(1)]);
}

#[test]
fn a_bad_list_is_refused_or_keeps_its_place() {
    for (text, message) in [
        (format!("{HEADER}\n2\t1\t-3\t{C}\n"), "f:2:1: there is no parse of sentence 1"),
        (format!("-1\t{A}\n-2\t{C}\n\n-3\t{C}\n"), "f:2:4: this parse has other words"),
        (format!("-1\t(S (NN tea)\n\n-3\t{C}\n"), "f:1:4: this \"(\" is never closed"),
        (format!("-1\t{A} {A}\n\n-3\t{C}\n"), "f:1:4: this line holds more than one tree"),
    ] {
        assert!(refusal(&text).starts_with(message), "{}", refusal(&text));
        let read = KBestLists::parse(&text, "f", OnMalformed::Skip).unwrap();
        assert_eq!((read.lists, read.skipped.len()), (vec![Vec::new(), expected().remove(1)], 1));
    }
}

#[test]
fn a_broken_layout_is_refused_at_its_place() {
    for (text, message) in [
        ("\n".to_owned(), "f: holds no lists"),
        (HEADER.to_owned(), "f: holds no lists"),
        ("It works .".to_owned(), "f:1:1: expected the header"),
        (format!("{A}\n{B}\n"), "f:1:1: expected one score before the tree"),
        (format!("-1\t-1\t{A}\n-2\t{B}\n"), "f:2:1: expected 2 scores before the tree"),
        (format!("NaN\t{A}"), "f:1:1: expected a score"),
        (format!("{HEADER}\n1\t1\t{A}"), "f:2:1: this row has 3 cells, not 4"),
        ("sentence,log_probability\n1,2".to_owned(), "f:1:1: expected the header"),
        (format!("-1\t{A}\n\n-2\t{B}\n"), "f:3:1: these parses go on with the list above"),
        (format!("{HEADER}\n0\t1\t-1\t{A}"), "f:2:1: expected sentence 1 here, not 0"),
        (format!("{HEADER}\n99999999999\t1\t-1\t{A}"), "f:2:1: expected sentence 1 here"),
        (format!("{HEADER}\n1\t1\t-1\t{A}\n1\t3\t-2\t{B}"), "f:3:3: expected rank 2 of sentence 1, not 3"),
        (format!("{HEADER}\n1\t1\t-1\t{A}\n2\t1\t-1\t{C}\n1\t2\t-2\t{B}"), "f:4:1: expected sentence 3"),
        (format!("3\tdoc\n-1\n{A}\n"), "f:1:1: this list promises 3 parses"),
        (format!("1 2 1.5 {A}\n"), "f:1:1: this list promises 2 parses"),
        (format!("1 2 1.5 {A}\n1 1 3 {C}\n"), "f:2:1: expected rank 2 of sentence 1, not 1"),
    ] {
        assert!(refusal(&text).starts_with(message), "{text}: {}", refusal(&text));
    }
}

#[test]
fn empty_lists_are_written_and_read_back() {
    let (lists, mut written) = ([vec![Vec::new()], expected(), vec![Vec::new()]].concat(), Vec::new());
    KBestLists::from(lists.clone()).write(&mut written).unwrap();
    let read = KBestLists::parse(str::from_utf8(&written).unwrap(), "f", OnMalformed::Stop).unwrap();
    assert_eq!(read.lists, lists);
}
