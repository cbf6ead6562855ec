//! The settings of all learners of attachment.

use serde::{Deserialize, Serialize};
use treewise_core::settings::Declared;
use treewise_core::{Result, settings};
use treewise_learn::learn::{PerceptronSettings, Recipe, RecursiveSettings};

use super::{ContextualSettings, WordClasses};

settings! {
    /// How to train a [`Model`](super::Model).
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// Whether trees are cut down to the right frontier, the new path, and their nodes' children.
        #[setting(off_by("no_reduction", "Show the learners whole incremental trees, not only the right frontier"))]
        pub reduce: bool = true,
        /// The classes that get a learner each, and by which results are reported.
        pub classes: WordClasses = WordClasses::default(),
        /// Train one model for all words, not one for each word class.
        #[setting]
        pub pooled: bool = false,
        /// Whether each class's network starts from one trained on all words.
        #[setting(under("Recursive network"), off_by(
            "no_pretraining",
            "Start each class's network afresh, not from one trained on all words; implied by the paper's recipe"
        ))]
        pub pretrain: bool = true,
        /// For [`Learner::Perceptron`](super::Learner::Perceptron).
        pub perceptron: PerceptronSettings = PerceptronSettings::default(),
        /// For [`Learner::Recursive`](super::Learner::Recursive).
        pub recursive: RecursiveSettings = RecursiveSettings::default(),
        /// For [`Learner::Contextual`](super::Learner::Contextual), which is always one model for all classes.
        pub contextual: ContextualSettings = ContextualSettings::default(),
    }
}

impl Settings {
    /// The defaults around this network, with its seed for every learner. The paper's recipe has no pre-training.
    #[doc(hidden)]
    pub fn with_network(recursive: RecursiveSettings) -> Self {
        let mut settings = Self { pretrain: recursive.recipe != Recipe::Paper, ..Self::default() };
        (settings.perceptron.seed, settings.contextual.seed) = (recursive.seed, recursive.seed);
        Self { recursive, ..settings }
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.perceptron.check()?;
        self.contextual.check_ranges()?;
        self.recursive.check()
    }
}
