//! `treewise attach compare`

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::Serialize;
use treewise_parse::attach::{Comparison, Experiment, Learner, PathSource, Run, Size, Splits};

use super::options::{Data, Learning, learner_names, tenth_of};
use super::tables::write_comparison;
use crate::failure::{Outcome, caution, note};
use crate::output_flags::{Json, Report};
use crate::progress::watch;

/// Train several models at several sizes, and compare them on a test set
///
/// For each word, a model ranks the ways in which it can join the tree so far: its forest of candidates. Each
/// candidate hangs the word on the tree by a connection path, a chain of new nodes seen in training.
#[derive(Args)]
#[command(after_help = "Example:\n  treewise attach compare --train train/ --test test/ --sizes 100,500,all")]
pub(crate) struct Compare {
    #[command(flatten)]
    data: Data,
    /// Trees to measure on [default: a tenth of the training trees]
    #[arg(long, num_args = 1.., value_name = "PATH", requires = "train")]
    test: Vec<PathBuf>,
    /// Numbers of training sentences, or "all" [default: 100,500,2000,10000,40000 as far as they
    /// fit, and all; with --splits, 100]
    #[arg(long, value_delimiter = ',', value_name = "N,...")]
    sizes: Vec<Size>,
    /// The models to compare
    #[arg(long, value_delimiter = ',', value_name = "NAME,...", value_parser = learner_names())]
    #[arg(default_value = "frequency,perceptron,recursive,contextual")]
    models: Vec<Learner>,
    /// How many random training sets to draw of each size
    #[arg(long, default_value_t = 1, value_name = "N")]
    splits: usize,
    /// Take the connection paths from all training trees, or from each run's own
    #[arg(long, value_name = "KIND", value_enum, default_value_t = PathsFrom::All)]
    paths_from: PathsFrom,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    learning: Learning,
}

#[derive(Clone, Copy, ValueEnum)]
enum PathsFrom {
    All,
    Subset,
}

#[derive(Serialize)]
struct Figures {
    train_sentences: usize,
    dev_sentences: usize,
    test_sentences: usize,
    #[serde(flatten)]
    comparison: Comparison,
}

impl Compare {
    pub(super) fn run(self) -> Outcome {
        let mut experiment = Experiment::default();
        experiment.settings = self.learning.settings(&self.models, &self.data.reading.files)?;
        let data = self.splits_of_data()?;
        experiment.learners.clone_from(&self.models);
        experiment.sizes = self.sizes_for(data.train.sentence_count());
        experiment.splits = self.splits;
        experiment.seed = self.learning.seed;
        experiment.paths_from = match self.paths_from {
            PathsFrom::All => PathSource::All,
            PathsFrom::Subset => PathSource::Subset,
        };
        let figures = Figures {
            train_sentences: data.train.sentence_count(),
            dev_sentences: data.dev.sentence_count(),
            test_sentences: data.test.sentence_count(),
            comparison: watch("comparing", |progress| experiment.run(&data, progress))?,
        };
        let overlaps = |run: &&Run| run.sentences * self.splits > figures.train_sentences;
        if let Some(run) = figures.comparison.runs.iter().find(overlaps) {
            caution(format_args!(
                "from {} sentences on, the splits overlap, so the t-test over them makes p too small",
                run.sentences
            ));
        }
        let share_of_other = |run: &Run| run.evaluation.class_shares.get("Other").copied();
        if !self.learning.pooled && figures.comparison.runs.first().and_then(share_of_other) > Some(50.0) {
            note("most words fall in the class Other; give classes for these tags with --classes");
        }
        let printed = self.json.print(&figures, |out| {
            let Figures { train_sentences: train, dev_sentences: dev, test_sentences: test, comparison } =
                &figures;
            writeln!(out, "Sentences: {train} train, {dev} dev, {test} test")?;
            write_comparison(comparison, self.splits, out)
        });
        self.report.write_after(printed, || treewise_report::attachment(&figures.comparison))
    }

    fn splits_of_data(&self) -> Outcome<Splits> {
        let mut train = self.data.training_corpus()?;
        let tenth = tenth_of(&train);
        let test = self.data.read_or_hold_out("test", &self.test, &mut train, tenth)?;
        let dev = self.data.read_or_hold_out("dev", &self.data.dev, &mut train, tenth)?;
        Ok(Splits { train, dev, test })
    }

    fn sizes_for(&self, available: usize) -> Vec<Size> {
        if self.sizes.is_empty() { Size::usual(available, self.splits) } else { self.sizes.clone() }
    }
}
