//! Flags for the two stages.

use clap::Args;
use treewise_kde::{Choice, Estimation, Estimator, PreImage, Settings};

use crate::failure::{Outcome, refuse_if};
use crate::grammar::InductionFlags;
use crate::values::{count_in, named};

#[derive(Args)]
#[command(next_help_heading = "Predicting the features of the output")]
pub(super) struct EstimationFlags {
    /// What predicts the output's features [default: anchored for `kde train` on trees, unless a flag
    /// needs a kernel; otherwise ridge]
    #[arg(long, value_name = "KIND", value_parser = named::<Estimator>(&["ridge", "softmax", "max-margin", "anchored"]))]
    pub(super) estimator: Option<Estimator>,
    /// The kernel between inputs, on the views words and tags, or input for strings [default: a sum of
    /// spectra]
    #[arg(long, value_name = "KERNEL")]
    kernel: Option<String>,
    /// The strengths of regularisation to choose among [default: 1,30,1000; for strings 0.01,0.3,10]
    #[arg(long, value_delimiter = ',', value_name = "X,...")]
    penalty: Vec<f64>,
    /// With more than N examples, approximate the kernel through N of them [default: 3000]
    #[arg(long, value_name = "N")]
    rank: Option<usize>,
    /// The folds of the cross-validation
    #[arg(long, default_value_t = 5, value_name = "N")]
    #[arg(value_parser = count_in(2..=1_000_000))]
    cv: usize,
    /// Decides the generated data, the folds and the order of training
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
}

impl EstimationFlags {
    pub(super) fn apply(&self, estimation: &mut Estimation) {
        estimation.estimator = self.estimator.unwrap_or(estimation.estimator);
        estimation.kernel.clone_from(&self.kernel);
        if !self.penalty.is_empty() {
            estimation.penalties.clone_from(&self.penalty);
        }
        estimation.rank = self.rank.unwrap_or(estimation.rank);
        (estimation.folds, estimation.seed) = (self.cv, self.seed);
    }

    pub(super) fn need_kernel(&self) -> bool {
        self.kernel.is_some() || !self.penalty.is_empty() || self.rank.is_some()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Finding a tree with those features")]
pub(super) struct PreImageFlags {
    /// How the tree is found: the most probable parse, the most expected brackets, or the nearest to
    /// the prediction of the k best [default: viterbi, or what the model was trained with]
    #[arg(long, value_name = "KIND", value_parser = named::<PreImage>(&["viterbi", "brackets", "nearest"]))]
    pre_image: Option<PreImage>,
    /// How many parses the nearest is chosen from; implies --pre-image nearest [default: 50]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = count_in(1..=100_000))]
    k_best: Option<usize>,
}

impl PreImageFlags {
    pub(super) fn are_given(&self) -> bool {
        self.pre_image.is_some() || self.k_best.is_some()
    }

    pub(super) fn or_those_of(&self, settings: &Settings) -> Outcome<(PreImage, usize)> {
        let pre_image =
            self.pre_image.unwrap_or(self.k_best.map_or(settings.pre_image, |_| PreImage::Nearest));
        refuse_if(
            self.k_best.is_some() && pre_image != PreImage::Nearest,
            "--k-best is for --pre-image nearest",
        )?;
        Ok((pre_image, self.k_best.unwrap_or(settings.k_best)))
    }
}

/// What applies to trees, and not to strings.
#[derive(Args)]
pub(super) struct TreeFlags {
    /// Raise each predicted count of a rule to at least this [default: 0.001]
    #[arg(long, value_name = "X")]
    floor: Option<f64>,
    /// Predict only the N commonest rules one by one [default: 1000]
    #[arg(long, value_name = "N")]
    max_rules: Option<usize>,
    /// For the anchored model: the powers of the grammar's probabilities to choose from [default: 0.5,1]
    #[arg(long, value_delimiter = ',', value_name = "X,...")]
    grammar_weight: Vec<f64>,
    #[command(flatten)]
    pre_image: PreImageFlags,
    /// The kernel under which trees are near, such as sst; implies --pre-image nearest [default: that of
    /// their counts of rules]
    #[arg(long, value_name = "KERNEL")]
    output_kernel: Option<String>,
    #[command(flatten)]
    induction: InductionFlags,
}

impl TreeFlags {
    pub(super) fn apply(&self, settings: &mut Settings) -> Outcome {
        self.induction.apply(&mut settings.induction)?;
        settings.floor = self.floor.unwrap_or(settings.floor);
        settings.max_rules = self.max_rules.unwrap_or(settings.max_rules);
        if !self.grammar_weight.is_empty() {
            settings.grammar_weights.clone_from(&self.grammar_weight);
        }
        if self.output_kernel.is_some() {
            (settings.pre_image, settings.output_kernel) = (PreImage::Nearest, self.output_kernel.clone());
        }
        (settings.pre_image, settings.k_best) = self.pre_image.or_those_of(settings)?;
        let is_softmax = settings.estimation.estimator == Estimator::Softmax;
        refuse_if(
            self.floor.is_some() && is_softmax,
            "--floor is for counts, and softmax predicts probabilities",
        )?;
        let is_unused = self.output_kernel.is_some() && settings.pre_image != PreImage::Nearest;
        refuse_if(is_unused, "--output-kernel is for --pre-image nearest")
    }

    pub(super) fn need_anchors(&self) -> bool {
        !self.grammar_weight.is_empty()
    }

    pub(super) fn need_kernel(&self) -> bool {
        self.floor.is_some() || self.max_rules.is_some() || self.output_kernel.is_some()
    }
}

/// A choice of settings in words.
pub(super) fn describe(choice: &Choice) -> String {
    let named = [("penalty", choice.penalty), ("grammar weight", choice.grammar_weight)];
    named
        .iter()
        .filter_map(|&(name, value)| Some(format!("{name} {}", value?)))
        .collect::<Vec<_>>()
        .join(", ")
}
