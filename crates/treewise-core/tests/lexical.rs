//! Heads, escapes and unknown-word classes, which saved models depend on.

use treewise_core::lexical::{KeyWordScan, escape, fold_token, head_child, spelling_classes};

#[test]
fn folding_undoes_the_escapes() {
    let escapes = [("(", "-LRB-"), ("]", "-RSB-"), ("{", "-LCB-"), ("1/2", r"1\/2")];
    for (plain, escaped) in escapes {
        assert_eq!(escape(plain).as_deref(), Some(escaped));
        assert_eq!(fold_token(escaped), plain);
    }
    assert_eq!(escape("f(x)"), None);
    assert_eq!(["``", "”", "Cafe\u{301}’s", "-LRB-x"].map(fold_token), ["\"", "\"", "café's", "-lrb-x"]);
}

#[test]
fn spelling_classes_back_off_to_any_word() {
    let names = |word: &str| spelling_classes(word).iter().map(|class| class.as_str()).collect::<Vec<_>>();
    assert_eq!(names("Blog"), ["<unk-capital-og>", "<unk-capital-g>", "<unk-capital>", "<unk>"]);
    assert_eq!(names("3.5"), ["<unk-number>", "<unk>"]);
}

#[test]
fn head_rules_choose_by_priority_and_direction() {
    assert_eq!(head_child("NP", &["DT", "NN", "NNS", "PP"]), 2);
    assert_eq!(head_child("NP", &["NP", ",", "NP"]), 0);
    assert_eq!(head_child("S", &["S", "NP", "VP", "."]), 2);
    assert_eq!(head_child("XP", &["``", "A", "B"]), 1);
}

#[test]
fn the_key_word_is_the_last_leading_tag_or_else_the_first_child() {
    // Each `t` is a tag and each `P` a phrase.
    for (children, key) in [("ttt", 2), ("tP", 0), ("ttPt", 1), ("Ptt", 0), ("PP", 0)] {
        let mut scan = KeyWordScan::Start;
        let taken: Vec<bool> = children.chars().map(|child| scan.advance(child == 't')).collect();
        assert_eq!(taken.iter().rposition(|&is_key| is_key), Some(key), "{children}");
    }
}
