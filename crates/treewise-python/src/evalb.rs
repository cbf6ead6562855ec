//! Bracket scores, as `treewise evalb --json` gives them.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
use treewise_core::evalb::{Evaluation, Parameters, SentenceFile};
use treewise_core::format::ToInput;
use treewise_core::score::BracketRules;
use treewise_core::settings::{DEFAULT_SAMPLES, DEFAULT_SEED};
use treewise_core::{Error, Result};

use crate::job::{Context, Job};
use crate::options::{Options, figures};
use crate::tree_input::{Given, TextFile, TreeSource};

/// Text stays as it was given, since EVALB scores broken trees too. Line n is tree n − 1.
fn file_of(source: &TreeSource, name: &str, context: &Context) -> Result<SentenceFile> {
    let line = |(_, given): &(String, Given)| match given {
        Given::Text(text) if text.trim().is_empty() => "(())\n".to_owned(),
        Given::Text(text) => text.replace(['\n', '\r'], " ") + "\n",
        Given::Tree(tree) => format!("{tree}\n"),
    };
    let file = match source {
        TreeSource::Paths(paths) if paths.len() == 1 => SentenceFile::read(paths[0].to_input())?,
        TreeSource::Paths(_) => return Err(Error::Data(format!("{name} must be one file, or trees"))),
        TreeSource::Trees(trees) => {
            SentenceFile::from_text(name, trees.iter().map(line).collect::<String>()).by_item()
        }
    };
    context.warn(file.notes());
    Ok(file)
}

fn evaluate(
    parameters: &Parameters,
    gold: &SentenceFile,
    (test, name): (&TreeSource, &str),
    context: &Context,
) -> Result<Evaluation> {
    let evaluation = Evaluation::new(parameters, gold, &file_of(test, name, context)?);
    if evaluation.gold_sentences != evaluation.test_sentences {
        let Evaluation { gold_sentences: gold, test_sentences: test, .. } = evaluation;
        return Err(Error::Data(format!("there are {gold} gold trees and {test} parses in {name}")));
    }
    context.warn(evaluation.faults.iter());
    evaluation.stopped.clone().map_or(Ok(()), Err)?;
    context.warn(evaluation.warnings());
    Ok(evaluation)
}

#[pyfunction]
pub(crate) fn evalb<'py>(
    gold: TreeSource,
    test: TreeSource,
    against: Option<TreeSource>,
    file: Option<TextFile>,
    settings: &Bound<'py, PyDict>,
    job: Job<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut parameters = Parameters::default();
    let (cutoff, max_errors, samples, seed) = Options::read(settings, |options| {
        if options.take("collins")? == Some(true) {
            parameters.rules = BracketRules::collins();
        }
        parameters.rules.gold_punctuation = options.take("gold_punctuation")?.unwrap_or_default();
        parameters.rules.nontrivial_spans = options.take("nontrivial_spans")?.unwrap_or_default();
        let samples = options.take("samples")?.unwrap_or(DEFAULT_SAMPLES);
        let seed = options.take("seed")?.unwrap_or(DEFAULT_SEED);
        Ok((options.take("cutoff")?, options.take("max_errors")?, samples, seed))
    })?;
    let result = job.run("", move |context| {
        if let Some(path) = file {
            context.warn(parameters.apply_file(path)?);
        }
        parameters.cutoff = cutoff.unwrap_or(parameters.cutoff);
        parameters.max_errors = max_errors.unwrap_or(parameters.max_errors);
        let gold = file_of(&gold, "gold", context)?;
        let tested = evaluate(&parameters, &gold, (&test, "test"), context)?;
        let mut result = json!(tested.all);
        result["cutoff"] = json!(tested.cutoff);
        result["short"] = json!(tested.short);
        result["by_label"] = json!(tested.by_label());
        result["by_sentence"] = json!(tested.sentences);
        result["report"] = json!(tested.to_string());
        if let Some(rival) = against {
            let rival = evaluate(&parameters, &gold, (&rival, "against"), context)?;
            result["against"] = json!(tested.against(&rival, samples, seed)?);
        }
        Ok(result)
    })?;
    figures(job.py(), &result)
}
