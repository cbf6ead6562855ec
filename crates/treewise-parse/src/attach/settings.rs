//! The settings of all learners of attachment.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use treewise_core::settings::Declared;
use treewise_core::{Error, Result, settings};
use treewise_encoder::{Encoder, NetworkSettings, require_causal};
use treewise_learn::learn::{PerceptronSettings, Recipe, RecursiveSettings};

use super::{ContextualSettings, Learner, WordClasses};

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
        /// Learn a decay for each phrase label on the dev sentences, starting from --lambda.
        #[setting(under("Perceptron"))]
        pub learn_decays: bool = false,
        /// For [`Learner::Perceptron`](super::Learner::Perceptron).
        pub perceptron: PerceptronSettings = PerceptronSettings::default(),
        /// For [`Learner::Recursive`](super::Learner::Recursive).
        pub recursive: RecursiveSettings = RecursiveSettings::default(),
        /// For [`Learner::Contextual`](super::Learner::Contextual), which is always one model for all classes.
        pub contextual: ContextualSettings = ContextualSettings::default(),
        /// A causal encoder for that model. A network above it then adds its own scores.
        #[serde(skip)]
        pub encoder: Option<Arc<dyn Encoder>> = None,
        /// For that network. Its seed is the contextual model's.
        #[serde(skip)]
        pub network: NetworkSettings = NetworkSettings::default(),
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

    /// For those who are given an encoder: an error if none of the `learners` would use it.
    #[doc(hidden)]
    pub fn check_encoder(learners: &[Learner]) -> Result<()> {
        let is_used = learners.contains(&Learner::Contextual);
        if is_used { Ok(()) } else { Err(Error::setting("encoder", "is for the contextual model")) }
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.perceptron.check()?;
        self.contextual.check_ranges()?;
        self.network.check()?;
        if self.encoder.is_some() && self.contextual.tags_only {
            return Err(Error::setting("tags_only", "hides the words, which the encoder would read"));
        }
        self.encoder.as_deref().map_or(Ok(()), require_causal)?;
        self.recursive.check()
    }
}
