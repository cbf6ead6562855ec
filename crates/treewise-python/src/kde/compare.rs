//! `treewise kde compare`, under `treewise.kde.compare`.

use std::path::PathBuf;

use indexmap::IndexMap;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::tree::Label;
use treewise_grammar::{Cleaning, Terminals};
use treewise_kde::{Estimator, Experiment, Filter, Generator, Task};

use super::data::{Data, settings_over, take_grammar};
use crate::errors::exception;
use crate::job::Job;
use crate::options::{Options, figures};
use crate::pictures::with_report;

fn with_settings(
    options: &Options<'_>,
    defaults: Experiment,
    grammar: Option<treewise_grammar::Grammar>,
) -> PyResult<Experiment> {
    let mut experiment = options.over(defaults)?;
    experiment.settings = settings_over(options, experiment.settings, grammar)?;
    if experiment.settings.estimation.estimator == Estimator::Anchored {
        return Err(options.refuse("estimator", "is for the model kde; anchored is a model of its own"));
    }
    Ok(experiment)
}

#[pyfunction]
pub(crate) fn compare_generated<'py>(
    settings: &Bound<'py, PyDict>,
    page: Option<PathBuf>,
    job: Job<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let (mut experiment, generator, filters) = Options::read(settings, |options| {
        let mut generator = match (take_grammar(options)?, options.take("task")?) {
            (Some(_), Some(_)) => return Err(options.refuse("task", "names a grammar, so it takes no other")),
            (Some(grammar), None) => Generator::new(grammar),
            (None, task) => {
                Generator::of_task(task.unwrap_or(Task::Paper)).map_err(|error| exception(job.py(), error))?
            }
        };
        generator.renamed.splice(..0, options.take::<IndexMap<Label, Label>>("rename")?.unwrap_or_default());
        generator.count = options.take("count")?.unwrap_or(generator.count);
        generator.max_words = options.take("max_words")?.unwrap_or(generator.max_words);
        let experiment = with_settings(options, Experiment::of_paper(), generator.grammar_to_give())?;
        if experiment.settings.induction.cleaning != Cleaning::None {
            return Err(options.refuse("cleaning", "needs train, since generated trees are not cleaned"));
        }
        Ok((experiment, generator, options.take::<Vec<Filter>>("filters")?.unwrap_or_default()))
    })?;
    experiment.details = page.is_some();
    let comparison = job.run("comparing", move |context| {
        with_report(
            page,
            || experiment.run_generated(&generator, &filters, &context.progress),
            treewise_report::kde,
        )
    })?;
    figures(job.py(), &comparison)
}

#[pyfunction]
pub(crate) fn compare_on_data<'py>(
    sets: (Data, Option<Data>, Option<Data>),
    settings: &Bound<'py, PyDict>,
    page: Option<PathBuf>,
    skip_bad: bool,
    job: Job<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let (mut experiment, max_words) = Options::read(settings, |options| {
        let mut defaults = Experiment::default();
        (defaults.details, defaults.settings.induction.terminals) = (page.is_some(), Terminals::Tags);
        Ok((with_settings(options, defaults, take_grammar(options)?)?, options.take("max_words")?))
    })?;
    let comparison = job.run("comparing", move |context| {
        let mut train = sets.0.to_train_on(&mut experiment.settings, skip_bad, context)?;
        let read = |data: Option<Data>| {
            data.map(|data| data.to_measure_on(&experiment.settings, skip_bad, context)).transpose()
        };
        let (dev, (test, _)) = (read(sets.1)?, experiment.test_set(&mut train, read(sets.2)?, max_words)?);
        with_report(
            page,
            || experiment.run(&train, dev.as_deref(), &test, &context.progress),
            treewise_report::kde,
        )
    })?;
    figures(job.py(), &comparison)
}
