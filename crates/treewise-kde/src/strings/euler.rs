//! A string from the counts of its k-grams.
//!
//! Each k-gram is an edge from its first k − 1 units to its last k − 1. A string with those counts is
//! a path that takes every edge once.
//!
//! It is the only such string if no k − 1 units repeat in it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use treewise_core::tree::Label;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Element {
    Start,
    Unit(Label),
    End,
}

pub(super) type Gram = Vec<Element>;

/// How often each run of k units occurs in a string, with marks before and after it.
pub(super) type GramCounts = BTreeMap<Gram, usize>;

pub(super) fn count_grams(units: &[Label], order: usize) -> GramCounts {
    let mut marked = vec![Element::Start; order - 1];
    marked.extend(units.iter().copied().map(Element::Unit).chain([Element::End]));
    let mut counts = GramCounts::new();
    marked.windows(order).for_each(|gram| *counts.entry(gram.to_vec()).or_default() += 1);
    counts
}

/// A string with these counts, by Hierholzer's algorithm; if several have them, always the same.
///
/// Predicted counts may belong to no string. Each k-gram then still gives its last unit, and the
/// pieces of path follow one another.
pub(super) fn pre_image(counts: &GramCounts) -> Vec<Label> {
    let mut leaving = BTreeMap::<&[Element], Vec<&[Element]>>::new();
    // Out-degree less in-degree. A path starts where it is positive.
    let mut excess = BTreeMap::<&[Element], isize>::new();
    for (gram, &count) in counts.iter().rev() {
        let (from, to) = (&gram[..gram.len() - 1], &gram[1..]);
        leaving.entry(from).or_default().extend(std::iter::repeat_n(to, count));
        *excess.entry(from).or_default() += count as isize;
        *excess.entry(to).or_default() -= count as isize;
    }
    let mut starts: Vec<&[Element]> = leaving.keys().copied().collect();
    starts.sort_by_key(|node| (node[node.len() - 1] != Element::Start, excess[node] <= 0));
    let mut path: Vec<Element> = Vec::new();
    for start in starts {
        let (mut open, mut backwards) = (vec![start], Vec::<Element>::new());
        while let Some(&node) = open.last() {
            match leaving.get_mut(node).and_then(Vec::pop) {
                Some(next) => open.push(next),
                None => backwards.extend(open.pop().and_then(<[Element]>::last)),
            }
        }
        // No edge leads to the first node.
        path.extend(backwards.into_iter().rev().skip(1));
    }
    path.into_iter()
        .filter_map(|element| if let Element::Unit(unit) = element { Some(unit) } else { None })
        .collect()
}
