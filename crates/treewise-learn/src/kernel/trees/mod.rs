//! Tree kernels, a row at a time: one tree against an index of many.
//!
//! The index merges equal subtrees and sorts them into buckets, by production or by label. A node of
//! the query meets only its own bucket, so Δ is computed once for each distinct subtree that can
//! match, and then added to every tree that holds it.

mod buckets;
mod merged;
mod partial;
mod schedule;
mod similarity;
mod subset;
mod subtree;

use partial::PartialIndex;
use subset::SubsetIndex;
use subtree::SubtreeIndex;
use treewise_core::numeric::Real;
use treewise_core::tree::Tree;

use super::TreeKernel;

pub(super) enum TreeIndex {
    Subtree(SubtreeIndex),
    Subset(SubsetIndex),
    Partial(PartialIndex),
}

impl TreeIndex {
    pub(super) fn new(kernel: &TreeKernel, trees: &[&Tree]) -> Self {
        use super::TreeKind::{Partial, Smoothed, Subset, SubsetWithLeaves, Subtree};
        match kernel.kind {
            Subtree => Self::Subtree(SubtreeIndex::new(kernel, trees)),
            Subset | SubsetWithLeaves => Self::Subset(SubsetIndex::new(kernel, trees)),
            Partial | Smoothed => Self::Partial(PartialIndex::new(kernel, trees)),
        }
    }

    /// Adds to `row` the raw kernel between `query` and each tree.
    pub(super) fn add_row<T: Real>(&self, query: &Tree, row: &mut [T]) {
        match self {
            Self::Subtree(index) => index.add_row(query, row),
            Self::Subset(index) => index.add_row(query, row),
            Self::Partial(index) => index.add_row(query, row),
        }
    }
}
