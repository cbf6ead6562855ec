//! The kinds of model, and their names.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use treewise_core::{Error, Result};

/// A way to choose among attachments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Learner {
    /// The commonest path, then the lowest anchor.
    Frequency,
    /// The lowest anchor, then the commonest path.
    LateClosure,
    /// The fewest new nodes, then the commonest path, then the lowest anchor.
    MinimalAttachment,
    /// The voted perceptron on the subset tree kernel.
    Perceptron,
    /// The recursive neural network.
    Recursive,
    /// A log-linear model of the context at the anchor, and of the words.
    Contextual,
}

impl Learner {
    /// Every learner.
    pub const ALL: &[Self] = &[
        Self::Frequency,
        Self::LateClosure,
        Self::MinimalAttachment,
        Self::Perceptron,
        Self::Recursive,
        Self::Contextual,
    ];

    /// The name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Frequency => "frequency",
            Self::LateClosure => "late-closure",
            Self::MinimalAttachment => "minimal-attachment",
            Self::Perceptron => "perceptron",
            Self::Recursive => "recursive",
            Self::Contextual => "contextual",
        }
    }
}

impl fmt::Display for Learner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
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
