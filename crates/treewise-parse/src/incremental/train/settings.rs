//! How a parser is trained.

use serde::{Deserialize, Serialize};
use treewise_core::{Error, Progress, Result};
use treewise_nn::simd::TILE;

use super::Training;
use crate::incremental::{Parser, TrainingTrees};

const MAX_UNITS: usize = 4096;

/// The size of a parser's network, and how it learns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParserSettings {
    /// The passes over the trees.
    pub epochs: usize,
    /// The units of the hidden layer: a multiple of 32.
    pub hidden: usize,
    /// The size of a word's vector: a multiple of 32.
    pub embedding: usize,
    /// The share of the hidden units that each training step leaves out.
    pub dropout: f32,
    /// The share of the [background](TrainingTrees::with_background) that an epoch sees, and the
    /// weight of its words.
    pub background_weight: f32,
    /// Decides the first weights, the order of the trees and what is left out.
    pub seed: u64,
}

impl Default for ParserSettings {
    fn default() -> Self {
        Self { epochs: 16, hidden: 256, embedding: 64, dropout: 0.35, background_weight: 0.3, seed: 0 }
    }
}

impl ParserSettings {
    /// Refuses a setting outside its range.
    pub fn check(&self) -> Result<()> {
        Error::check((1..=1_000_000).contains(&self.epochs), "epochs", "from 1 to 1,000,000", self.epochs)?;
        for (name, units) in [("hidden", self.hidden), ("embedding", self.embedding)] {
            let valid = (TILE..=MAX_UNITS).contains(&units) && units % TILE == 0;
            Error::check(valid, name, &format!("a multiple of {TILE} up to {MAX_UNITS}"), units)?;
        }
        Error::check((0.0..=0.8).contains(&self.dropout), "dropout", "from 0 to 0.8", self.dropout)?;
        let weight = self.background_weight;
        Error::check((0.001..=1.0).contains(&weight), "background_weight", "from 0.001 to 1", weight)
    }

    /// Trains a parser. [`Training`] does the same an epoch at a time, with checkpoints.
    pub fn fit(&self, train: &TrainingTrees, progress: &Progress) -> Result<Parser> {
        let mut training = Training::new(self, train)?;
        training.announce(progress);
        while !training.is_finished() {
            training.run_epoch(progress)?;
        }
        Ok(training.parser())
    }
}
