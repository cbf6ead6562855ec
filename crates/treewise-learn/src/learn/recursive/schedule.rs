//! The order in which a forest's nodes are computed: each shared node once, and like nodes in batches.

use std::ops::Range;

use treewise_core::tree::Forest;

use super::RecursiveNetwork;

/// A binarised node: its prefix with one more child. Each field is the first tile of that node's vector.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) node: u32,
    pub(super) prefix: u32,
    pub(super) child: u32,
}

/// Steps that use the same matrix and do not depend on one another.
pub(super) struct Batch {
    pub(super) position: usize,
    pub(super) steps: Range<usize>,
}

#[derive(Default)]
pub(super) struct Schedule {
    /// Each leaf's first tile, and its label's row if the network knows it.
    pub(super) leaves: Vec<(usize, Option<usize>)>,
    pub(super) steps: Vec<Step>,
    pub(super) batches: Vec<Batch>,
}

impl Schedule {
    pub(super) fn plan(&mut self, network: &RecursiveNetwork, forest: &Forest) {
        self.leaves.clear();
        self.steps.clear();
        self.batches.clear();
        let (width, positions) = (network.layout.width as u32, network.layout.matrices.len());
        let (mut batch_position, mut batch_first) = (usize::MAX, 0);
        for (node, index) in forest.nodes().iter().zip(0..) {
            if node.arity == 0 {
                self.leaves.push(((index * width) as usize, network.label_rows.get(&node.label).copied()));
                continue;
            }
            let position = positions.min(node.arity as usize) - 1;
            if position != batch_position || node.prefix.0.max(node.child.0) >= batch_first {
                (batch_position, batch_first) = (position, index);
                self.end_batch();
                self.batches.push(Batch { position, steps: self.steps.len()..self.steps.len() });
            }
            let (prefix, child) = (node.prefix.0 * width, node.child.0 * width);
            self.steps.push(Step { node: index * width, prefix, child });
        }
        self.end_batch();
    }

    fn end_batch(&mut self) {
        if let Some(batch) = self.batches.last_mut() {
            batch.steps.end = self.steps.len();
        }
    }
}
