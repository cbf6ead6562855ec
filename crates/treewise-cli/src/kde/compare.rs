//! `treewise kde compare`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use treewise_core::score::PairedBootstrap;
use treewise_core::tree::Label;
use treewise_grammar::{Cleaning, Terminals};
use treewise_kde::{Comparison, Estimator, Experiment, Filter, Generator, Task};

use super::data::{other_trees, training_trees};
use super::flags::{StageFlags, default_grammar, describe};
use crate::failure::{Outcome, note, refuse_if};
use crate::grammar::read_grammar;
use crate::input::Reading;
use crate::output_flags::{Json, Report};
use crate::progress::watch;
use crate::settings::Flags;
use crate::table::{Table, figure, p_value};
use crate::values::{choice, count_in, if_given};

const ABOUT: &str =
    "Compare a plain grammar with kernel dependency estimation, on generated trees or on a treebank";

#[derive(Args)]
#[command(about = ABOUT, long_about = format!(
    "{ABOUT}\n\nWithout --train, it repeats the experiment of the paper on generated trees. On a treebank, the \
     models see the words and the gold tags, and the grammar has {}, unless flags say otherwise.",
    default_grammar()
))]
#[command(
    after_help = "Examples:\n  treewise kde compare\n  treewise kde compare --task crossing\n  treewise kde compare --train train/ --dev dev/ --test test/"
)]
pub(crate) struct Compare {
    /// Trees to learn from [default: generate the paper's data]
    #[arg(long, num_args = 1.., value_name = "PATH", conflicts_with_all = ["filter", "task", "rename", "count"])]
    train: Vec<PathBuf>,
    /// Trees to choose settings on [default: cross-validation]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    dev: Vec<PathBuf>,
    /// Trees to measure on [default: every tenth training tree]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    test: Vec<PathBuf>,
    #[arg(long, value_name = "N")]
    #[arg(help = format!(
        "The longest sentence to measure on [default: {}, or all of RNA], or to generate [default: {}]",
        Experiment::TEST_WORDS,
        Generator::DEFAULT_MAX_WORDS
    ))]
    #[arg(value_parser = count_in(1..=1_000_000_000))]
    max_words: Option<usize>,
    #[command(flatten)]
    experiment: Flags<Experiment>,
    /// Keep one generated tree for each sentence (natural), or for each set of rule counts (unique) [default: both, or natural for clauses]
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", value_parser = choice::<Filter>(false))]
    filter: Vec<Filter>,
    /// What to generate
    #[arg(long, value_name = "NAME", default_value = "paper", conflicts_with = "grammar", value_parser = choice::<Task>(true))]
    task: Task,
    /// Generate from this grammar or, with --train, learn over it
    #[arg(long, value_name = "FILE")]
    grammar: Option<PathBuf>,
    /// Rename labels of the generated trees, which hides a difference from the grammar, as in v=x,w=x
    #[arg(long, value_delimiter = ',', value_name = "OLD=NEW,...", value_parser = parse_renaming)]
    rename: Vec<(Label, Label)>,
    /// How many trees to generate
    #[arg(long, value_name = "N", default_value_t = Generator::DEFAULT_COUNT)]
    #[arg(value_parser = count_in(1..=1_000_000))]
    count: usize,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    stages: StageFlags,
}

fn parse_renaming(text: &str) -> Result<(Label, Label), &'static str> {
    let names = text.split_once('=').filter(|(old, new)| !old.is_empty() && !new.is_empty());
    names.map(|(old, new)| (Label::new(old), Label::new(new))).ok_or("expected OLD=NEW")
}

impl Compare {
    pub(super) fn run(self) -> Outcome {
        let is_anchored =
            self.stages.estimation.values::<String>("estimator") == [Estimator::Anchored.name()];
        refuse_if(is_anchored, "--estimator is for the row kde; anchored has a row of its own")?;
        let generates = self.train.is_empty();
        let defaults = if generates { Experiment::of_paper() } else { Experiment::default() };
        let mut experiment = self.experiment.over(defaults)?;
        if !generates {
            experiment.settings.induction.terminals = Terminals::Tags;
        }
        experiment.details = self.report.is_wanted();
        let grammar =
            self.grammar.as_ref().map(|path| read_grammar(self.reading.files.input(path))).transpose()?;
        let generator = generates
            .then(|| {
                grammar
                    .clone()
                    .map_or_else(|| Generator::of_task(self.task), |grammar| Ok(Generator::new(grammar)))
            })
            .transpose()?;
        let given = generator.as_ref().map_or(grammar, Generator::grammar_to_give);
        experiment.settings = self.stages.over(experiment.settings, given)?;
        experiment.settings.estimation.encoding = self.reading.files.encoding();
        let is_cleaned = experiment.settings.induction.cleaning != Cleaning::None;
        refuse_if(generates && is_cleaned, "generated trees are not cleaned; --cleaning needs --train")?;
        experiment.settings.check()?;
        let comparison = match generator {
            Some(generator) => self.on_generated(&experiment, generator)?,
            None => self.on_treebank(experiment)?,
        };
        comparison.runs.iter().filter_map(|run| run.selection.approximation.as_ref()).take(1).for_each(note);
        let printed = self.json.print(&comparison, |out| write_tables(&comparison, out));
        self.report.write_after(printed, || treewise_report::kde(&comparison))
    }

    fn on_generated(&self, experiment: &Experiment, mut generator: Generator) -> Outcome<Comparison> {
        generator.renamed.splice(..0, self.rename.iter().copied());
        generator.count = self.count;
        generator.max_words = self.max_words.unwrap_or(generator.max_words);
        Ok(watch("comparing", |progress| experiment.run_generated(&generator, &self.filter, progress))?)
    }

    fn on_treebank(&self, mut experiment: Experiment) -> Outcome<Comparison> {
        let mut train = training_trees(&self.reading, &self.train, &mut experiment.settings)?;
        let read = |paths: &[PathBuf]| other_trees(&self.reading, paths, &experiment.settings);
        let (dev, test) = (if_given(&self.dev, read)?, if_given(&self.test, read)?);
        let (test, notes) = experiment.test_set(&mut train, test, self.max_words)?;
        notes.iter().for_each(note);
        Ok(watch("comparing", |progress| experiment.run(&train, dev.as_deref(), &test, progress))?)
    }
}

fn write_tables(comparison: &Comparison, out: &mut dyn Write) -> io::Result<()> {
    let title = |filter: Option<Filter>| filter.map_or("test set", Filter::name);
    for runs in comparison.runs.chunk_by(|first, second| first.filter == second.filter) {
        let mut table = Table::default();
        let header = ["F1", "Exact", "F1 <35", "Exact <35", "Unparsed", "Training (s)", "Settings"];
        table.row(format!("{}, {} sentences", title(runs[0].filter), runs[0].sentences), header);
        for run in runs {
            let rates = [Some(run.f1), Some(run.exact), run.f1_short, run.exact_short].map(figure);
            let details =
                [run.unparsed.to_string(), figure(run.train_seconds), describe(&run.selection.chosen)];
            table.row(run.model, rates.into_iter().chain(details));
        }
        writeln!(out, "{table}")?;
    }
    if comparison.contrasts.is_empty() {
        return Ok(());
    }
    let mut table = Table::default();
    table.row("By a paired bootstrap", ["F1", "95% interval", "p"]);
    for contrast in &comparison.contrasts {
        let PairedBootstrap { difference, interval: [low, high], p_value: p, .. } = contrast.test;
        let name = format!("{}: {} over {}", title(contrast.filter), contrast.model, contrast.baseline);
        table.row(name, [format!("{difference:+.1}"), format!("{low:+.1} to {high:+.1}"), p_value(Some(p))]);
    }
    write!(out, "{table}")
}
