//! `treewise predict`

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;
use treewise_core::example::Example;
use treewise_core::format::Written;
use treewise_core::score::{Relevance, Unanswered};
use treewise_core::{Error, Fault};
use treewise_encoder::Opening;
use treewise_learn::learn::{Difference, Measures, Predictor, Task};

use super::measures::{write_differences, write_measures};
use super::run_files::Run;
use crate::encoder::OpeningFlags;
use crate::failure::{Outcome, caution, note, refuse_if};
use crate::input::Reading;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::values::choice;

/// Apply a model: print its measures if the examples have labels, or else its predictions
#[derive(Args)]
#[command(after_help = "Example:
  treewise predict my.model test.tsv -o predictions.tsv")]
pub(crate) struct Predict {
    /// A model from `train`
    model: PathBuf,
    /// Examples with the views that it was trained on; if those were sentences, also text with one on each line
    #[arg(required = true, value_name = "DATA")]
    data: Vec<PathBuf>,
    /// For a model of one view: the column to take for it, if that has another name here
    #[arg(long, value_name = "NAME")]
    view: Option<String>,
    /// Write the predictions to this file as TSV or CSV, or to - in place of the measures
    #[arg(short, long, value_name = "FILE")]
    output: Option<Destination>,
    /// Add each class's probability to the predictions
    #[arg(long)]
    probabilities: bool,
    /// Write the rankings to this file, for trec_eval
    #[arg(long, value_name = "FILE")]
    trec_run: Option<Destination>,
    /// The least label of a right answer, as trec_eval's -l [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    relevance_level: Option<i32>,
    /// How a query without a right answer counts in P@1, MRR, MAP and nDCG
    #[arg(long, value_name = "KIND", value_parser = choice::<Unanswered>(true), default_value_t)]
    unanswered: Unanswered,
    /// Test whether this other model does differently on the same examples
    #[arg(long, value_name = "MODEL")]
    against: Option<PathBuf>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    opening: OpeningFlags,
}

#[derive(Serialize)]
struct Figures<'a> {
    task: Task,
    examples: usize,
    #[serde(flatten)]
    measures: Option<Measures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Vec<Difference>>,
    #[serde(flatten)]
    run: &'a Run<'a>,
}

impl Predict {
    pub(crate) fn run(self) -> Outcome {
        self.output.iter().try_for_each(|output| output.check_ending(Written::TABLE))?;
        self.trec_run.iter().try_for_each(|output| output.check_ending(Written::TREC_RUN))?;
        let outputs = || self.output.iter().chain(&self.trec_run);
        outputs().try_for_each(|output| self.json.check_apart_from(output))?;
        let model = load_model(&self.model, &self.opening.opening())?;
        let rival = self.against.as_deref().map(|path| load_model(path, &Opening::default())).transpose()?;
        refuse_if(
            self.trec_run.is_some() && model.task() != Task::Rank,
            "--trec-run needs a model that ranks",
        )?;
        let examples = self.examples_for(&model)?;
        let predictions = watch("predicting", |progress| model.predict(&examples, progress))?;
        predictions.warnings().iter().for_each(caution);
        let probabilities = self.probabilities.then(|| model.probabilities(&predictions)).transpose()?;
        // Labels that only hold a place do not stand in the way of the predictions.
        let unlabelled = predictions
            .unlabelled()
            .map(|example| example.fault("this example has no label, so nothing is measured"))
            .or_else(|| outputs().next().and(predictions.foreign_labels()))
            .filter(|_| self.against.is_none());
        unlabelled.iter().for_each(note);
        let measures = unlabelled.is_none().then(|| predictions.measure(self.relevance())).transpose()?;
        measures.iter().filter_map(Measures::warning).for_each(caution);
        let against = match (&rival, &measures) {
            (Some(rival), Some(measures)) => Some(measures.against(&self.measures_of(rival, &examples)?)?),
            _ => None,
        };

        let run = Run::new(&model, &examples, &predictions, probabilities);
        self.trec_run.iter().try_for_each(|_| run.check_for_trec())?;
        // Both are tried, since the reader of one may close its pipe.
        let rankings = self.trec_run.iter().try_for_each(|output| output.write(|out| run.write_trec(out)));
        if let Some(output) = &self.output {
            output.write(|out| run.write_table(output.separator(), out))?;
        }
        rankings?;
        if outputs().any(Destination::is_standard) {
            return Ok(());
        }
        let figures = Figures { task: model.task(), examples: examples.len(), measures, against, run: &run };
        self.json.print(&figures, |out| match &figures.measures {
            Some(measures) => {
                write_measures(measures, out)?;
                figures.against.iter().try_for_each(|differences| write_differences(differences, out))
            }
            None if outputs().next().is_none() => run.write_table(b'\t', out),
            None => Ok(()),
        })
    }

    fn relevance(&self) -> Relevance {
        Relevance { level: self.relevance_level.map(f64::from), unanswered: self.unanswered }
    }

    fn examples_for(&self, model: &Predictor) -> Outcome<Vec<Example>> {
        let mut examples = self.reading.examples_for(&self.data, model, self.view.as_deref())?;
        self.reading.skip_incomplete(&mut examples, None, |view| model.uses(view));
        Ok(examples)
    }

    /// The rival `model` may name other columns, so it reads the data again.
    fn measures_of(&self, model: &Predictor, gold: &[Example]) -> Outcome<Measures> {
        let examples = self.examples_for(model)?;
        if let Some((ours, _)) = gold.iter().zip(&examples).find(|(ours, theirs)| ours.label != theirs.label)
        {
            let cause = "the two models read different labels here, so their measures do not compare";
            return Err(Error::from(Fault::at(ours.place.clone(), cause)).into());
        }
        let predictions = watch("predicting", |progress| model.predict(&examples, progress))?;
        Ok(predictions.measure(self.relevance())?)
    }
}

pub(super) fn load_model(path: &Path, opening: &Opening) -> Outcome<Predictor> {
    let explain = |error| {
        if path.is_file() && treewise_learn::svm_light::Model::load(path).is_ok() {
            let cause = "this is a model in SVM-Light-TK's format, which `svm-classify` applies";
            return Error::file(path, cause);
        }
        error
    };
    Ok(watch("loading", |progress| Predictor::load_with(path, opening, progress)).map_err(explain)?)
}
