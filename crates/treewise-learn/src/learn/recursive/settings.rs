//! The network's shape and how it is trained.

use serde::{Deserialize, Serialize};
use treewise_core::settings::{DEFAULT_SEED, Declared};
use treewise_core::{Error, Result, choices, settings};
use treewise_nn::Duration;

const BY_RECIPE: &str = "the recipe's";
/// The tuned recipe's planned epochs, and its patience.
const TUNED: (usize, usize) = (30, 3);
/// The paper's small weights need about so many updates, whatever the size of the data. Its epochs were in this range.
const PAPER_UPDATES: usize = 400_000;
const PAPER_EPOCHS: (usize, usize) = (5, 5000);
/// How often the dev set is measured in that time.
const PAPER_ROUNDS: usize = 50;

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
        #[setting(within(1, 1_000_000), by_default("until it stops improving"))]
        pub max_epochs: Option<usize> = None,
        /// Stop after this many epochs without a better dev result.
        #[setting(within(1, 1_000_000), by_default(BY_RECIPE))]
        pub patience: Option<usize> = None,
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
            Recipe::Paper => Self { recipe, learning_rate: 0.01, batch_size: 1, ..tuned },
        }
    }

    /// For so many training `forests`: the epochs in a round, after which the dev set is measured, and the duration in rounds.
    pub(crate) fn duration(&self, forests: usize) -> (usize, Duration) {
        let is_capped = self.max_epochs.is_some();
        if self.recipe == Recipe::Tuned {
            let (planned, patience) = (self.max_epochs.unwrap_or(TUNED.0), self.patience.unwrap_or(TUNED.1));
            return (1, Duration { at_least: 0, planned, is_capped, patience });
        }
        let by_size = (PAPER_UPDATES / forests.max(1)).clamp(PAPER_EPOCHS.0, PAPER_EPOCHS.1);
        let round = if is_capped || self.patience.is_some() { 1 } else { by_size.div_ceil(PAPER_ROUNDS) };
        let planned = self.max_epochs.unwrap_or(by_size).div_ceil(round);
        // Such weights pass on almost nothing at first, so the score starts with a long plateau.
        let (at_least, patience) =
            self.patience.map_or((planned / 2, (planned / 5).max(2)), |given| (0, given));
        (round, Duration { at_least, planned, is_capped, patience })
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        let weights = self.positions * self.units * self.units;
        Error::check(weights <= 1 << 26, "positions × units²", "at most 67108864", weights)
    }
}
