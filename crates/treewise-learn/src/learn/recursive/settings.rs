//! The network's shape and how it is trained.

use serde::{Deserialize, Serialize};
use treewise_core::{Error, Result};

/// How the weights start and move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Recipe {
    /// Matrices that start near the identity and learn mostly together, Adam with weight decay, and
    /// a running mean of the weights.
    Tuned,
    /// Menchetti et al.: weights in ±0.01, and gradient descent with momentum 0.1 at a rate that
    /// falls to a hundredth over the epochs.
    Paper,
}

/// How to train a recursive network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RecursiveSettings {
    /// The size of a node's state.
    pub units: usize,
    /// Child positions with weights of their own; later children share the last one's.
    pub positions: usize,
    /// How the weights start and move.
    pub recipe: Recipe,
    /// The learning rate at the start.
    pub learning_rate: f32,
    /// Forests for each update.
    pub batch_size: usize,
    /// The most passes over the training forests.
    pub max_epochs: usize,
    /// Training stops after this many epochs without a better dev result.
    pub patience: usize,
    /// Decides the first weights and the order of the forests.
    pub seed: u64,
}

impl Default for RecursiveSettings {
    fn default() -> Self {
        Self::new(Recipe::Tuned)
    }
}

impl RecursiveSettings {
    /// The usual settings of a recipe.
    pub fn new(recipe: Recipe) -> Self {
        let (learning_rate, batch_size, max_epochs, patience) = match recipe {
            Recipe::Tuned => (0.008, 16, 30, 3),
            Recipe::Paper => (0.01, 1, 50, 15),
        };
        Self { units: 25, positions: 15, recipe, learning_rate, batch_size, max_epochs, patience, seed: 0 }
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        let ranges = [
            ("units", self.units, 2048),
            ("positions", self.positions, 256),
            ("batch_size", self.batch_size, 1_000_000),
            ("max_epochs", self.max_epochs, 1_000_000),
            ("patience", self.patience, 1_000_000),
        ];
        for (name, value, most) in ranges {
            Error::check((1..=most).contains(&value), name, &format!("from 1 to {most}"), value)?;
        }
        let weights = self.positions * self.units * self.units;
        Error::check(weights <= 1 << 26, "positions × units²", "at most 67108864", weights)?;
        let rate = self.learning_rate;
        Error::check(rate > 0.0 && rate <= 10.0, "learning_rate", "above 0 and at most 10", rate)
    }
}
