//! `treewise attach train`

use std::io::{self, Write};
use std::time::Instant;

use clap::Args;
use clap::builder::ArgPredicate;
use serde::Serialize;
use treewise_parse::attach::{History, Inventory, Learner, PerClass};

use super::options::{Data, Learning};
use crate::failure::Outcome;
use crate::output_flags::{Json, ModelOutput};
use crate::progress::watch;
use crate::table::figure;
use crate::values::choice;

/// Train a model of attachment and save it
#[derive(Args)]
#[command(after_help = "Example:\n  treewise attach train --train train/ --model recursive -o attach.model")]
pub(crate) struct Train {
    #[command(flatten)]
    data: Data,
    /// The kind of model to train; with --encoder, contextual
    #[arg(long, value_name = "KIND", visible_alias = "learner", value_parser = choice::<Learner>(false), default_value_t)]
    #[arg(default_value_if("encoder", ArgPredicate::IsPresent, Learner::Contextual.name()))]
    model: Learner,
    #[command(flatten)]
    output: ModelOutput,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    learning: Learning,
}

#[derive(Serialize)]
struct Figures {
    model: Learner,
    sentences: usize,
    forests: usize,
    paths: usize,
    train_seconds: f64,
    kernels: PerClass<String>,
    #[serde(flatten)]
    history: History,
}

impl Train {
    pub(super) fn run(self) -> Outcome {
        let settings = self.learning.settings(&[self.model], &self.data.reading.files)?;
        let mut train = self.data.training_corpus()?;
        let tenth = train.sentence_count().div_ceil(10);
        let wants_dev = settings.needs_dev(self.model) || !self.data.dev.is_empty();
        let dev = wants_dev
            .then(|| self.data.read_or_hold_out("dev", &self.data.dev, &mut train, tenth))
            .transpose()?;

        let start = Instant::now();
        let inventory = Inventory::new(&train);
        let (model, history) = watch("training", |progress| {
            settings.fit(self.model, &inventory, &train, dev.as_ref(), progress)
        })?;
        let figures = Figures {
            model: self.model,
            sentences: train.sentence_count(),
            forests: train.attachment_count(),
            paths: inventory.paths().len(),
            train_seconds: start.elapsed().as_secs_f64(),
            kernels: model.kernels(),
            history,
        };
        model.save(self.output.path())?;
        self.json.print(&figures, |out| {
            let Figures { model, sentences, forests, paths, train_seconds, kernels, history } = &figures;
            writeln!(
                out,
                "Trained {model} on {sentences} sentences ({forests} forests, {paths} paths) in {train_seconds:.1} s"
            )?;
            if !history.dev_accuracy.is_empty() {
                let curve: Vec<_> = history.dev_accuracy.iter().copied().map(figure).collect();
                writeln!(out, "Dev accuracy (%) by epoch: {}", curve.join(" "))?;
            }
            if settings.learn_decays {
                write_kernels(kernels, out)?;
            }
            writeln!(out, "Saved {}", self.output.path().display())
        })
    }
}

pub(crate) fn write_kernels(kernels: &PerClass<String>, out: &mut dyn Write) -> io::Result<()> {
    kernels.iter().try_for_each(|(class, kernel)| writeln!(out, "Kernel for {class}: {kernel}"))
}
