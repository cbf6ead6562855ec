//! The learners' flags, where several commands share them.

use clap::{Args, ValueEnum};
use treewise_learn::learn::{Recipe, RecursiveSettings, Update};

pub(crate) const PERCEPTRON: &str = "Perceptron";
pub(crate) const NETWORK: &str = "Recursive network";

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum UpdateName {
    /// The wrong candidate with the highest score
    BestRival,
    /// Each that scores at least as high as the right one
    AllViolated,
}

impl From<UpdateName> for Update {
    fn from(name: UpdateName) -> Self {
        match name {
            UpdateName::BestRival => Self::BestRival,
            UpdateName::AllViolated => Self::AllViolated,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum RecipeName {
    /// Adam, with weight decay and averaged weights
    Tuned,
    /// Gradient descent with momentum, as in Menchetti et al.
    Paper,
}

#[derive(Args)]
pub(crate) struct NetworkFlags {
    /// The length of the vector that the network computes for each node
    #[arg(long, default_value_t = RecursiveSettings::default().units, value_name = "N", help_heading = NETWORK)]
    units: usize,
    /// Child positions with their own weights; later children share the last one's
    #[arg(long, default_value_t = RecursiveSettings::default().positions, value_name = "N", help_heading = NETWORK)]
    positions: usize,
    /// How to train
    #[arg(long, value_name = "KIND", value_enum, default_value_t = RecipeName::Tuned, help_heading = NETWORK)]
    recipe: RecipeName,
    /// The learning rate at the start [default: the recipe's]
    #[arg(long, value_name = "X", help_heading = NETWORK)]
    learning_rate: Option<f32>,
    /// Forests, examples or queries for each update [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    batch_size: Option<usize>,
    /// The most passes over the training data [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    max_epochs: Option<usize>,
    /// Stop after this many epochs without a better dev result [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    patience: Option<usize>,
}

impl NetworkFlags {
    pub(crate) fn settings(&self, seed: u64) -> RecursiveSettings {
        let mut settings = RecursiveSettings::new(match self.recipe {
            RecipeName::Tuned => Recipe::Tuned,
            RecipeName::Paper => Recipe::Paper,
        });
        settings.units = self.units;
        settings.positions = self.positions;
        settings.learning_rate = self.learning_rate.unwrap_or(settings.learning_rate);
        settings.batch_size = self.batch_size.unwrap_or(settings.batch_size);
        settings.max_epochs = self.max_epochs.unwrap_or(settings.max_epochs);
        settings.patience = self.patience.unwrap_or(settings.patience);
        settings.seed = seed;
        settings
    }
}
