//! What a network is trained for.

use treewise_core::score::Tally;
use treewise_core::tree::Forest;
use treewise_core::{Progress, Result};

use super::RecursiveNetwork;
use crate::learn::preference::contested_gold;
use crate::learn::{Forests, accuracy};

/// A loss on the training forests, and a measure on dev forests.
pub(crate) trait Objective: Sync {
    type Measure: Copy;

    fn can_teach(&self, forest: &Forest) -> bool;

    /// Turns the outputs for training forest `index` into the loss's derivatives by them.
    fn differentiate(&self, index: usize, forest: &Forest, outputs: &mut [f32]);

    /// What the first output's weight for the base score starts at.
    fn first_base_weight(&self) -> f32 {
        0.0
    }

    /// 0 without a dev set.
    fn dev_size(&self) -> usize;

    fn measure(&self, network: &RecursiveNetwork, progress: &Progress) -> Result<Self::Measure>;

    /// Higher is better.
    fn merit(measure: Self::Measure) -> f64;
}

/// `−log P(gold)`, under the softmax over a forest.
pub(super) struct BestOfForest<'a> {
    pub(super) dev: Option<&'a dyn Forests>,
}

impl Objective for BestOfForest<'_> {
    type Measure = Tally;

    fn can_teach(&self, forest: &Forest) -> bool {
        contested_gold(forest).is_some()
    }

    fn differentiate(&self, _: usize, forest: &Forest, outputs: &mut [f32]) {
        softmax(outputs);
        forest.gold().into_iter().for_each(|gold| outputs[gold] -= 1.0);
    }

    fn dev_size(&self) -> usize {
        self.dev.map_or(0, Forests::count)
    }

    fn measure(&self, network: &RecursiveNetwork, progress: &Progress) -> Result<Tally> {
        self.dev.map_or(Ok(Tally::default()), |dev| accuracy(network, dev, progress))
    }

    fn merit(tally: Tally) -> f64 {
        tally.correct as f64
    }
}

/// No probability is left at zero or denormal.
pub(crate) fn softmax(values: &mut [f32]) {
    let highest = values.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    values.iter_mut().for_each(|value| *value = (*value - highest).max(-40.0).exp());
    let scale = values.iter().sum::<f32>().recip();
    values.iter_mut().for_each(|value| *value *= scale);
}
