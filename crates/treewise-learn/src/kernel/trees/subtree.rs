//! `st`: complete subtrees.

use treewise_core::numeric::Real;
use treewise_core::tree::Tree;

use super::buckets::{Buckets, Totals};
use super::merged::{Merged, NONE};
use crate::kernel::TreeKernel;

pub(in crate::kernel) struct SubtreeIndex {
    lambda: f64,
    merged: Merged,
    /// One for each subtree.
    buckets: Buckets,
}

impl SubtreeIndex {
    pub(super) fn new(kernel: &TreeKernel, trees: &[&Tree]) -> Self {
        let mut merged = Merged::new(trees);
        let own: Vec<u32> = (0..merged.subtrees.len() as u32).collect();
        let buckets = Buckets::new(&merged, &own, own.len());
        merged.holdings = Vec::new();
        Self { lambda: kernel.lambda, merged, buckets }
    }

    pub(super) fn add_row<T: Real>(&self, query: &Tree, row: &mut [T]) {
        let equals = self.merged.find(query);
        let mut weights = vec![1.0; query.node_count()];
        let mut totals = Totals::new(query.node_count(), query.node_count());
        for node in query.nodes().rev().filter(|node| !node.is_leaf() && equals[node.index()] != NONE) {
            let weight = self.lambda * node.children().map(|child| weights[child.index()]).product::<f64>();
            weights[node.index()] = weight;
            totals.add(equals[node.index()], &[weight.into()]);
        }
        totals.add_to_row(&self.buckets, row);
    }
}
