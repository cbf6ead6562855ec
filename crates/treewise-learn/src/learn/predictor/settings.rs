//! What to learn, and how.

use std::fmt;

use serde::{Deserialize, Serialize};
use treewise_core::example::Example;
use treewise_core::format::Columns;
use treewise_core::{Error, Result};

use super::targets::number_of;
use crate::kernel::KernelSettings;
use crate::learn::{RecursiveSettings, Update};

/// What the labels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Task {
    /// Names of classes. More than two are learnt one against the rest.
    Classify,
    /// Numbers.
    Regress,
    /// Numbers that order the examples of each query, the highest first.
    Rank,
}

impl Task {
    /// If most labels are numbers: ranking if every example has a query, or else regression if any
    /// has a fraction. Otherwise classification. So a stray `NA` is an error, not a class.
    pub fn suggested_by(examples: &[Example]) -> Self {
        let numbers: Vec<f64> = examples.iter().filter_map(|example| number_of(example).ok()).collect();
        match 2 * numbers.len() > examples.len() {
            true if examples.iter().all(|example| example.query.is_some()) => Self::Rank,
            true if numbers.iter().any(|number| number.fract() != 0.0) => Self::Regress,
            _ => Self::Classify,
        }
    }

    /// A fault if the example lacks a label that can be learnt.
    #[doc(hidden)]
    pub fn check_label(self, example: &Example) -> std::result::Result<(), treewise_core::Fault> {
        if self == Self::Classify { example.required_label().map(drop) } else { number_of(example).map(drop) }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Classify => "classify",
            Self::Regress => "regress",
            Self::Rank => "rank",
        })
    }
}

/// A learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Learner {
    /// The support vector machine; for regression, ε-SVR.
    Svm,
    /// The voted perceptron, which does not regress.
    Perceptron,
    /// Kernel ridge regression, without a bias.
    Ridge,
    /// The recursive neural network, which uses no kernel.
    Recursive,
}

impl fmt::Display for Learner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Svm => "svm",
            Self::Perceptron => "perceptron",
            Self::Ridge => "ridge",
            Self::Recursive => "recursive",
        })
    }
}

/// Which pairs of a query's candidates a ranker learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Order {
    /// Each with the highest label against each with a lower one.
    Best,
    /// Every two with different labels.
    Full,
}

/// How each perceptron of the series votes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Vote {
    /// With its score, which makes the vote a mean.
    Identity,
    /// With its score's sign.
    Sign,
}

/// How much an error on each class costs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ClassWeights {
    /// These, by class; 1 for any other.
    Given(Vec<(String, f64)>),
    /// In inverse proportion to the class's size.
    Balanced,
}

/// How to train a [`Predictor`](super::Predictor).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PredictorSettings {
    /// What the labels are.
    pub task: Task,
    /// The learner.
    pub learner: Learner,
    /// The kernel. The network takes only its `views`.
    pub kernel: KernelSettings,
    /// The SVM's cost of a violation; for ridge, the inverse of the penalty.
    pub cost: f64,
    /// For classification.
    pub class_weights: ClassWeights,
    /// For ranking.
    pub order: Order,
    /// The error that SVR does not count.
    pub epsilon: f64,
    /// The violation that the SVM's solver may leave.
    pub tolerance: f64,
    /// Whether the SVM has a bias. In ranking there is none.
    pub bias: bool,
    /// The perceptron's passes over the examples.
    pub epochs: usize,
    /// Which pairs the perceptron corrects in ranking.
    pub update: Update,
    /// The perceptron's vote.
    pub vote: Vote,
    /// For [`Learner::Recursive`], but for its seed.
    pub recursive: RecursiveSettings,
    /// Decides the folds, the order of the examples and the first weights.
    pub seed: u64,
    /// The bytes that the whole process should stay within, under a kernel learner.
    pub memory: usize,
    /// How the examples were read, which the model keeps for reading others.
    pub columns: Columns,
}

impl PredictorSettings {
    /// The usual settings: the `sst` kernel, C = 1, and 2 GB.
    pub fn new(task: Task, learner: Learner) -> Self {
        Self {
            task,
            learner,
            kernel: KernelSettings::new("sst"),
            cost: 1.0,
            class_weights: ClassWeights::Given(Vec::new()),
            order: Order::Best,
            epsilon: 0.1,
            tolerance: 1e-3,
            bias: true,
            epochs: 1,
            update: Update::BestRival,
            vote: Vote::Identity,
            recursive: RecursiveSettings::default(),
            seed: 0,
            memory: 2_000_000_000,
            columns: Columns::default(),
        }
    }

    /// C, if the learner has one.
    #[doc(hidden)]
    pub fn cost_in_use(&self) -> Option<f64> {
        matches!(self.learner, Learner::Svm | Learner::Ridge).then_some(self.cost)
    }

    /// An error if a setting is out of range, or does not go with the task. The kernel is checked apart.
    pub fn check(&self) -> Result<()> {
        let positive = |name, value: f64| {
            Error::check(value > 0.0 && value.is_finite(), name, "above 0 and finite", value)
        };
        positive("C", self.cost)?;
        Error::check((1e-8..=1.0).contains(&self.tolerance), "tolerance", "from 1e-8 to 1", self.tolerance)?;
        Error::check(
            self.epsilon >= 0.0 && self.epsilon.is_finite(),
            "epsilon",
            "finite and not negative",
            self.epsilon,
        )?;
        Error::check((1..=1_000_000).contains(&self.epochs), "epochs", "from 1 to 1000000", self.epochs)?;
        if let ClassWeights::Given(weights) = &self.class_weights {
            weights.iter().try_for_each(|(_, weight)| positive("class_weight", *weight))?;
        }
        let refuse = |name, cause: &str| Err(Error::setting(name, cause));
        match (self.task, self.learner, self.vote) {
            (Task::Regress, Learner::Perceptron, _) => {
                refuse("the perceptron", "does not regress; use svm, ridge or recursive")
            }
            (Task::Rank, Learner::Perceptron, Vote::Sign) => {
                refuse("vote", "must be the identity for ranking, where signs would tie")
            }
            (Task::Regress | Task::Rank, ..) if self.class_weights != ClassWeights::Given(Vec::new()) => {
                refuse("class_weight", "is for classification only")
            }
            _ => self.recursive.check(),
        }
    }
}
