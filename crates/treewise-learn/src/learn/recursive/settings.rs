//! The network's shape and how it is trained.

use serde::{Deserialize, Serialize};
use treewise_core::settings::{DEFAULT_SEED, Declared};
use treewise_core::{Error, Result, choices, settings};

const BY_RECIPE: &str = "the recipe's";

choices! {
    /// How the weights start and move.
    pub enum Recipe {
        /// Adam, with weight decay and averaged weights.
        ///
        /// The matrices start near the identity, and learn mostly together.
        Tuned = "tuned",
        /// Gradient descent with momentum, as in Menchetti et al.
        ///
        /// The weights start in ±0.01, the momentum is 0.1, and the rate falls to a hundredth over the epochs.
        Paper = "paper",
    }
}

settings! {
    /// How to train a recursive network.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct RecursiveSettings {
        /// The length of the vector that the network computes for each node.
        #[setting(within(1, 2048))]
        pub units: usize = 25,
        /// Child positions with their own weights; later children share the last one's.
        #[setting(within(1, 256))]
        pub positions: usize = 15,
        /// How to train.
        #[setting(explain_choices())]
        pub recipe: Recipe = Recipe::Tuned,
        /// The learning rate at the start.
        #[setting(must_be("above 0 and at most 10", |rate| rate > 0.0 && rate <= 10.0), by_default(BY_RECIPE))]
        pub learning_rate: f32 = 0.008,
        /// Forests, examples or queries for each update.
        #[setting(within(1, 1_000_000), by_default(BY_RECIPE))]
        pub batch_size: usize = 16,
        /// The most passes over the training data.
        #[setting(within(1, 1_000_000), by_default(BY_RECIPE))]
        pub max_epochs: usize = 30,
        /// Stop after this many epochs without a better dev result.
        #[setting(within(1, 1_000_000), by_default(BY_RECIPE))]
        pub patience: usize = 3,
        /// Decides the first weights and the order of the forests.
        pub seed: u64 = DEFAULT_SEED,
    }
}

impl RecursiveSettings {
    /// The defaults of a recipe.
    pub fn new(recipe: Recipe) -> Self {
        let tuned = Self::default();
        match recipe {
            Recipe::Tuned => tuned,
            Recipe::Paper => {
                Self { recipe, learning_rate: 0.01, batch_size: 1, max_epochs: 50, patience: 15, ..tuned }
            }
        }
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        let weights = self.positions * self.units * self.units;
        Error::check(weights <= 1 << 26, "positions × units²", "at most 67108864", weights)
    }
}
