//! `treewise attach eval`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use treewise_parse::attach::{Evaluation, Learner, Model};

use crate::encoder::OpeningFlags;
use crate::failure::Outcome;
use crate::input::Reading;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::table::{Table, figure};

/// Measure a saved model on a treebank
#[derive(Args)]
#[command(after_help = "Example:\n  treewise attach eval attach.model test/")]
pub(crate) struct Eval {
    /// A model from `attach train`
    model: PathBuf,
    /// Files or folders of bracketed trees, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    opening: OpeningFlags,
}

#[derive(Serialize)]
struct Figures {
    model: Learner,
    test_sentences: usize,
    #[serde(flatten)]
    evaluation: Evaluation,
}

impl Eval {
    pub(super) fn run(self) -> Outcome {
        let model =
            self.opening.load(|opening, progress| Model::load_with(&self.model, opening, progress))?;
        let corpus = self.reading.corpus(&self.paths)?;
        let evaluation = watch("evaluating", |progress| model.evaluate(&corpus, progress))?;
        let figures = Figures { model: model.learner(), test_sentences: corpus.sentence_count(), evaluation };
        self.json.print(&figures, |out| describe(&figures, out))
    }
}

fn describe(Figures { model, test_sentences, evaluation }: &Figures, out: &mut dyn Write) -> io::Result<()> {
    let Evaluation { forests, mean_candidates, coverage, rank_counts, .. } = evaluation;
    writeln!(out, "{model} on {test_sentences} sentences")?;
    writeln!(out, "{forests} forests, {mean_candidates:.1} candidates a word, coverage {coverage:.2}%\n")?;

    let mut classes = Table::default();
    classes.row("Class", ["Size", "Accuracy (%)"]);
    for (class, &share) in evaluation.class_shares.iter() {
        classes.row(class, [figure(share), figure(evaluation.by_class.get(class).copied())]);
    }
    classes.row("Total", [figure(100.0), figure(evaluation.accuracy)]);

    let within = |rank: usize| {
        100.0 * rank_counts.iter().take(rank).sum::<usize>() as f64 / rank_counts.iter().sum::<usize>() as f64
    };
    let mut details = Table::default();
    details.row("Accuracy over all words (%)", [figure(evaluation.accuracy_all)]);
    details.row("Mean rank of the gold tree", [format!("{:.2}", evaluation.mean_rank)]);
    for rank in [2, 3, 5, 10] {
        details.row(format!("Gold tree among the best {rank} (%)"), [figure(within(rank))]);
    }
    details.row("Misranked pairs (%)", [format!("{:.2}", evaluation.misranked_pairs)]);
    details.row("Errors: wrong anchor", [evaluation.anchor_errors]);
    details.row("Errors: right anchor, wrong path", [evaluation.path_errors]);
    details.row("Ties among the errors", [evaluation.ties]);
    write!(out, "{classes}\n{details}")
}
