//! Trees and corpora for the tests.
#![allow(dead_code, reason = "each test file uses its own share")]

pub(crate) mod definitions;

use proptest::prelude::*;
use treewise::attach::Corpus;
use treewise::example::{Example, Item};
use treewise::format::{Columns, Dataset, OnMalformed, Treebank};
use treewise::kernel::{GramMatrix, KernelSettings};
use treewise::tree::{Label, Tree, TreeBuilder};
use treewise::{Place, Progress};

pub(crate) fn tree(text: &str) -> Tree {
    text.parse().unwrap()
}

pub(crate) fn corpus(text: &str) -> Corpus {
    Corpus::new(&Treebank::parse(text, "test", OnMalformed::Stop).unwrap(), OnMalformed::Stop).unwrap().0
}

pub(crate) fn sample() -> Corpus {
    Corpus::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap().0
}

pub(crate) fn examples(text: &str) -> Vec<Example> {
    Dataset::parse(text, "test", &Columns::default(), OnMalformed::Stop).unwrap().examples
}

pub(crate) fn bare(trees: &[Tree]) -> Vec<Example> {
    let example = |tree: &Tree| {
        let mut example = Example::new(Place::new("test", 1));
        example.add("tree", [Item::Tree(tree.clone())]);
        example
    };
    trees.iter().map(example).collect()
}

/// The sample's sentences, each with the label that `label` makes of its text and its number.
pub(crate) fn labelled_sample(count: usize, label: impl Fn(&str, usize) -> String) -> Vec<Example> {
    let trees = Treebank::sample().unwrap().trees.into_iter().map(|placed| placed.tree.to_string());
    let line = |(tree, number): (String, usize)| format!("{} |BT| {tree} |ET|\n", label(&tree, number));
    examples(&trees.zip(0..count).map(line).collect::<String>())
}

/// Every cell computed in its own right, as for two different sets.
pub(crate) fn gram(expression: &str, examples: &[Example]) -> treewise::Result<Vec<f64>> {
    let kernel = KernelSettings::new(expression).build(examples)?;
    GramMatrix::between(&kernel, examples, examples)?.to_vec(&Progress::new())
}

#[track_caller]
pub(crate) fn assert_all_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, &expected)| assert_close(found, expected));
}

/// Trees of any shape, with fewer than `nodes` nodes below the root.
pub(crate) fn any_tree(label: &'static str, nodes: usize) -> impl Strategy<Value = Tree> {
    (label, prop::collection::vec((label, 0..3usize), 0..nodes)).prop_map(|(root, steps)| {
        let mut builder = TreeBuilder::new(Label::new(&root));
        for (label, closes) in steps {
            builder.open(Label::new(&label));
            (0..closes).for_each(|_| builder.close());
        }
        builder.finish()
    })
}

/// The same cases on every run.
pub(crate) fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[track_caller]
pub(crate) fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} is not {expected}");
}
