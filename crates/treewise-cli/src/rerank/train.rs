//! `treewise rerank train`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde::Serialize;
use treewise_core::format::Written;
use treewise_core::settings::DEFAULT_SEED;
use treewise_parse::incremental::{Beam, ParserSettings};
use treewise_parse::rerank::{CrossValidation, Learner, Settings, Training};

use crate::failure::{Outcome, refuse_if};
use crate::input::Reading;
use crate::output::OutputFile;
use crate::output_flags::{Json, ModelOutput};
use crate::progress::watch;
use crate::settings::{Flags, with_default};
use crate::table::Table;

const LISTS: &str = "Lists by cross-validation";
const LEARNER: &str = "The reranker";

/// Learn to choose among the k best parses of a sentence
///
/// Without --lists, it trains a word-by-word parser for each fold of the trees and parses the trees that it left
/// out. Give it the settings of the parser that you will rerank.
#[derive(Args)]
#[command(after_help = "Example:
  treewise rerank train --train train/ -o reranker.model")]
pub(crate) struct Train {
    /// Files or folders of gold trees
    #[arg(long, num_args = 1.., value_name = "PATH", required = true)]
    train: Vec<PathBuf>,
    /// A k-best file of the same sentences, from a parser that was not trained on them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["beam", "save_lists"])]
    #[arg(conflicts_with_all = [Flags::<CrossValidation>::ids(), Flags::<ParserSettings>::ids()].concat())]
    lists: Option<PathBuf>,
    #[command(flatten)]
    output: ModelOutput,
    /// Decides the first weights and the order of training
    #[arg(long, default_value_t = DEFAULT_SEED, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    folds: Folds,
    #[command(flatten, next_help_heading = "The parser")]
    parser: Flags<ParserSettings>,
}

#[derive(Args)]
#[command(next_help_heading = LEARNER)]
struct Learning {
    #[command(flatten)]
    flags: Flags<Settings>,
    /// Passes over the lists [default: the learner's]
    #[arg(long, value_name = "N")]
    reranker_epochs: Option<usize>,
    #[arg(long, value_name = "X")]
    #[arg(help = with_default(
        "For the perceptron: the kernel's decay for larger fragments",
        Settings::default().perceptron.lambda
    ))]
    lambda: Option<f64>,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default("For the network: the size of a node's state", Settings::default().recursive.units))]
    units: Option<usize>,
}

#[derive(Args)]
#[command(next_help_heading = LISTS)]
struct Folds {
    #[command(flatten)]
    flags: Flags<CrossValidation>,
    /// The analyses that the parsers keep after each word
    #[arg(long, default_value_t = CrossValidation::default().beam.width(), value_name = "N")]
    beam: usize,
    /// Also write the lists to this file, for --lists to read
    #[arg(long, value_name = "FILE", value_parser = OutputFile::parser(Written::TSV))]
    save_lists: Option<OutputFile>,
}

#[derive(Serialize)]
struct Figures {
    learner: Learner,
    #[serde(flatten)]
    training: Training,
    /// For reading or making them.
    lists_seconds: f64,
    train_seconds: f64,
}

impl Train {
    pub(super) fn run(self) -> Outcome {
        let (settings, mut validation) = (self.learning.settings(self.seed)?, self.folds.flags.settings()?);
        (validation.beam, validation.parser) = (Beam::new(self.folds.beam)?, self.parser.settings()?);
        validation.parser.seed = self.seed;
        validation.check()?;
        let gold = self.reading.training_trees(&self.train)?;

        let start = Instant::now();
        let lists = match &self.lists {
            Some(path) => self.reading.lists(path)?,
            None => watch("making lists", |progress| validation.lists(&gold, progress))?,
        };
        self.folds.save_lists.iter().try_for_each(|file| file.write(|out| lists.write(out)))?;
        let (lists_seconds, start) = (start.elapsed().as_secs_f64(), Instant::now());
        let (reranker, training) =
            watch("training", |progress| settings.fit(&lists, gold.trees(), progress))?;
        let train_seconds = start.elapsed().as_secs_f64();
        reranker.save(self.output.path())?;

        let figures = Figures { learner: settings.learner, training, lists_seconds, train_seconds };
        self.json.print(&figures, |out| {
            let Training { sentences, mean_parses, base_weight, .. } = figures.training;
            let Training { base_f1, held_out_f1, oracle_f1, .. } = figures.training;
            let mut table = Table::default();
            table.row("On the training lists", ["F1"]);
            for (name, f1) in [("Base", base_f1), ("Reranked, held out", held_out_f1), ("Oracle", oracle_f1)]
            {
                table.row(name, [format!("{f1:.2}")]);
            }
            writeln!(out, "{table}")?;
            writeln!(out, "Trained on {sentences} lists of {mean_parses:.1} parses in {train_seconds:.1} s")?;
            writeln!(out, "The base score has the weight {base_weight:.3}")?;
            writeln!(out, "Saved {}", self.output.path().display())
        })
    }
}

impl Learning {
    fn settings(&self, seed: u64) -> Outcome<Settings> {
        let mut settings = self.flags.settings()?;
        let is_network = settings.learner == Learner::Recursive;
        refuse_if(self.reranker_epochs == Some(0), "--reranker-epochs must be at least 1")?;
        refuse_if(is_network && self.lambda.is_some(), "--lambda is for --learner perceptron")?;
        refuse_if(!is_network && self.units.is_some(), "--units is for --learner recursive")?;
        let Settings { perceptron, recursive, .. } = &mut settings;
        (perceptron.seed, recursive.seed) = (seed, seed);
        perceptron.lambda = self.lambda.unwrap_or(perceptron.lambda);
        recursive.units = self.units.unwrap_or(recursive.units);
        match self.reranker_epochs {
            Some(epochs) if is_network => recursive.max_epochs = Some(epochs),
            epochs => perceptron.epochs = epochs.unwrap_or(perceptron.epochs),
        }
        settings.check()?;
        Ok(settings)
    }
}
