//! `treewise svm-classify`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use treewise_core::format::{Format, Written};
use treewise_core::score::Classification;
use treewise_learn::svm_light::{Model, label_of};

use crate::failure::{Outcome, note, refuse_if};
use crate::input::FixedFormat;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::progress::watch;

/// Score examples with the flags and files of SVM-Light-TK's svm_classify
#[derive(Args)]
#[command(after_help = "Example:\n  treewise svm-classify test.dat model scores")]
pub(crate) struct Classify {
    /// The examples to score
    data: PathBuf,
    /// A model from svm-learn, or from SVM-Light-TK 1.2 or 1.5
    model: PathBuf,
    /// Where to write a score for each example
    #[arg(default_value = "svm_predictions")]
    output: Destination,
    /// At 0, nothing is printed
    #[arg(short, default_value_t = 2, value_name = "N")]
    verbosity: u8,
    /// The format of the scores; only 1 is supported
    #[arg(short = 'f', default_value_t = 1, value_name = "N")]
    score_format: u8,
    #[command(flatten)]
    files: FixedFormat,
    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Figures<'a> {
    /// If every label is 1 or −1.
    #[serde(flatten)]
    measures: Option<Classification>,
    predictions: &'a [f64],
}

impl Classify {
    pub(crate) fn run(self) -> Outcome {
        self.files.check(Format::SvmLight)?;
        self.output.check_ending(Written::NUMBERS)?;
        refuse_if(self.score_format != 1, &format!("the flag -f {} is not supported", self.score_format))?;
        self.json.check_apart_from(&self.output)?;
        let model = Model::load(&self.model)?;
        let examples = super::read(self.files.input(&self.data), &model.options, false)?;
        let scores = watch("classifying", |progress| model.scores(&examples, progress))?;
        self.output.write_lines(scores.iter().map(|score| format!("{score:?}")))?;

        let labels = examples.iter().map(label_of).collect::<treewise_core::Result<Vec<f64>>>()?;
        let signs = labels.iter().filter(|label| label.abs() == 1.0).count();
        let unlabelled = Vec::from_iter(examples.iter().zip(&labels).filter(|(_, label)| **label == 0.0));
        if (1..labels.len()).contains(&signs)
            && signs + unlabelled.len() == labels.len()
            && self.verbosity > 0
        {
            note(format_args!("{}: the label is 0, so nothing is measured", unlabelled[0].0.place));
        }
        let class = |value: &f64| if *value > 0.0 { "1" } else { "-1" };
        let measure = || Classification::new(labels.iter().map(class).zip(scores.iter().map(class)));
        let figures = Figures { measures: (signs == labels.len()).then(measure), predictions: &scores };
        self.json.print(&figures, |out| match &figures.measures {
            Some(measures) if self.verbosity > 0 => describe(measures, &scores, out),
            _ => Ok(()),
        })
    }
}

/// In the form that scripts look for.
fn describe(measures: &Classification, scores: &[f64], out: &mut dyn Write) -> io::Result<()> {
    let total = scores.len();
    let correct = (measures.accuracy * total as f64 / 100.0).round() as usize;
    let predicted = scores.iter().filter(|&&score| score > 0.0).count();
    // With nothing to count, that program divides 0 by 0.
    let rate = |value: f64, is_defined: bool| if is_defined { format!("{value:.2}") } else { "-nan".into() };
    let [precision, recall, f1] = match measures.by_class.get("1") {
        Some(class) => [
            rate(class.precision, predicted > 0),
            rate(class.recall, class.examples > 0),
            rate(class.f1, class.f1 > 0.0),
        ],
        None => [(); 3].map(|()| rate(0.0, false)),
    };
    let counts = format!("{correct} correct, {} incorrect, {total} total", total - correct);
    writeln!(out, "Accuracy on test set: {:.2}% ({counts})", measures.accuracy)?;
    writeln!(out, "Precision/recall on test set: {precision}%/{recall}%")?;
    writeln!(out, "F1-measure on test set: {f1}%")
}
