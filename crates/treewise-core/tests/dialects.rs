//! The words of treebanks that write their leaves in ways of their own.

use std::io::Write;

use proptest::prelude::*;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_testing::{cases, tree};

pub(crate) fn treebank(text: &str) -> Treebank {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    Treebank::read(&[file.path()], OnMalformed::Stop).unwrap()
}

/// The words of each tree, between bars.
pub(crate) fn words(text: &str) -> Vec<String> {
    let words =
        |tree: treewise_core::tree::Tree| Vec::from_iter(tree.leaves().map(|word| word.as_str())).join("|");
    treebank(text).trees.iter().map(|placed| placed.cleaned().map(words).unwrap_or_default()).collect()
}

#[test]
fn a_leaf_in_brackets_may_hold_spaces() {
    assert_eq!(words("(S (NP (NN (rumah sakit))) (VP (VB (tutup))))"), ["rumah sakit|tutup"]);
    assert_eq!(words("(S (NNP (PT Bank Mega)) (VB (naik)) (RB (lagi)))"), ["PT Bank Mega|naik|lagi"]);
    assert_eq!(
        words("(NP (NN (ibu kota)))\n(S (CD (10 juta)) (VB (datang)))"),
        ["ibu kota", "10 juta|datang"]
    );
    let spaced = tree("(S (NN (a b)) (V (c)))");
    assert_eq!(tree(&spaced.to_string()), spaced);
}

#[test]
fn a_tag_is_not_taken_for_half_a_word() {
    assert_eq!(words("(S (NP (N dogs)) (VP (V (bark))))"), ["dogs|bark"]);
    assert_eq!(words("(S (N (a)) (V (b)))\n(S (NP (N c)) (VP (V d)))"), ["a|b", "c|d"]);
    assert_eq!(words("(S (NP (noun dogs)) (VP (verb bark)))"), ["dogs|bark"]);
    assert_eq!(words("(S (NP (N dogs)) (VP (V)) (PP (P)))"), ["dogs|V|P"]);
}

#[test]
fn empty_elements_without_a_tag_are_no_words() {
    for (text, expected) in [
        ("(S (VB (tahu)) (SBAR (0) (S (NN (hujan)) (VB (turun)))))", "tahu|hujan|turun"),
        ("(S (NP (*)) (NP-SBJ (*-1)) (VP (VB (a)) (*T*-2) (NP (CD (0)) (*U*))))", "a|0"),
        ("( (IP (N bird) (CP (WNP-1 0) (NP-SBJ *T*-1-2) (NP *con*-D) (VBD sang))) (ID DEMO,1))", "bird|sang"),
        ("(S (NP *ICH*=2) (WHNP-1 0) (VP *?*) (RB *NOT*) (CD 0-1))", "*NOT*|0-1"),
        ("(E (E 0) * (E 0 (E 1)))", "0|*|0|1"),
    ] {
        assert_eq!(words(text), [expected]);
    }
}

#[test]
fn code_and_meta_are_metadata_only_where_a_corpus_marks_them_so() {
    for (text, expected) in [
        ("(S (V run) (CODE ls) (ADV now))", "run|ls|now"),
        ("(TOP (META (N lemma) (META x)))", "lemma|x"),
        ("( (S (V run) (CODE ls)))", "run|ls"),
        ("( (S (V run) (CODE ls) (META (N x))) (ID 1))", "run"),
        ("( (S (CODE <disfluency>) (V run) (CODE {Lets})))", "run"),
        ("( (CODE (SYM SpeakerA1) (. .)))", ""),
    ] {
        assert_eq!(words(text), [expected]);
    }
}

#[test]
fn a_lemma_after_each_word_is_no_word() {
    let text = "( (S (sn (da0fp0 Las el) (ncfp000 ranas rana)) (grup.verb (vmip3p0 saltan saltar))))\n\
                ( (S (sn.e-SUJ *0*) (vmip1s0 Voy ir)))";
    assert_eq!(words(text)[0], "Las|ranas|saltan");
    assert!(words(text)[1].ends_with("Voy"));
    assert_eq!(treebank(text).trees[0].tree.leaf_count(), 6);
    assert_eq!(words("(S (NP the dog) (VP ate it))"), ["the|dog|ate|it"]);
    assert_eq!(words("(S (P g g) (P a a))"), ["g|g|a|a"]);
}

#[test]
fn numbered_words_are_put_in_order() {
    let cleaned = |text| tree(text).cleaned().unwrap().to_string();
    assert_eq!(
        cleaned("(S (VP (VB 0=Switch) (RP 2=off)) (NP (PRP 1=it)))"),
        "(S (VP (VB Switch)) (NP (PRP it)) (RP off))"
    );
    assert_eq!(cleaned("(S (VP (V 2=b=c)) (NP (N 1=a)))"), "(S (NP (N a)) (VP (V b=c)))");
    for text in ["(S (X 1=2))", "(S (X 0=a) (X 0=b))", "(S (X 0=a) (N b))"] {
        assert_eq!(cleaned(text), text);
    }
}

proptest! {
    #![proptest_config(cases(500))]

    #[test]
    fn any_order_of_words_is_restored(order in Just(Vec::from_iter(0..8)).prop_shuffle()) {
        let mut text = "(S (A (B (T _) (T _)) (C (T _) (D (T _) (T _)))) (E (F (T _)) (T _)) (T _))".to_owned();
        for number in order {
            text = text.replacen('_', &format!("{number}=w{number}"), 1);
        }
        let cleaned = tree(&text).cleaned().unwrap();
        prop_assert_eq!(cleaned.to_sentence(), "w0 w1 w2 w3 w4 w5 w6 w7");
        prop_assert_eq!(cleaned.node_count(), tree(&text).node_count());
        prop_assert!(cleaned.without_words().is_ok());
    }
}
