//! The settings of reranking.

use serde::{Deserialize, Serialize};
use treewise_core::settings::Declared;
use treewise_core::{Result, choices, settings};
use treewise_learn::learn::{PerceptronSettings, RecursiveSettings};

choices! {
    /// What learns to judge the parses.
    pub enum Learner {
        /// The voted perceptron on the subset tree kernel.
        Perceptron = "perceptron",
        /// The recursive neural network.
        Recursive = "recursive",
    }
}

settings! {
    /// How to train a [`Reranker`](super::Reranker).
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// What learns to judge the parses.
        #[setting]
        pub learner: Learner = Learner::Perceptron,
        /// How many learners to average; each leaves out its own share of the lists.
        ///
        /// The weight of the base score is chosen on the lists that were left out.
        #[setting(within(2, 100))]
        pub voters: usize = 4,
        /// The perceptron's settings.
        pub perceptron: PerceptronSettings = {
            let mut perceptron = PerceptronSettings::default();
            (perceptron.lambda, perceptron.epochs) = (0.9, 2);
            perceptron
        },
        /// The network's settings. It runs all of its `max_epochs`.
        pub recursive: RecursiveSettings = {
            let mut network = RecursiveSettings::default();
            (network.units, network.positions, network.batch_size, network.max_epochs) = (32, 6, 4, Some(2));
            network
        },
    }
}

impl Settings {
    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.perceptron.check()?;
        self.recursive.check()
    }
}
