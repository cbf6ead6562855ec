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

    fn score_with(
        &self,
        vote: Vote,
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

/// Whether the latest perceptron decides, or the mean of all, which is their vote.
#[derive(Clone, Copy)]
pub(super) struct Vote {
    steps: Option<u64>,
}

impl Vote {
    pub(super) const LATEST: Self = Self { steps: None };

    pub(super) fn mean_of(steps: u64) -> Self {
        Self { steps: Some(steps.max(1)) }
    }

    pub(super) fn of(self, weight: Weight) -> f64 {
        self.steps.map_or(weight.latest, |steps| weight.latest - weight.accumulator / steps as f64)
    }
}

/// The factor that scales a tree to length 1; a tree without fragments stays at 0.
pub(super) fn inverse_norm<K: Kernel>(kernel: &K, tree: &K::Prepared) -> Result<f64> {
    let square = kernel.evaluate(tree, tree)?;
    Ok(if square > 0.0 { square.sqrt().recip() } else { 0.0 })
}
