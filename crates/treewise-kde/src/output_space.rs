//! The feature space of an output kernel, in which a prediction is a weighted sum of the training trees.

use std::sync::Arc;

use treewise_core::Result;
use treewise_core::example::{Example, Item};
use treewise_core::tree::Tree;
use treewise_learn::kernel::KernelSettings;

use super::regression::{Basis, Embedding, Regressor, Targets, example};

pub(super) struct OutputSpace {
    pub(super) trees: Arc<Basis>,
    pub(super) weights: Regressor,
}

impl OutputSpace {
    pub(super) fn basis(kernel: &KernelSettings, trees: &[Tree]) -> Result<Basis> {
        let examples: Vec<Example> = trees.iter().map(tree_example).collect();
        Basis::new(&kernel.build(&examples)?, examples)
    }

    /// Kernel ridge regression onto the identity matrix gives each training tree's weight.
    pub(super) fn new(trees: Arc<Basis>, inputs: &Embedding, penalty: f64) -> Result<Self> {
        let rows = (0..trees.size()).map(|tree| vec![(tree, 1.0)]).collect();
        Ok(Self { weights: inputs.ridge(&Targets { rows, width: trees.size() }, penalty)?, trees })
    }

    /// Squared distances by the kernel trick (eq. 4), less the prediction's squared norm, which all share.
    pub(super) fn distances(&self, input: &Example, candidates: &[Tree]) -> Result<Vec<f64>> {
        let weights = self.weights.predict(input)?;
        let distance = |tree: &Tree| {
            let (row, squared_norm) = self.trees.row(&tree_example(tree))?;
            let product: f64 = row.iter().zip(&weights).map(|(value, weight)| value * weight).sum();
            Ok(squared_norm - 2.0 * product)
        };
        candidates.iter().map(distance).collect()
    }
}

fn tree_example(tree: &Tree) -> Example {
    example("<tree>", "tree", Item::Tree(tree.clone()))
}
