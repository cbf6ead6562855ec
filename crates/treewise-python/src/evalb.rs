//! Bracket scores, as `treewise evalb --json` gives them.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;
use treewise_core::evalb::{Evaluation, Parameters, SentenceFile};
use treewise_core::format::ToInput;
use treewise_core::score::{BracketRules, LabelTotals, SentenceScore, paired_bootstrap};
use treewise_core::{Error, Fault, Result};

use crate::job::{Context, Job};
use crate::options::{Options, figures};
use crate::text_file::TextFile;
use crate::tree_input::{Given, TreeSource};

/// Text stays as it was given, since EVALB has its own way with broken trees. Line n is tree n − 1.
fn file_of(source: &TreeSource, name: &str, context: &Context) -> Result<SentenceFile> {
    let line = |(_, given): &(String, Given)| match given {
        Given::Text(text) if text.trim().is_empty() => "(())\n".to_owned(),
        Given::Text(text) => text.replace(['\n', '\r'], " ") + "\n",
        Given::Tree(tree) => format!("{tree}\n"),
    };
    let file = match source {
        TreeSource::Paths(paths) if paths.len() == 1 => SentenceFile::read(paths[0].to_input())?,
        TreeSource::Paths(_) => return Err(Error::Data(format!("{name} must be one file, or trees"))),
        TreeSource::Trees(trees) => SentenceFile::from_text(name, trees.iter().map(line).collect::<String>()),
    };
    context.warn(file.notes());
    Ok(file)
}

/// In the arguments that are `listed`, a place is an item and not a line.
fn by_item(mut fault: Fault, listed: &[&str]) -> Fault {
    if listed.contains(&&*fault.place.source) {
        fault.place.source = format!("{}[{}]", fault.place.source, fault.place.line.saturating_sub(1)).into();
        fault.place.line = 1;
    }
    if listed.contains(&"gold")
        && let Some((before, rest)) = fault.cause.split_once(", where gold:")
        && let Some((line, after)) = rest.split_once(' ')
        && let Ok(line @ 1..) = line.parse::<usize>()
    {
        fault.cause = format!("{before}, where gold[{}] {after}", line - 1);
    }
    fault
}

fn evaluate(
    parameters: &Parameters,
    gold: &SentenceFile,
    (test, name): (&TreeSource, &str),
    listed: &[&str],
    context: &Context,
) -> Result<Evaluation> {
    let evaluation = Evaluation::new(parameters, gold, &file_of(test, name, context)?);
    if evaluation.gold_sentences != evaluation.test_sentences {
        let Evaluation { gold_sentences: gold, test_sentences: test, .. } = evaluation;
        return Err(Error::Data(format!("there are {gold} gold trees and {test} parses in {name}")));
    }
    context.warn(evaluation.faults.iter().map(|fault| by_item(fault.clone(), listed)));
    evaluation.stopped.clone().map_or(Ok(()), |fault| Err(by_item(fault, listed)))?;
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
    let (mut parameters, mut samples, mut seed) = (Parameters::default(), 0, 0);
    let (cutoff, max_errors) = Options::read(settings, |options| {
        if options.take("collins")? == Some(true) {
            parameters.rules = BracketRules::collins();
        }
        options.set("samples", &mut samples)?;
        options.set("seed", &mut seed)?;
        Ok((options.take("cutoff")?, options.take("max_errors")?))
    })?;
    let result = job.run("", move |context| {
        if let Some(path) = file {
            context.warn(parameters.apply_file(path)?);
        }
        parameters.cutoff = cutoff.unwrap_or(parameters.cutoff);
        parameters.max_errors = max_errors.unwrap_or(parameters.max_errors);
        let sources = [("gold", Some(&gold)), ("test", Some(&test)), ("against", against.as_ref())];
        let lists = sources.into_iter().filter(|(_, source)| matches!(source, Some(TreeSource::Trees(_))));
        let listed: Vec<&str> = lists.map(|(name, _)| name).collect();
        let gold = file_of(&gold, "gold", context)?;
        let own = evaluate(&parameters, &gold, (&test, "test"), &listed, context)?;
        let mut result = json!(own.all);
        result["cutoff"] = json!(own.cutoff);
        result["short"] = json!(own.short);
        result["by_label"] = json!(LabelTotals::by_label(&own.sentences));
        result["by_sentence"] = json!(own.sentences);
        result["report"] = json!(own.to_string());
        if let Some(other) = against {
            let other = evaluate(&parameters, &gold, (&other, "against"), &listed, context)?;
            let counted = |run: &Evaluation| {
                Vec::from_iter(run.sentences.iter().map(SentenceScore::with_failure_counted))
            };
            result["against"] = json!(paired_bootstrap(&own.sentences, &other.sentences, samples, seed)?);
            result["against"]["with_failures"] =
                json!(paired_bootstrap(&counted(&own), &counted(&other), samples, seed)?);
            result["against"]["other"] = json!(other.all);
        }
        Ok(result)
    })?;
    figures(job.py(), &result)
}
