//! `treewise attach compare`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use treewise_parse::attach::{Comparison, Experiment, Size, Splits};

use super::options::{Data, Learning};
use super::tables::write_comparison;
use crate::failure::{Outcome, note};
use crate::output_flags::{Json, Report};
use crate::progress::watch;
use crate::settings::{Flags, with_default};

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
    #[arg(long, value_delimiter = ',', value_name = "N,...", help = sizes_help())]
    sizes: Vec<Size>,
    #[command(flatten)]
    experiment: Flags<Experiment>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    learning: Learning,
}

fn sizes_help() -> String {
    let sizes = Size::OF_PAPER.map(|size| size.to_string());
    let default = format!("{} as far as they fit, and all; with --splits, {}", sizes.join(","), sizes[0]);
    with_default("Numbers of training sentences, or \"all\"", default)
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
        let mut experiment = self.experiment.settings()?;
        experiment.settings = self.learning.settings(&experiment.learners, &self.data.reading.files)?;
        experiment.seed = self.learning.seed;
        let mut train = self.data.training_corpus()?;
        let tenth = train.sentence_count().div_ceil(10);
        let test = self.data.read_or_hold_out("test", &self.test, &mut train, tenth)?;
        let dev = self.data.read_or_hold_out("dev", &self.data.dev, &mut train, tenth)?;
        let (data, splits) = (Splits { train, dev, test }, experiment.splits);
        experiment.sizes = match &self.sizes[..] {
            [] => Size::defaults(data.train.sentence_count(), splits),
            sizes => sizes.into(),
        };
        let figures = Figures {
            train_sentences: data.train.sentence_count(),
            dev_sentences: data.dev.sentence_count(),
            test_sentences: data.test.sentence_count(),
            comparison: watch("comparing", |progress| experiment.run(&data, progress))?,
        };
        let unclassed =
            figures.comparison.runs.first().and_then(|run| run.evaluation.class_shares.get("Other"));
        if !experiment.settings.pooled && unclassed > Some(&50.0) {
            note("most words fall in the class Other; give classes for these tags with --classes");
        }
        let printed = self.json.print(&figures, |out| {
            let Figures { train_sentences: train, dev_sentences: dev, test_sentences: test, comparison } =
                &figures;
            writeln!(out, "Sentences: {train} train, {dev} dev, {test} test")?;
            write_comparison(comparison, splits, out)
        });
        self.report.write_after(printed, || treewise_report::attachment(&figures.comparison))
    }
}
