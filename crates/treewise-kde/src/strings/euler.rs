//! A string from the counts of its k-grams.
//!
//! Each k-gram is an edge from its first k − 1 units to its last k − 1. A string with those counts is
//! a path that takes every edge once.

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
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct GramCounts {
    pub(super) counts: BTreeMap<Gram, usize>,
}

impl GramCounts {
    /// The counts for runs of `order` units, which is taken as at least 2.
    pub(super) fn of(units: &[Label], order: usize) -> Self {
        let (order, mut counts) = (order.max(2), BTreeMap::new());
        let marked =
            std::iter::repeat_n(Element::Start, order - 1).chain(units.iter().copied().map(Element::Unit));
        let marked: Vec<Element> = marked.chain([Element::End]).collect();
        marked.windows(order).for_each(|gram| *counts.entry(gram.to_vec()).or_default() += 1);
        Self { counts }
    }

    /// A string with these counts, by Hierholzer's algorithm; if several have them, always the same.
    ///
    /// Predicted counts may belong to no string. Each k-gram then still gives its last unit, and the
    /// pieces of path follow one another.
    pub(super) fn pre_image(&self) -> Vec<Label> {
        let mut leaving = BTreeMap::<&[Element], Vec<&[Element]>>::new();
        let mut surplus = BTreeMap::<&[Element], isize>::new();
        for (gram, &count) in self.counts.iter().rev() {
            let (from, to) = (&gram[..gram.len() - 1], &gram[1..]);
            leaving.entry(from).or_default().extend(std::iter::repeat_n(to, count));
            *surplus.entry(from).or_default() += count as isize;
            *surplus.entry(to).or_default() -= count as isize;
        }
        let mut starts: Vec<&[Element]> = leaving.keys().copied().collect();
        starts.sort_by_key(|node| (node[node.len() - 1] != Element::Start, surplus[node] <= 0));
        let mut pieces: Vec<Vec<Element>> = Vec::new();
        for start in starts {
            let (mut open, mut backwards) = (vec![start], Vec::new());
            while let Some(&node) = open.last() {
                match leaving.get_mut(node).and_then(Vec::pop) {
                    Some(next) => open.push(next),
                    None => backwards.extend(open.pop().and_then(<[Element]>::last)),
                }
            }
            // No edge leads to the first node.
            backwards.pop();
            pieces.push(backwards);
        }
        let unit = |element: Element| if let Element::Unit(unit) = element { Some(unit) } else { None };
        pieces.into_iter().flat_map(|piece| piece.into_iter().rev()).filter_map(unit).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_string_is_recovered_from_its_counts(text in "[abc]{0,30}", order in 2..6usize) {
            let units: Vec<Label> = text.chars().map(|letter| Label::new(&letter.to_string())).collect();
            let counts = GramCounts::of(&units, order);
            let found = counts.pre_image();
            prop_assert_eq!(GramCounts::of(&found, order), counts);
            // Only a repeated run of k − 1 units leaves a choice.
            let runs: Vec<_> = units.windows(order - 1).collect();
            if runs.iter().enumerate().all(|(position, run)| !runs[..position].contains(run)) {
                prop_assert_eq!(found, units);
            }
        }
    }
}
