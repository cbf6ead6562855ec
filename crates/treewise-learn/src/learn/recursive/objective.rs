//! What a network is trained for.

use treewise_core::score::Tally;
use treewise_core::tree::Forest;
use treewise_core::{Progress, Result};
use treewise_nn::softmax::softmax;

use super::RecursiveNetwork;
use crate::learn::preference::contested_gold;
use crate::learn::{Forests, accuracy};

/// A loss on the training forests, and a measure on dev forests.
pub(crate) trait Objective: Sync {
    type Measure: Default;

    /// Whether training uses a forest.
    fn is_informative(&self, _: &Forest) -> bool {
        true
    }

    /// Replaces the outputs for training forest `index` with the loss's gradient in them.
    fn differentiate(&self, index: usize, forest: &Forest, outputs: &mut [f32]);

    /// What the first output's weight for the base score starts at.
    fn initial_base_weight(&self) -> f32 {
        0.0
    }

    /// 0 without a dev set.
    fn dev_size(&self) -> usize {
        0
    }

    /// The result on the dev set, and the score that early stopping maximises.
    fn measure(&self, _: &RecursiveNetwork, _: &Progress) -> Result<(Self::Measure, f64)> {
        Ok(Default::default())
    }

    /// The same score on the training forests, which tells whether a network without a dev set still improves.
    fn training_score(&self, _: &RecursiveNetwork, _: &dyn Forests) -> Result<f64> {
        Ok(0.0)
    }
}

/// Cross-entropy: `−log P(gold)`, under the softmax over a forest.
pub(super) struct BestOfForest<'a> {
    pub(super) dev: Option<&'a dyn Forests>,
}

impl Objective for BestOfForest<'_> {
    type Measure = Tally;

    fn is_informative(&self, forest: &Forest) -> bool {
        contested_gold(forest).is_some()
    }

    fn differentiate(&self, _: usize, forest: &Forest, outputs: &mut [f32]) {
        softmax(outputs);
        forest.gold().into_iter().for_each(|gold| outputs[gold] -= 1.0);
    }

    fn dev_size(&self) -> usize {
        self.dev.map_or(0, Forests::count)
    }

    fn measure(&self, network: &RecursiveNetwork, progress: &Progress) -> Result<(Tally, f64)> {
        let tally = self.dev.map_or(Ok(Tally::default()), |dev| accuracy(network, dev, progress))?;
        Ok((tally, tally.correct as f64 / tally.total.max(1) as f64))
    }

    fn training_score(&self, network: &RecursiveNetwork, train: &dyn Forests) -> Result<f64> {
        Ok(BestOfForest { dev: Some(train) }.measure(network, &Progress::new())?.1)
    }
}
