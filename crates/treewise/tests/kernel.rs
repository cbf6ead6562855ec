//! The subset tree kernel against its definition.

mod common;

use std::collections::HashMap;

use common::{any_tree, assert_close, cases, tree};
use proptest::prelude::*;
use treewise::Error;
use treewise::kernel::{Kernel, SubsetTreeKernel};
use treewise::tree::{Node, Tree};

fn value(lambda: f64, max_height: Option<usize>, first: &Tree, second: &Tree) -> treewise::Result<f64> {
    let kernel = SubsetTreeKernel::new(lambda, max_height)?;
    kernel.evaluate(&kernel.prepare(first), &kernel.prepare(second))
}

/// The fragments rooted at `node`, as text, each with its number of productions.
fn fragments_at(node: Node<'_>, height: usize) -> Vec<(String, i32)> {
    if node.is_leaf() || height == 0 {
        return Vec::new();
    }
    let mut partial = vec![(format!("({}", node.label()), 1)];
    for child in node.children() {
        let mut forms = fragments_at(child, height - 1);
        forms.push((child.label().to_string(), 0));
        let extend = |(start, size): &(String, i32)| {
            forms.iter().map(|(form, more)| (format!("{start} {form}"), size + more)).collect::<Vec<_>>()
        };
        partial = partial.iter().flat_map(extend).collect();
    }
    partial.into_iter().map(|(text, size)| (text + ")", size)).collect()
}

fn by_enumeration(lambda: f64, max_height: Option<usize>, first: &Tree, second: &Tree) -> f64 {
    let all = |tree: &Tree| {
        tree.nodes().flat_map(|node| fragments_at(node, max_height.unwrap_or(usize::MAX))).collect::<Vec<_>>()
    };
    let mut counts = HashMap::new();
    for (text, _) in all(first) {
        *counts.entry(text).or_insert(0.0) += 1.0;
    }
    all(second).iter().map(|(text, size)| counts.get(text).unwrap_or(&0.0) * lambda.powi(*size)).sum()
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn the_kernel_equals_fragment_enumeration(
        first in any_tree("[AB]", 16),
        second in any_tree("[AB]", 16),
        lambda in 0.1..=1.0,
        max_height in prop::option::of(1..4usize),
    ) {
        for other in [&first, &second] {
            assert_close(value(lambda, max_height, &first, other).unwrap(), by_enumeration(lambda, max_height, &first, other));
        }
    }
}

#[test]
fn overflow_is_an_error() {
    let wide = tree(&format!("(S{})", (0..2000).map(|word| format!(" (N w{word})")).collect::<String>()));
    assert!(matches!(value(1.0, None, &wide, &wide), Err(Error::Overflow(_))));
    assert_close(value(1.0, Some(1), &wide, &wide).unwrap(), 2001.0);
}

#[test]
fn settings_out_of_range_are_refused() {
    for (lambda, max_height) in [(0.0, None), (1.5, None), (f64::NAN, None), (0.5, Some(0))] {
        assert!(matches!(SubsetTreeKernel::new(lambda, max_height), Err(Error::Setting { .. })));
    }
}
