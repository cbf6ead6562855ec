//! `treewise kde compare`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use treewise_core::tree::Label;
use treewise_grammar::{Cleaning, Terminals};
use treewise_kde::{Comparison, Estimator, Experiment, Filter, Generator, System};

use super::flags::{EstimationFlags, TreeFlags, describe};
use crate::failure::{Failure, Outcome, note, refuse_if};
use crate::grammar::read_grammar;
use crate::input::Reading;
use crate::output_flags::{Json, Report};
use crate::progress::watch;
use crate::table::{Table, figure, p_value};
use crate::values::{count_in, named};

const TEST_WORDS: usize = 40;

/// Compare a plain grammar with kernel dependency estimation, on generated trees or on a treebank
///
/// Without --train, it repeats the experiment of the paper on generated trees.
/// On a treebank, the models see the words and the gold tags, and the grammar has parent annotation and
/// horizontal markovisation 2, unless flags say otherwise.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  treewise kde compare\n  treewise kde compare --train train/ --dev dev/ --test test/"
)]
pub(crate) struct Compare {
    /// Trees to learn from [default: generate the paper's data]
    #[arg(long, num_args = 1.., value_name = "PATH", conflicts_with_all = ["filter", "grammar", "rename", "count"])]
    train: Vec<PathBuf>,
    /// Trees to choose settings on [default: cross-validation]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    dev: Vec<PathBuf>,
    /// Trees to measure on [default: every tenth training tree]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    test: Vec<PathBuf>,
    /// The longest sentence to measure on [default: 40], or to generate [default: 100]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = count_in(1..=1_000_000_000))]
    max_words: Option<usize>,
    /// The models to compare
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", default_value = "scfg,kde,anchored")]
    #[arg(value_parser = named::<System>(&["scfg", "kde", "anchored"]))]
    models: Vec<System>,
    /// Keep one generated tree for each sentence (natural), or for each set of rule counts (unique) [default: both]
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", value_parser = named::<Filter>(&["natural", "unique"]))]
    filter: Vec<Filter>,
    /// Generate from this grammar, not the paper's
    #[arg(long, value_name = "FILE")]
    grammar: Option<PathBuf>,
    /// Rename labels of the generated trees, which hides a difference from the grammar, as in v=x,w=x
    #[arg(long, value_delimiter = ',', value_name = "OLD=NEW,...", value_parser = parse_renaming)]
    rename: Vec<(Label, Label)>,
    /// How many trees to generate [default: 2000]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = count_in(1..=1_000_000))]
    count: Option<usize>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    estimation: EstimationFlags,
    #[command(flatten)]
    trees: TreeFlags,
}

fn parse_renaming(text: &str) -> Result<(Label, Label), &'static str> {
    let names = text.split_once('=').filter(|(old, new)| !old.is_empty() && !new.is_empty());
    names.map(|(old, new)| (Label::new(old), Label::new(new))).ok_or("expected OLD=NEW")
}

impl Compare {
    pub(super) fn run(self) -> Outcome {
        if self.estimation.estimator == Some(Estimator::Anchored) {
            return Err(Failure::Usage(
                "--estimator is for the row kde; anchored has a row of its own".into(),
            ));
        }
        let mut experiment =
            if self.train.is_empty() { Experiment::of_paper() } else { Experiment::default() };
        if !self.train.is_empty() {
            experiment.settings.induction.terminals = Terminals::Tags;
        }
        experiment.systems.clone_from(&self.models);
        experiment.details = self.report.is_wanted();
        self.estimation.apply(&mut experiment.settings.estimation);
        experiment.settings.estimation.encoding = self.reading.files.encoding;
        self.trees.apply(&mut experiment.settings)?;
        let is_cleaned = experiment.settings.induction.cleaning != Cleaning::None;
        refuse_if(
            self.train.is_empty() && is_cleaned,
            "generated trees are not cleaned; --cleaning needs --train",
        )?;
        experiment.settings.check()?;
        let comparison = if self.train.is_empty() {
            self.on_generated(&experiment)?
        } else {
            self.on_treebank(&experiment)?
        };
        comparison
            .runs
            .iter()
            .find_map(|run| run.selection.approximation.as_ref())
            .into_iter()
            .for_each(note);
        let printed = self.json.print(&comparison, |out| write_tables(&comparison, out));
        self.report.write_after(printed, || treewise_report::kde(&comparison))
    }

    fn on_generated(&self, experiment: &Experiment) -> Outcome<Comparison> {
        let mut generator = match &self.grammar {
            Some(path) => Generator::new(read_grammar(self.reading.files.input(path))?),
            None => Generator::of_paper()?,
        };
        generator.renamed.splice(..0, self.rename.iter().copied());
        generator.count = self.count.unwrap_or(generator.count);
        generator.max_words = self.max_words.unwrap_or(generator.max_words);
        let filters =
            if self.filter.is_empty() { &[Filter::Natural, Filter::Unique][..] } else { &self.filter };
        Ok(watch("comparing", |progress| experiment.run_generated(&generator, filters, progress))?)
    }

    fn on_treebank(&self, experiment: &Experiment) -> Outcome<Comparison> {
        let read = |paths: &[PathBuf]| {
            (!paths.is_empty())
                .then(|| self.reading.prepared_trees(paths, &experiment.settings.induction))
                .transpose()
        };
        let (mut train, dev) = (read(&self.train)?.unwrap_or_default(), read(&self.dev)?);
        refuse_if(self.test.is_empty() && train.len() < 10, "fewer than 10 training trees need a --test")?;
        let mut test = read(&self.test)?.unwrap_or_else(|| {
            note("there is no --test, so every tenth training tree is held out for it");
            let mut numbers = 1..;
            train
                .extract_if(.., |_| numbers.next().is_some_and(|number: usize| number.is_multiple_of(10)))
                .collect()
        });
        let (all, most) = (test.len(), self.max_words.unwrap_or(TEST_WORDS));
        test.retain(|tree| tree.leaves().count() <= most);
        note(format_args!(
            "measuring on the {} of {all} test sentences that have up to {most} words",
            test.len()
        ));
        Ok(watch("comparing", |progress| experiment.run(&train, dev.as_deref(), &test, progress))?)
    }
}

fn write_tables(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let title = |filter: Option<Filter>| filter.map_or_else(|| "test set".into(), |filter| name(&filter));
    for runs in comparison.runs.chunk_by(|first, second| first.filter == second.filter) {
        let mut table = Table::default();
        let header = ["F1", "Exact", "F1 <35", "Exact <35", "Unparsed", "Training (s)", "Settings"];
        table.row(format!("{}, {} sentences", title(runs[0].filter), runs[0].sentences), header);
        for run in runs {
            let rates = [Some(run.f1), Some(run.exact), run.f1_short, run.exact_short].map(figure);
            let others =
                [run.unparsed.to_string(), figure(run.train_seconds), describe(&run.selection.chosen)];
            table.row(name(&run.model), rates.into_iter().chain(others));
        }
        writeln!(out, "{table}")?;
    }
    if comparison.contrasts.is_empty() {
        return Ok(());
    }
    let mut table = Table::default();
    table.row("By a paired bootstrap", ["F1", "95% interval", "p"]);
    for own in &comparison.contrasts {
        let [low, high] = own.test.interval;
        table.row(
            format!("{}: {} over {}", title(own.filter), name(&own.model), name(&own.baseline)),
            [
                format!("{:+.1}", own.test.difference),
                format!("{low:+.1} to {high:+.1}"),
                p_value(Some(own.test.p_value)),
            ],
        );
    }
    write!(out, "{table}")
}

/// As in JSON and in flags.
fn name(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().into()
}
