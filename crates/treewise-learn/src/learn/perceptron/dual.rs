//! The plain dual form: the kernel between each candidate and each stored tree.

use treewise_core::Result;
use treewise_core::tree::{Forest, Tree};

use super::hyperplane::{Hyperplane, Weight, inverse_norm};
use crate::kernel::{Kernel, OVERFLOW};
use crate::learn::Utility;

/// An averaged perceptron on any kernel, and the reference for [`Perceptron`](super::Perceptron).
pub struct DualPerceptron<K: Kernel> {
    kernel: K,
    normalize: bool,
    steps: u64,
    trees: Vec<K::Prepared>,
    weights: Vec<Weight>,
}

impl<K: Kernel> DualPerceptron<K> {
    pub(super) fn untrained(kernel: K, normalize: bool) -> Self {
        Self { kernel, normalize, steps: 0, trees: Vec::new(), weights: Vec::new() }
    }

    /// The number of trees that mistakes have added.
    pub fn stored_trees(&self) -> usize {
        self.trees.len()
    }

    fn scale(&self, tree: &K::Prepared) -> Result<f64> {
        if self.normalize { inverse_norm(&self.kernel, tree) } else { Ok(1.0) }
    }
}

impl<K: Kernel> Hyperplane for DualPerceptron<K> {
    fn steps(&mut self) -> &mut u64 {
        &mut self.steps
    }

    fn add(&mut self, tree: &Tree, weight: Weight) -> Result<()> {
        let tree = self.kernel.prepare(tree);
        self.weights.push(weight * self.scale(&tree)?);
        self.trees.push(tree);
        Ok(())
    }

    fn score_with(
        &self,
        vote: impl Fn(Weight) -> f64,
        forest: &Forest,
        (): &mut (),
        scores: &mut Vec<f64>,
    ) -> Result<()> {
        scores.clear();
        for candidate in forest.candidates() {
            let tree = self.kernel.prepare(&forest.tree(candidate.root));
            let mut sum = Weight::default();
            for (&weight, stored) in self.weights.iter().zip(&self.trees) {
                sum += weight * self.kernel.evaluate(&tree, stored)?;
            }
            scores.push(vote(sum) * self.scale(&tree)?);
        }
        if scores.iter().all(|score| score.is_finite()) { Ok(()) } else { Err(OVERFLOW) }
    }
}

impl<K: Kernel> Utility for DualPerceptron<K> {
    type Scratch = ();

    fn score_into(&self, forest: &Forest, (): &mut (), scores: &mut Vec<f64>) -> Result<()> {
        self.score_with(|weight| weight.mean(self.steps), forest, &mut (), scores)
    }
}
