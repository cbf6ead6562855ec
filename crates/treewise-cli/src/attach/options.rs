//! The flags that `attach compare` and `attach train` share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use treewise::attach::{Corpus, Learner, Settings, WordClasses};
use treewise::format::{OnMalformed, Treebank};
use treewise::learn::{PerceptronSettings, Recipe, RecursiveSettings, Update};

use crate::failure::{Outcome, note};
use crate::input::Reading;

const PERCEPTRON: &str = "Perceptron";
const NETWORK: &str = "Recursive network";

#[derive(Args)]
pub(super) struct Data {
    /// Trees to learn from [default: the built-in sample]
    #[arg(long, num_args = 1.., value_name = "PATH")]
    pub(super) train: Vec<PathBuf>,
    /// Trees to stop early on [default: a tenth of the training trees]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    pub(super) dev: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) reading: Reading,
}

impl Data {
    pub(super) fn training_corpus(&self) -> Outcome<Corpus> {
        if !self.train.is_empty() {
            return self.reading.corpus(&self.train);
        }
        note("no --train given: using the built-in sample, which is small and model-labelled");
        Ok(Corpus::new(&Treebank::sample()?, OnMalformed::Stop)?.0)
    }

    /// The sentences of `--{flag}`; without any, `count` of them taken out of `train`.
    pub(super) fn read_or_hold_out(
        &self,
        flag: &str,
        paths: &[PathBuf],
        train: &mut Corpus,
        count: usize,
    ) -> Outcome<Corpus> {
        if !paths.is_empty() {
            return self.reading.corpus(paths);
        }
        // A fixed seed, so that runs with different seeds are measured on the same sentences.
        let held_out = train.hold_out(count, 0)?;
        let left = train.sentence_count();
        note(format_args!(
            "no --{flag} given: split off {count} random sentences for it, leaving {left} to train on"
        ));
        Ok(held_out)
    }
}

pub(super) fn tenth_of(corpus: &Corpus) -> usize {
    corpus.sentence_count().div_ceil(10)
}

pub(super) fn learner_names() -> impl TypedValueParser<Value = Learner> {
    PossibleValuesParser::new(Learner::ALL.iter().map(|learner| learner.name())).try_map(|name| name.parse())
}

#[derive(Args)]
pub(super) struct Learning {
    /// Train one model for all words, not one for each word class
    #[arg(long)]
    pooled: bool,
    /// Word classes of your own: on each line a name, then its tags
    #[arg(long, value_name = "FILE")]
    classes: Option<PathBuf>,
    /// Show the learners whole incremental trees, not only the right frontier
    #[arg(long)]
    no_reduction: bool,
    /// Decides the training subsets, their order and the first weights
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub(super) seed: u64,

    /// The kernel's decay for larger fragments, above 0 and at most 1
    #[arg(long, default_value_t = PerceptronSettings::default().lambda, value_name = "X", help_heading = PERCEPTRON)]
    lambda: f64,
    /// The most levels of productions in a fragment [default: no limit]
    #[arg(long, value_name = "N", help_heading = PERCEPTRON)]
    max_height: Option<usize>,
    /// Normalise the kernel
    #[arg(long, alias = "normalise", help_heading = PERCEPTRON)]
    normalize: bool,
    /// Passes over the training words
    #[arg(long, default_value_t = PerceptronSettings::default().epochs, value_name = "N", help_heading = PERCEPTRON)]
    epochs: usize,
    /// Which rivals a mistake subtracts
    #[arg(long, value_enum, default_value_t = UpdateName::BestRival, help_heading = PERCEPTRON)]
    update: UpdateName,

    /// The size of a node's state
    #[arg(long, default_value_t = RecursiveSettings::default().units, value_name = "N", help_heading = NETWORK)]
    units: usize,
    /// Child positions with their own weights; later children share the last one's
    #[arg(long, default_value_t = RecursiveSettings::default().positions, value_name = "N", help_heading = NETWORK)]
    positions: usize,
    /// How to train; the paper's recipe implies --no-pretraining
    #[arg(long, value_enum, default_value_t = RecipeName::Tuned, help_heading = NETWORK)]
    recipe: RecipeName,
    /// Start each class's network afresh, not from one trained on all words
    #[arg(long, help_heading = NETWORK)]
    no_pretraining: bool,
    /// The learning rate at the start [default: the recipe's]
    #[arg(long, value_name = "X", help_heading = NETWORK)]
    learning_rate: Option<f32>,
    /// Forests for each update [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    batch_size: Option<usize>,
    /// The most passes over the training words [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    max_epochs: Option<usize>,
    /// Stop after this many epochs without a better dev result [default: the recipe's]
    #[arg(long, value_name = "N", help_heading = NETWORK)]
    patience: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum UpdateName {
    BestRival,
    AllViolated,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RecipeName {
    Tuned,
    Paper,
}

impl Learning {
    pub(super) fn settings(&self) -> Outcome<Settings> {
        let mut settings = Settings::default();
        settings.pooled = self.pooled;
        settings.reduce = !self.no_reduction;
        settings.pretrain = !self.no_pretraining && self.recipe != RecipeName::Paper;
        settings.perceptron = self.perceptron();
        settings.recursive = self.network();
        settings.check()?;
        if let Some(path) = &self.classes {
            settings.classes = WordClasses::read(path)?;
        }
        Ok(settings)
    }

    fn perceptron(&self) -> PerceptronSettings {
        let mut settings = PerceptronSettings::default();
        settings.lambda = self.lambda;
        settings.max_height = self.max_height;
        settings.normalize = self.normalize;
        settings.epochs = self.epochs;
        settings.update = match self.update {
            UpdateName::BestRival => Update::BestRival,
            UpdateName::AllViolated => Update::AllViolated,
        };
        settings.seed = self.seed;
        settings
    }

    fn network(&self) -> RecursiveSettings {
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
        settings.seed = self.seed;
        settings
    }
}
