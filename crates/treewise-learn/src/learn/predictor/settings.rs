//! What to learn, and how.

use std::sync::Arc;

use treewise_core::format::{Columns, LabelFrom};
use treewise_core::settings::{DEFAULT_SEED, Declared, POSITIVE};
use treewise_core::{Error, Result, choices, settings};
use treewise_encoder::Encoder;

use super::Learner;
use super::scorer::Entry;
use crate::kernel::{FeatureMap, KernelSettings};
use crate::learn::{Loss, Recipe, RecursiveSettings, Update};

const SVM: &str = "SVM, ridge and linear learner";
const NETWORK: &str = "Recursive network";
const PERCEPTRON: &str = "Perceptron";

choices! {
    /// What the labels are.
    pub enum Task {
        /// Names of classes. More than two are learnt one against the rest.
        Classify = "classify",
        /// Numbers.
        Regress = "regress",
        /// Numbers that order the examples of each query, the highest first.
        Rank = "rank",
    }
}

choices! {
    /// Which pairs of a query's candidates a ranker learns from.
    pub enum Order {
        /// The best candidates of a query against the others.
        Best = "best",
        /// Every two candidates with different labels.
        Full = "full",
    }
}

choices! {
    /// How each perceptron of the series votes.
    pub enum Vote {
        /// With its score, which makes the vote a mean.
        Identity = "identity",
        /// With its score's sign.
        Sign = "sign",
    }
}

choices! {
    /// How the recursive network computes a node's state.
    #[derive(Default)]
    pub enum Cell {
        /// One layer of tanh.
        Tanh = "tanh" default,
        /// The Tree-LSTM.
        Gated = "gated",
    }
}

/// How much an error on each class costs.
#[derive(Clone, Debug, PartialEq)]
pub enum ClassWeights {
    /// These, by class; 1 for any other.
    Given(Vec<(String, f64)>),
    /// In inverse proportion to the class's size.
    Balanced,
}

settings! {
    /// How to train a [`Predictor`](super::Predictor).
    #[derive(Clone, Debug)]
    pub struct PredictorSettings {
        /// What the labels are.
        #[setting(by_default("rank if there are queries, regress if there are fractions, else classify"))]
        pub task: Task = Task::Classify,
        /// The learning algorithm.
        #[setting]
        pub learner: Learner = Learner::Svm,
        /// The kernel. The network takes only its `views`.
        pub kernel: KernelSettings = KernelSettings::default(),
        /// Learn a decay for each symbol, and a weight for each summand of the kernel, on held-out examples.
        #[setting(under("Kernel"))]
        pub learn_decays: bool = false,
        /// For classification.
        pub class_weights: ClassWeights = ClassWeights::Given(Vec::new()),
        /// Which pairs a ranker learns from.
        #[setting(explain_choices())]
        pub order: Order = Order::Best,
        /// Calibrate the classes' probabilities on held-out scores, which takes five more trainings.
        #[setting(keyword("probability"))]
        pub probabilities: bool = false,
        /// Decides the folds, the order of the examples and the first weights.
        #[setting(keyword("random_state"))]
        pub seed: u64 = DEFAULT_SEED,
        /// The cost of a training error; ridge's penalty is 1/C.
        ///
        /// In SVM regression, errors are counted in standard deviations of the labels.
        #[setting(range(POSITIVE), name("C"), flag("cost"), keyword("C"), under(SVM))]
        pub cost: f64 = 1.0,
        /// The error that SVM regression does not count, in the labels' unit.
        #[setting(must_be("finite and not negative", |error| (0.0..f64::INFINITY).contains(&error)), under(SVM),
            by_default("a tenth of their standard deviation"))]
        pub epsilon: Option<f64> = None,
        /// The violation that the SVM's solver may leave.
        #[setting(must_be("from 1e-8 to 1", |gap| (1e-8..=1.0).contains(&gap)), keyword("tol"), under(SVM))]
        pub tolerance: f64 = 1e-3,
        /// Whether the SVM and ridge have a bias. In ranking there is none.
        #[setting(off_by("no_bias", "Train without a bias"), keyword("fit_intercept"), under(SVM))]
        pub bias: bool = true,
        /// What an error costs the linear learner.
        #[setting(explain_choices(), under(SVM))]
        pub loss: Loss = Loss::Hinge,
        /// The most productions in a fragment of the linear learner.
        #[setting(within(1, FeatureMap::MAX_SIZE as u32), under(SVM))]
        pub fragment_size: usize = FeatureMap::DEFAULT_SIZE,
        /// Passes over the examples.
        #[setting(within(1, 1_000_000), under(PERCEPTRON))]
        pub epochs: usize = 1,
        /// Whether each perceptron votes with its score or with its sign.
        #[setting(under(PERCEPTRON))]
        pub vote: Vote = Vote::Identity,
        /// Which pairs a mistake in ranking corrects.
        #[setting(explain_choices(), under(PERCEPTRON))]
        pub update: Update = Update::BestRival,
        /// How the network computes a node's state.
        #[setting(explain_choices(), under(NETWORK))]
        pub cell: Cell = Cell::Tanh,
        /// The share of the gated network's inputs and states that each step leaves out.
        #[setting(must_be("from 0 to 0.9", |share| (0.0..=0.9).contains(&share)), under(NETWORK))]
        pub dropout: f64 = 0.3,
        pub(super) encoder: Option<Arc<dyn Encoder>> = None,
        /// For [`Learner::Recursive`], but for its seed. [`Cell::defaults`] has those that suit each cell.
        pub recursive: RecursiveSettings = RecursiveSettings::default(),
        /// The bytes that the whole process should stay within, under a kernel learner. By default only the
        /// process's own budget limits it.
        pub memory: usize = usize::MAX,
        /// How the examples were read, which the model keeps for reading others.
        pub columns: Columns = Columns::default(),
    }
}

impl Cell {
    /// The settings that suit it. The gated cell has no recipes.
    pub fn defaults(self, recipe: Recipe) -> RecursiveSettings {
        let mut settings = RecursiveSettings::new(recipe);
        if self == Self::Gated {
            (settings.units, settings.positions, settings.learning_rate, settings.batch_size) =
                (128, 2, 0.002, 32);
        }
        settings
    }
}

impl PredictorSettings {
    /// Gives the kernel, or the gated cell, the vectors of an encoder.
    pub fn set_encoder(&mut self, encoder: Option<Arc<dyn Encoder>>) {
        (self.kernel.has_encoder, self.encoder) = (encoder.is_some(), encoder);
    }

    /// The kernel for an encoder, where the user gives none.
    pub fn kernel_for_encoder(&self) -> &'static str {
        if self.learner == Learner::Linear { "sst + linear" } else { "sst + rbf" }
    }

    pub(super) fn entry(&self) -> Entry {
        self.learner.entry(self.cell)
    }

    #[doc(hidden)]
    pub fn is_gated(&self) -> bool {
        (self.learner, self.cell) == (Learner::Recursive, Cell::Gated)
    }

    /// The defaults, for this task and learner.
    pub fn new(task: Task, learner: Learner) -> Self {
        Self { task, learner, ..Self::default() }
    }

    /// C, if the learner has one.
    #[doc(hidden)]
    pub fn cost_in_use(&self) -> Option<f64> {
        self.entry().has_cost.then_some(self.cost)
    }

    /// An error if a setting is out of range, or does not go with the task. The kernel is checked apart.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        if let ClassWeights::Given(weights) = &self.class_weights {
            weights.iter().try_for_each(|(_, weight)| POSITIVE.check("class_weight", weight))?;
        }
        let refuse = |name, cause: &str| Err(Error::setting(name, cause));
        match (self.task, self.learner, self.vote) {
            (Task::Regress, Learner::Perceptron, _) => {
                refuse("the perceptron", "does not regress; use svm, ridge, linear or recursive")
            }
            (Task::Rank, Learner::Perceptron, Vote::Sign) => {
                refuse("vote", "must be the identity for ranking, where signs would tie")
            }
            (Task::Regress | Task::Rank, ..) if self.class_weights != ClassWeights::Given(Vec::new()) => {
                refuse("class_weight", "is for classification only")
            }
            (Task::Regress, Learner::Linear, _) if self.loss == Loss::Logistic => {
                refuse("loss", "must be hinge or squared for regression")
            }
            (Task::Regress | Task::Rank, ..) if self.probabilities => {
                refuse("probabilities", "are for classification only")
            }
            (Task::Regress | Task::Rank, ..) if self.columns.ignore_label.is_some() => {
                refuse("ignore_label", "is for classification only")
            }
            (Task::Rank, ..) if self.columns.label_from == Some(LabelFrom::Nodes) => {
                refuse("label_from", "cannot be nodes in ranking")
            }
            _ if self.is_gated() && self.recursive.recipe != Recipe::Tuned => {
                refuse("recipe", "must be tuned for the gated cell")
            }
            _ => self.recursive.check(),
        }
    }
}
