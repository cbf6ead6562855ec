//! Going on after a malformed tree loses no sound one.

use proptest::prelude::*;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_testing::cases;

/// The first word of each tree that is read, and the lines of the faults.
fn read(text: &str) -> (String, Vec<usize>) {
    let treebank = Treebank::parse(text, "t", OnMalformed::Skip).unwrap();
    let words: Vec<&str> =
        treebank.trees.iter().map(|placed| placed.tree.leaves().next().unwrap().as_str()).collect();
    (words.join(" "), treebank.skipped.iter().map(|fault| fault.place.line).collect())
}

#[test]
fn an_unclosed_tree_does_not_swallow_those_with_other_roots() {
    let text = "(S (N owls) (V hoot))\n(NP (N title)\n(S (N frogs) (V leap))\n(S (N bees) (V hum))\n\
                (NP (N caption))\n(S (N ants) (V dig))\n";
    assert_eq!(read(text), ("owls frogs bees caption ants".into(), vec![2]));
    assert_eq!(read("(A (N a)\n(B (N b))\n(C (N c))\n(A (N d))"), ("b c d".into(), vec![1]));
}

#[test]
fn a_surplus_bracket_does_not_close_an_earlier_tree() {
    let text = "(NP (N a)\n(S (N b))\n(S (N c)))\n(S (N d))\n";
    assert_eq!(read(text), ("b d".into(), vec![1, 3]));
    assert!(Treebank::parse(text, "t", OnMalformed::Stop).is_err());
    let pretty = "(A (N a)\n  (V x)\n(B (N b)\n  (V x))\n(C (N c)\n  (V x)))\n";
    assert_eq!(read(pretty), ("b".into(), vec![1, 6]));
}

#[test]
fn a_comment_does_not_close_a_tree() {
    let text = "# 1\n(S (N a)\n   (V b)\n# 2) second\n(X (N c)\n   (V d))\n";
    assert_eq!(read(text), ("c".into(), vec![2]));
}

#[test]
fn indented_trees_are_found_below_stray_text() {
    assert_eq!(
        read("Sentence 1\n  (S (N a))\nSentence 2\n  (S (N b)\n     (V c))\n"),
        ("a b".into(), vec![1, 3])
    );
}

#[test]
fn sound_trees_may_have_children_at_the_margin() {
    let lines = "(S (N a) (V b))\n".repeat(4);
    for odd in ["(S (N x)\n(VP (V y))\n(. .))\n", "(S\n(S (N x))\n(S (N y))\n)\n"] {
        assert_eq!(read(&format!("{lines}{odd}{lines}")), ("a a a a x a a a a".into(), vec![]));
    }
}

#[test]
fn without_indentation_the_pieces_of_a_bad_tree_are_no_trees() {
    let text = "(S\n(N a)\n(V b)\n\n(X\n(N c)\n(V d))\n\n(S\n(N e)\n(V f))\n";
    assert_eq!(read(text), ("c e".into(), vec![1]));
}

#[test]
fn many_unclosed_trees_with_different_roots_are_each_reported() {
    let unclosed: String = (0..50_000).map(|number| format!("(A{number} (N a)\n")).collect();
    for rest in ["(S (N b))\n(S (N c))\n".to_owned(), ")".repeat(50_001)] {
        assert_eq!(read(&format!("(S (N a))\n(S (N a))\n{unclosed}{rest}")).1.len(), 50_000);
    }
}

proptest! {
    #![proptest_config(cases(500))]

    /// Among sound trees of each root, a `)` is missing from some and surplus in others.
    #[test]
    fn only_the_damaged_trees_are_lost(
        trees in prop::collection::vec((0..3_usize, 0..8_u8), 1..20),
        inside in prop::sample::select(vec![" ", "\n  ", "\n\t"]),
        between in prop::sample::select(vec!["\n", "\n\n", "\n# a (note\n"]),
    ) {
        let sound = || (0..12).map(|root| (root % 3, 7));
        let (mut text, mut kept, mut damaged) = (String::new(), Vec::new(), 0);
        for (number, (root, damage)) in trees.into_iter().chain(sound()).enumerate() {
            let end = match damage { 0 => "", 1 => "))", _ => ")" };
            text += &format!("({} (N w{number}){inside}(VP (V b)){end}{between}", ["S", "NP", "FRAG"][root]);
            if damage < 2 { damaged += 1 } else { kept.push(format!("w{number}")) }
        }
        let (words, faults) = read(&text);
        prop_assert_eq!((words, faults.len()), (kept.join(" "), damaged), "{}", text);
    }
}
