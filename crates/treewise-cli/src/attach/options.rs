//! The flags that `attach compare` and `attach train` share.

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_core::settings::DEFAULT_SEED;
use treewise_encoder::Direction;
use treewise_learn::learn::{PerceptronSettings, RecursiveSettings};
use treewise_parse::attach::{ContextualSettings, Corpus, Learner, Settings, WordClasses};

use crate::encoder::EncoderFlags;
use crate::failure::{Outcome, caution, note};
use crate::input::{FileFlags, Reading};
use crate::settings::{Flags, NETWORK, PERCEPTRON};

const CONTEXTUAL: &str = "Contextual model";

#[derive(Args)]
pub(super) struct Data {
    /// Trees to learn from [default: the built-in sample]
    #[arg(long, num_args = 1.., value_name = "PATH")]
    pub(super) train: Vec<PathBuf>,
    /// Trees to stop early on, or to learn decays on [default: a tenth of the training trees]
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

#[derive(Args)]
pub(super) struct Learning {
    /// Word classes of your own: on each line a name, then its tags
    #[arg(long, value_name = "FILE")]
    classes: Option<PathBuf>,
    /// Decides the training subsets, their order and the first weights
    #[arg(long, default_value_t = DEFAULT_SEED, value_name = "N")]
    pub(super) seed: u64,
    #[command(flatten, next_help_heading = PERCEPTRON)]
    perceptron: Flags<PerceptronSettings>,
    #[command(flatten, next_help_heading = NETWORK)]
    network: Flags<RecursiveSettings>,
    #[command(flatten, next_help_heading = CONTEXTUAL)]
    contextual: Flags<ContextualSettings>,
    #[command(flatten)]
    pub(super) encoder: EncoderFlags,
    #[command(flatten, next_help_heading = None)]
    general: Flags<Settings>,
}

impl Learning {
    pub(super) fn settings(&self, learners: &[Learner], files: &FileFlags) -> Outcome<Settings> {
        let mut settings = self.general.over(Settings::with_network(self.network.network(self.seed)?))?;
        settings.perceptron = self.perceptron.over(settings.perceptron)?;
        settings.contextual = self.contextual.over(settings.contextual)?;
        settings.check()?;
        if let Some(path) = &self.classes {
            settings.classes = WordClasses::read(files.input(path))?;
        }
        self.warn_of_idle_flags(learners);
        if self.encoder.is_given() {
            Settings::check_encoder(learners)?;
            (settings.network, settings.encoder) =
                (self.encoder.network(self.seed)?, self.encoder.open(Direction::Forwards)?);
        }
        Ok(settings)
    }

    fn warn_of_idle_flags(&self, learners: &[Learner]) {
        let network_is_set = self.network.changes_defaults() || self.general.has("no_pretraining");
        for (learner, heading, is_set) in [
            (
                Learner::Perceptron,
                PERCEPTRON,
                self.perceptron.changes_defaults() || self.general.has("learn_decays"),
            ),
            (Learner::Recursive, NETWORK, network_is_set),
            (Learner::Contextual, CONTEXTUAL, self.contextual.changes_defaults()),
        ] {
            if is_set && !learners.contains(&learner) {
                caution(format_args!(
                    "the flags under \"{heading}\" in --help are without effect, as no such model is trained"
                ));
            }
        }
    }
}
