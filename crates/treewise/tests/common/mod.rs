//! Trees and corpora for the tests.
#![allow(dead_code, reason = "each test file uses its own share")]

use proptest::prelude::*;
use treewise::attach::Corpus;
use treewise::format::{OnMalformed, Treebank};
use treewise::tree::{Label, Tree, TreeBuilder};

pub(crate) fn tree(text: &str) -> Tree {
    text.parse().unwrap()
}

pub(crate) fn corpus(text: &str) -> Corpus {
    Corpus::new(&Treebank::parse(text, "test", OnMalformed::Stop).unwrap(), OnMalformed::Stop).unwrap().0
}

pub(crate) fn sample() -> Corpus {
    Corpus::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap().0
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
