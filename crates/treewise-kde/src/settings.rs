//! What can be chosen about the two stages.

use serde::{Deserialize, Serialize};
use treewise_core::{Error, Result};
use treewise_grammar::Induction;
use treewise_learn::kernel::KernelSettings;

/// How the features of the output are predicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Estimator {
    /// Kernel ridge regression of their counts (eqs. 1 and 2).
    Ridge,
    /// A kernel multinomial model of each nonterminal's rules (eq. 5).
    Softmax,
    /// Maximum-margin regression of their counts.
    MaxMargin,
    /// The odds of each label over each span, from the tokens at its ends.
    Anchored,
}

/// How a tree is found from the predicted features.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PreImage {
    /// The most probable parse.
    Viterbi,
    /// The tree with the most expected brackets, by the inside-outside algorithm.
    Brackets,
    /// Of the k best parses, the nearest to the prediction (eq. 3, or eq. 4 under an output kernel).
    Nearest,
}

/// The first stage, and how its settings are chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimation {
    /// The kind of model.
    pub estimator: Estimator,
    /// An expression for the kernel between inputs; by default, a sum of spectra.
    pub kernel: Option<String>,
    /// The values of μ to choose from. For maximum margin, C is 1/μ.
    pub penalties: Vec<f64>,
    /// With more examples than this, the kernel is approximated through so many of them (Nyström).
    pub rank: usize,
    /// The parts of the cross-validation.
    pub folds: usize,
    /// Decides the folds, the approximation and the order of training.
    pub seed: u64,
}

impl Estimation {
    pub(super) fn new(estimator: Estimator) -> Self {
        Self { estimator, kernel: None, penalties: vec![1.0, 30.0, 1000.0], rank: 3000, folds: 5, seed: 0 }
    }

    pub(super) fn check_values(&self) -> Result<()> {
        check_list("penalty", &self.penalties)?;
        Error::check(self.rank > 0, "rank", "at least 1", self.rank)?;
        Error::check((2..=1_000_000).contains(&self.folds), "folds", "from 2 to 1,000,000", self.folds)
    }

    /// What stands in for the Gram matrix of so many `examples`, if anything does.
    pub(super) fn approximation(&self, examples: usize) -> Option<String> {
        (examples > self.rank && self.estimator != Estimator::Anchored).then(|| {
            format!("the kernel of {examples} examples is approximated at rank {} (Nyström)", self.rank)
        })
    }
}

/// How to learn to predict trees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The grammar; by default, with parent annotation and horizontal markovisation 2.
    pub induction: Induction,
    /// The first stage; by default, anchored. A kernel sees the views `words` and, if the grammar's
    /// terminals are tags, `tags`.
    pub estimation: Estimation,
    /// The least that a predicted count is taken for.
    pub floor: f64,
    /// Only so many of the commonest rules are predicted one by one.
    pub max_rules: usize,
    /// For the anchored model: the powers of the grammar's probabilities to choose from.
    pub grammar_weights: Vec<f64>,
    /// The second stage.
    pub pre_image: PreImage,
    /// The number of parses that [`PreImage::Nearest`] chooses among.
    pub k_best: usize,
    /// An expression for the kernel under which trees are near; by default, that of their rule counts.
    pub output_kernel: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            induction: Induction {
                parent_annotation: true,
                horizontal_markov: Some(2),
                ..Induction::default()
            },
            estimation: Estimation::new(Estimator::Anchored),
            floor: 1e-3,
            max_rules: 1000,
            grammar_weights: vec![0.5, 1.0],
            pre_image: PreImage::Viterbi,
            k_best: 50,
            output_kernel: None,
        }
    }
}

impl Settings {
    /// An error if a value is out of range, or does not suit the estimator.
    pub fn check(&self) -> Result<()> {
        self.check_values()?;
        check_kernel(self.estimation.kernel.as_deref())?;
        check_kernel(self.output_kernel.as_deref())
    }

    /// All but the kernels, whose files of word vectors a trained model no longer needs.
    pub(super) fn check_values(&self) -> Result<()> {
        self.estimation.check_values()?;
        check_list("floor", &[self.floor])?;
        check_list("grammar_weight", &self.grammar_weights)?;
        Error::check(self.max_rules > 0, "max_rules", "at least 1", self.max_rules)?;
        Error::check((1..=100_000).contains(&self.k_best), "k_best", "from 1 to 100000", self.k_best)?;
        let needs_kernel = [
            ("kernel", self.estimation.kernel.is_some()),
            ("output_kernel", self.output_kernel.is_some()),
            ("the nearest pre-image", self.pre_image == PreImage::Nearest),
        ];
        match needs_kernel.into_iter().find(|(_, is_set)| *is_set) {
            Some((name, _)) if self.estimation.estimator == Estimator::Anchored => {
                Err(Error::setting(name, "needs the estimator ridge, softmax or max-margin"))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn check_kernel(expression: Option<&str>) -> Result<()> {
    expression.map_or(Ok(()), |expression| KernelSettings::new(expression).check())
}

fn check_list(name: &'static str, values: &[f64]) -> Result<()> {
    Error::check(!values.is_empty(), name, "at least one value", "none")?;
    values
        .iter()
        .try_for_each(|&value| Error::check(value > 0.0 && value.is_finite(), name, "above 0", value))
}
