//! The perceptron's weight vector, and its averaging.

use std::ops::{AddAssign, Mul};

use treewise_core::Result;
use treewise_core::tree::{Forest, Tree};

use crate::kernel::Kernel;
use crate::learn::Utility;

/// A sum of trees in the kernel's space.
pub(super) trait Hyperplane: Utility {
    /// The number of forests learnt from so far.
    fn steps(&mut self) -> &mut u64;

    fn add(&mut self, tree: &Tree, weight: Weight) -> Result<()>;

    /// `vote` reads the latest weight, or the mean.
    fn score_with(
        &self,
        vote: impl Fn(Weight) -> f64,
        forest: &Forest,
        scratch: &mut Self::Scratch,
        scores: &mut Vec<f64>,
    ) -> Result<()>;
}

/// A weight of the averaged perceptron. Its mean over all steps follows without a visit at every step.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
    pub(super) latest: f64,
    /// The averaging accumulator: each change, times the number of steps that passed before it.
    pub(super) accumulator: f64,
}

impl Weight {
    /// The mean over `steps`, which is the vote of all the perceptrons.
    pub(super) fn mean(self, steps: u64) -> f64 {
        self.latest - self.accumulator / steps.max(1) as f64
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.latest += other.latest;
        self.accumulator += other.accumulator;
    }
}

impl Mul<f64> for Weight {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { latest: self.latest * factor, accumulator: self.accumulator * factor }
    }
}

/// The factor that scales a tree to length 1; a tree without fragments stays at 0.
pub(super) fn inverse_norm<K: Kernel>(kernel: &K, tree: &K::Prepared) -> Result<f64> {
    let square = kernel.evaluate(tree, tree)?;
    Ok(if square > 0.0 { square.sqrt().recip() } else { 0.0 })
}
