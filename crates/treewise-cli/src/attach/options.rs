//! The flags that `attach compare` and `attach train` share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use treewise_core::format::{OnMalformed, Treebank};
use treewise_learn::learn::{PerceptronSettings, Recipe};
use treewise_parse::attach::{ContextualSettings, Corpus, Learner, Settings, WordClasses};

use crate::failure::{Outcome, caution, note};
use crate::input::{FileFlags, Reading};
use crate::learner_flags::{NETWORK, NetworkFlags, PERCEPTRON, UpdateName};

const CONTEXTUAL: &str = "Contextual model";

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
    pub(super) pooled: bool,
    /// Word classes of your own: on each line a name, then its tags
    #[arg(long, value_name = "FILE")]
    pub(super) classes: Option<PathBuf>,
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
    /// Normalise the kernel, so that large and small trees weigh alike
    #[arg(long, alias = "normalise", help_heading = PERCEPTRON)]
    normalize: bool,
    /// Passes over the training words
    #[arg(long, default_value_t = PerceptronSettings::default().epochs, value_name = "N", help_heading = PERCEPTRON)]
    epochs: usize,
    /// Which wrong candidates a mistake corrects
    #[arg(long, value_name = "KIND", value_enum, default_value_t = UpdateName::BestRival, help_heading = PERCEPTRON)]
    update: UpdateName,

    #[command(flatten)]
    network: NetworkFlags,
    /// Start each class's network afresh, not from one trained on all words; implied by the paper's recipe
    #[arg(long, help_heading = NETWORK)]
    no_pretraining: bool,

    /// Hide the words from the contextual model, as they are hidden from the others
    #[arg(long, help_heading = CONTEXTUAL)]
    tags_only: bool,
    /// Passes over the training words
    #[arg(long, default_value_t = ContextualSettings::default().epochs, value_name = "N", help_heading = CONTEXTUAL)]
    contextual_epochs: usize,
}

impl Learning {
    pub(super) fn settings(&self, learners: &[Learner], files: &FileFlags) -> Outcome<Settings> {
        let mut settings = Settings::default();
        settings.pooled = self.pooled;
        settings.reduce = !self.no_reduction;
        settings.perceptron = self.perceptron();
        settings.recursive = self.network.settings(self.seed);
        settings.pretrain = !self.no_pretraining && settings.recursive.recipe != Recipe::Paper;
        let contextual = &mut settings.contextual;
        (contextual.tags_only, contextual.epochs, contextual.seed) =
            (self.tags_only, self.contextual_epochs, self.seed);
        settings.check()?;
        if let Some(path) = &self.classes {
            settings.classes = WordClasses::read(files.input(path))?;
        }
        self.warn_of_idle_flags(&settings, learners);
        Ok(settings)
    }

    fn warn_of_idle_flags(&self, settings: &Settings, learners: &[Learner]) {
        let mut usual = Settings::default();
        (usual.perceptron.seed, usual.recursive.seed, usual.contextual.seed) =
            (self.seed, self.seed, self.seed);
        let groups = [
            (Learner::Perceptron, PERCEPTRON, settings.perceptron != usual.perceptron),
            (Learner::Recursive, NETWORK, settings.recursive != usual.recursive || self.no_pretraining),
            (Learner::Contextual, CONTEXTUAL, settings.contextual != usual.contextual),
        ];
        for (_, heading, _) in
            groups.iter().filter(|(learner, _, is_set)| *is_set && !learners.contains(learner))
        {
            caution(format_args!(
                "the flags under \"{heading}\" in --help are without effect, as no such model is trained"
            ));
        }
    }

    fn perceptron(&self) -> PerceptronSettings {
        let mut settings = PerceptronSettings::default();
        settings.lambda = self.lambda;
        settings.max_height = self.max_height;
        settings.normalize = self.normalize;
        settings.epochs = self.epochs;
        settings.update = self.update.into();
        settings.seed = self.seed;
        settings
    }
}
