//! The kinds of model, and their names.

use std::str::FromStr;

use treewise_core::{Error, Result, choices};

choices! {
    /// A way to choose among attachments.
    #[derive(Default)]
    pub enum Learner {
        /// The commonest path, then the lowest anchor.
        Frequency = "frequency",
        /// The lowest anchor, then the commonest path.
        LateClosure = "late-closure",
        /// The fewest new nodes, then the commonest path, then the lowest anchor.
        MinimalAttachment = "minimal-attachment",
        /// The voted perceptron on the subset tree kernel.
        Perceptron = "perceptron" default,
        /// The recursive neural network.
        Recursive = "recursive",
        /// A log-linear model of the context at the anchor, and of the words.
        Contextual = "contextual",
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|learner| learner.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|learner| learner.name()).collect();
            Error::setting("the model", format!("must be one of {}, not {name}", names.join(", ")))
        })
    }
}
