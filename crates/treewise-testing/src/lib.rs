//! Trees, examples and comparisons that the tests of several crates share.

use std::path::{Path, PathBuf};

use proptest::prelude::*;
use treewise_core::Place;
use treewise_core::example::{Example, Item};
use treewise_core::format::{Columns, Dataset, OnMalformed, Treebank};
use treewise_core::tree::{Label, Tree, TreeBuilder};

pub fn tree(text: &str) -> Tree {
    text.parse().unwrap()
}

pub fn examples(text: &str) -> Vec<Example> {
    Dataset::parse(text, "test", &Columns::default(), OnMalformed::Stop).unwrap().examples
}

pub fn bare(trees: &[Tree]) -> Vec<Example> {
    let example = |tree: &Tree| {
        let mut example = Example::new(Place::new("test", 1));
        example.add("tree", [Item::Tree(tree.clone())]);
        example
    };
    trees.iter().map(example).collect()
}

/// The sample's sentences, each with the label that `label` makes of its text and its number.
pub fn labelled_sample(count: usize, label: impl Fn(&str, usize) -> String) -> Vec<Example> {
    let trees = Treebank::sample().unwrap().trees.into_iter().map(|placed| placed.tree.to_string());
    let line = |(tree, number): (String, usize)| format!("{} |BT| {tree} |ET|\n", label(&tree, number));
    examples(&trees.zip(0..count).map(line).collect::<String>())
}

/// The folder that keeps a model of each kind and released format, with its results.
pub fn kept_models() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../treewise/tests/models")
}

/// The folder of a transformer of this architecture, with two layers of random weights.
pub fn tiny_checkpoint(architecture: &str) -> String {
    format!("{}/../treewise-transformer/tests/checkpoints/{architecture}", env!("CARGO_MANIFEST_DIR"))
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[track_caller]
pub fn assert_all_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, &expected)| assert_close(found, expected));
}

/// Trees of any shape, with fewer than `nodes` nodes below the root.
pub fn any_tree(label: &'static str, nodes: usize) -> impl Strategy<Value = Tree> {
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
pub fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs().max(1.0), "{found} is not {expected}");
}

/// Checks hand-written derivatives in one direction, each `found` by another route, against the central
/// difference of `loss`, which takes the distance to move in that direction.
#[track_caller]
pub fn check_gradient(
    name: &str,
    found: &[f64],
    step: f64,
    tolerance: f64,
    mut loss: impl FnMut(f64) -> f64,
) {
    let expected = (loss(step) - loss(-step)) / (2.0 * step);
    let agree = found.iter().all(|found| (found - expected).abs() < tolerance);
    assert!(agree, "{name}: the derivative is {expected}, not {found:?}");
}
