//! `treewise kde train`

use std::path::PathBuf;
use std::time::Instant;

use clap::{Arg, Args};
use serde::Serialize;
use treewise_encoder::Direction;
use treewise_kde::{Estimation, Estimator, PreImage, Selection, Settings, StringSettings};
use treewise_parse::AnyParser;
use treewise_spans::SpanParser;

use super::data::{other_trees, training_trees};
use super::flags::{StageFlags, default_grammar, describe};
use crate::encoder::EncoderFlags;
use crate::failure::{Outcome, note, refuse_if};
use crate::grammar::read_grammar;
use crate::input::Reading;
use crate::output_flags::{Json, ModelOutput};
use crate::parser::Trained;
use crate::progress::watch;
use crate::settings::Flags;
use crate::table::{Table, figure};
use crate::values::if_given;

const ABOUT: &str = "Learn to predict trees from a treebank, or strings from a table";

#[derive(Args)]
#[command(about = ABOUT)]
#[command(long_about = format!("{ABOUT}\n\nFor trees, the grammar has {} unless flags say otherwise.", default_grammar()))]
#[command(after_help = "Examples:
  treewise kde train train/ --dev dev/ -o kde.model
  treewise kde train train/ --encoder FacebookAI/roberta-base -o chart.model
  treewise kde train known.dbn --grammar rna.pcfg -o rna.model
  treewise kde train pairs.csv --strings -o strings.model")]
#[command(mut_args(Flags::<StringSettings>::requiring("strings")), mut_arg("encoder", without_a_grammar))]
pub(crate) struct Train {
    /// Files or folders of trees; with --strings, tables
    #[arg(value_name = "PATH", required_unless_present = "train")]
    paths: Vec<PathBuf>,
    /// The same as PATH, spelt as in the other commands that train
    #[arg(long, num_args = 1.., value_name = "PATH")]
    train: Vec<PathBuf>,
    /// Data to choose settings on or, with --encoder, only to score [default: cross-validation]
    #[arg(long, num_args = 1.., value_name = "PATH")]
    dev: Vec<PathBuf>,
    #[command(flatten)]
    output: ModelOutput,
    /// Learn over this grammar, of rules or of clauses, instead of inducing one; the data may then be RNA
    #[arg(long, value_name = "FILE", conflicts_with_all = ["strings", "encoder"])]
    grammar: Option<PathBuf>,
    /// The data is CSV, TSV or JSON Lines with two columns: an input, and the string to predict
    #[arg(long, conflicts_with_all = StageFlags::for_trees())]
    strings: bool,
    /// The tables have a header, whatever its names
    #[arg(long, requires = "strings")]
    header: bool,
    /// The tables have no header, whatever their first rows look like
    #[arg(long, requires = "strings", conflicts_with = "header")]
    no_header: bool,
    #[command(flatten)]
    string_flags: Flags<StringSettings>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    stages: StageFlags,
    #[command(flatten)]
    encoder: EncoderFlags,
}

/// With an encoder there is no grammar and no kernel.
fn without_a_grammar(encoder: Arg) -> Arg {
    let estimation = Flags::<Estimation>::ids().into_iter().filter(|id| id != "seed");
    encoder.conflicts_with_all(estimation.chain(StageFlags::for_trees())).conflicts_with("strings")
}

#[derive(Serialize)]
struct Figures {
    estimator: Estimator,
    examples: usize,
    train_seconds: f64,
    #[serde(flatten)]
    selection: Selection,
}

impl Train {
    pub(super) fn run(mut self) -> Outcome {
        self.paths.append(&mut self.train);
        if self.encoder.is_given() {
            return self.train_on_encoder();
        }
        let start = Instant::now();
        let (estimator, examples, selection) =
            if self.strings { self.train_on_strings()? } else { self.train_on_trees()? };
        selection.approximation.iter().for_each(note);
        let train_seconds = start.elapsed().as_secs_f64();
        let figures = Figures { estimator, examples, train_seconds, selection };
        self.json.print(&figures, |out| {
            let Selection { chosen, trials, held_out, .. } = &figures.selection;
            if !trials.is_empty() {
                let mut table = Table::default();
                table.row(format!("On {held_out} held-out examples"), ["F1", "Exact"]);
                for trial in trials {
                    table.row(describe(&trial.choice), [figure(trial.f1), figure(trial.exact)]);
                }
                writeln!(out, "{table}")?;
            }
            writeln!(
                out,
                "Trained on {examples} examples in {train_seconds:.1} s, with {}",
                describe(chosen)
            )?;
            writeln!(out, "Saved {}", self.output.path().display())
        })
    }

    fn train_on_encoder(&self) -> Outcome {
        let settings = self.encoder.network(self.stages.estimation.settings()?.seed)?;
        let read = |paths: &[PathBuf]| self.reading.training_trees(paths);
        let (train, dev) = (read(&self.paths)?, if_given(&self.dev, read)?);
        let Some(encoder) = self.encoder.open(Direction::BothWays)? else { return Ok(()) };
        let start = Instant::now();
        let (parser, train_loss) =
            watch("training", |progress| SpanParser::fit(encoder, &settings, train.trees(), progress))?;
        let trained = Trained {
            sentences: train.trees().len(),
            train_loss,
            train_seconds: start.elapsed().as_secs_f64(),
        };
        parser.save(self.output.path())?;
        trained.report(&AnyParser::Chart(parser), dev.as_ref(), (&self.json, &self.output))
    }

    fn train_on_trees(&self) -> Outcome<(Estimator, usize, Selection)> {
        let grammar = self.grammar.as_ref().map(|path| read_grammar(self.reading.files.input(path)));
        let mut settings = self.stages.over(Settings::default(), grammar.transpose()?)?;
        settings.estimation.encoding = self.reading.files.encoding();
        let needs_kernel = self.stages.need_kernel() || settings.pre_image == PreImage::Nearest;
        if needs_kernel && !self.stages.estimation.has("estimator") {
            settings.estimation.estimator = Estimator::Ridge;
        }
        let is_anchored = settings.estimation.estimator == Estimator::Anchored;
        refuse_if(
            needs_kernel && is_anchored,
            "the anchored estimator takes no kernel, penalty, rank, floor, limit of rules or nearest pre-image",
        )?;
        let is_unused = self.stages.trees.has("grammar_weight") && !is_anchored;
        refuse_if(is_unused, "--grammar-weight is for the anchored estimator")?;
        settings.check()?;
        let train = training_trees(&self.reading, &self.paths, &mut settings)?;
        let dev = if_given(&self.dev, |paths| other_trees(&self.reading, paths, &settings))?;
        let (model, selection) =
            watch("training", |progress| settings.fit(&train, dev.as_deref(), progress))?;
        model.save(self.output.path())?;
        Ok((settings.estimation.estimator, train.len(), selection))
    }

    fn train_on_strings(&self) -> Outcome<(Estimator, usize, Selection)> {
        let mut settings = self.string_flags.settings()?;
        settings.estimation = self.stages.estimation.over(settings.estimation)?;
        settings.estimation.encoding = self.reading.files.encoding();
        settings.check()?;
        let read = |paths: &[PathBuf]| {
            self.reading.pairs(paths, (self.header || self.no_header).then_some(self.header))
        };
        let (train, dev) = (read(&self.paths)?, if_given(&self.dev, read)?);
        let (model, selection) =
            watch("training", |progress| settings.fit(&train, dev.as_deref(), progress))?;
        model.save(self.output.path())?;
        Ok((settings.estimation.estimator, train.len(), selection))
    }
}
