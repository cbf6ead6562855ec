//! Attachments, the inventory and the forests.

use std::collections::HashSet;

use proptest::prelude::*;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_core::tree::{Forest, Label};
use treewise_learn::learn::Forests;
use treewise_parse::attach::{Corpus, Derivation, Inventory, WordClasses, WordForests};
use treewise_testing::{any_tree, cases, tree};

use crate::common::{corpus, sample};

const MAN_WITH_HAT: &str = "(S (NP (PRP I)) (VP (VBD saw) (NP (NP (DT the) (NN man)) \
    (PP (IN with) (NP (DT a) (NN hat))))) (. .))";

fn candidates(forest: &Forest) -> Vec<String> {
    forest.candidates().iter().map(|candidate| forest.tree(candidate.root).to_string()).collect()
}

fn steps(tags: &str) -> Vec<String> {
    let names = |labels: &[Label]| labels.iter().map(|label| label.as_str()).collect::<Vec<_>>().join(",");
    let derivation = Derivation::new(&tree(tags));
    let paths = derivation.attachments.iter().map(|step| (step.level, &step.path));
    paths
        .map(|(level, path)| {
            format!("{level} {}/{}/{}/{}", path.anchor, names(&path.inserted), names(&path.down), path.foot)
        })
        .collect()
}

#[test]
fn left_recursion_and_the_left_edge_are_inserted_late() {
    assert_eq!(
        steps("(S (NP PRP) (VP VBD (NP (NP DT NN) (PP IN (NP DT NN)))) .)"),
        ["0 NP/S/VP/VBD", "0 VP//NP/DT", "0 NP///NN", "0 NP/NP/PP/IN", "0 PP//NP/DT", "0 NP///NN", "4 S///."]
    );
}

#[test]
fn a_lone_child_at_the_left_edge_brings_its_parent() {
    let tags = "(SBAR (S (NP (QP CD)) (VP VB)))";
    assert_eq!(Derivation::new(&tree(tags)).replay(1), tree("(NP (QP CD))"));
    assert_eq!(steps(tags), ["1 NP/SBAR,S/VP/VB"]);
}

#[test]
fn replaying_rebuilds_every_tree_and_each_forest_holds_the_next_step_once() {
    let corpus = sample();
    let inventory = Inventory::new(&corpus);
    let forests = WordForests::new(&corpus, &inventory, false);
    let (mut buffer, mut index) = (Forest::new(), 0);
    for placed in Treebank::sample().unwrap().trees {
        let tags = placed.tag_tree().unwrap().unwrap();
        let derivation = Derivation::new(&tags);
        assert_eq!(derivation.replay(usize::MAX), tags);
        for words in 2..=tags.leaves().count() {
            let forest = forests.forest(index, &mut buffer);
            let trees = candidates(forest);
            assert_eq!(trees[forest.gold().unwrap()], derivation.replay(words).to_string());
            assert_eq!(trees.iter().collect::<HashSet<_>>().len(), trees.len());
            index += 1;
        }
    }
    assert_eq!(index, forests.count());
    assert!(corpus.sentence_count() >= 250);
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn replaying_rebuilds_any_tree(tags in any_tree("[AB]", 20)) {
        prop_assert_eq!(Derivation::new(&tags).replay(usize::MAX), tags);
    }
}

#[test]
fn reduction_keeps_the_whole_frontier_and_its_children() {
    let corpus = corpus(MAN_WITH_HAT);
    let inventory = Inventory::new(&corpus);
    let (forests, mut buffer) = (WordForests::new(&corpus, &inventory, true), Forest::new());
    assert_eq!(candidates(forests.forest(6, &mut buffer)), ["(S NP (VP VBD (NP NP (PP IN (NP DT NN)))) .)"]);
    let forest = forests.forest(4, &mut buffer);
    assert_eq!(
        candidates(forest),
        ["(S NP (VP VBD (NP NP (PP IN (NP DT)))))", "(S NP (VP VBD (NP NP (PP IN)) (NP DT)))"]
    );
    let anchors: Vec<_> =
        forest.candidates().iter().map(|candidate| forest.label(candidate.focus.unwrap()).as_str()).collect();
    assert_eq!((forest.gold(), anchors), (Some(0), vec!["PP", "VP"]));
}

#[test]
fn only_left_recursion_is_inserted_below_the_root() {
    let inventory = Inventory::new(&corpus(MAN_WITH_HAT));
    let test = corpus("(VP (VB see) (NP (NN it)) (VP (VBD ran)))");
    let (forests, mut buffer) = (WordForests::new(&test, &inventory, true), Forest::new());
    let forest = forests.forest(1, &mut buffer);
    assert_eq!((forest.candidates().len(), forest.gold()), (0, None));
}

#[test]
fn trees_that_cannot_be_attached_are_located_or_skipped() {
    let deep = format!("{}(N a){}", "(A (N a) ".repeat(600), ")".repeat(600));
    let treebank =
        Treebank::parse(&format!("(S (N a))\n(S (N a) b)\n{deep}"), "t", OnMalformed::Stop).unwrap();
    assert!(Corpus::new(&treebank, OnMalformed::Stop).unwrap_err().to_string().starts_with("t:2:1: "));
    let (corpus, skipped) = Corpus::new(&treebank, OnMalformed::Skip).unwrap();
    assert_eq!((corpus.sentence_count(), skipped.len()), (1, 2));
    assert!(skipped[1].cause.contains("limit"));
}

#[test]
fn the_longest_pattern_decides_a_tags_class() {
    let class = |classes: &WordClasses, tag| {
        classes.names().nth(classes.class_of(Label::new(tag))).unwrap().to_owned()
    };
    let penn = WordClasses::default();
    assert_eq!(
        ["VBZ", "MD", "PRP$", ",", "HYPH", "$", "#"].map(|tag| class(&penn, tag)),
        ["Verb", "Verb", "Art", "Punc", "Punc", "Other", "Other"]
    );
    let own = WordClasses::parse("# mine\nName:\tNP*\nNoun N* # NPX\n", "c").unwrap();
    assert_eq!(
        ["NPR", "NS", "NPX", "#", "V"].map(|tag| class(&own, tag)),
        ["Name", "Noun", "Noun", "Noun", "Other"]
    );
}

#[test]
fn a_faulty_class_file_is_located() {
    for (text, place) in [
        ("A x\nB y x", "c:2:5:"),
        ("A x\nA y", "c:2:1:"),
        ("A,x,y", "c:1:1:"),
        ("A x, y", "c:1:3:"),
        ("", "c:"),
    ] {
        let error = WordClasses::parse(text, "c").unwrap_err().to_string();
        assert!(error.starts_with(place), "{error}");
    }
}

#[test]
fn lists_of_tags_may_be_joined_or_punctuated() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "Noun NN\n\u{feff}Conj J,-- $,").unwrap();
    assert!(WordClasses::read(&file).unwrap().names().eq(["Noun", "Conj", "Other"]));
    assert!(WordClasses::parse("Noun NN,NNS", "f").unwrap_err().to_string().contains("by spaces alone"));
}
