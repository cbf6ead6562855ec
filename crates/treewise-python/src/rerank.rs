//! Choosing among the k best parses.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::format::ScoredTree;
use treewise_core::settings::{DEFAULT_SEED, Declared};
use treewise_parse::incremental::TrainingTrees;
use treewise_parse::rerank::{self, CrossValidation, Settings};

use crate::job::Job;
use crate::options::{Options, figures};
use crate::parser::{Parser, Texts, beam_of};
use crate::sentences::{Parses, parses_of};
use crate::tree_input::{Given, TreeSource};

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Reranker(Arc<rerank::Reranker>);

fn settings_of(options: &Options<'_>) -> PyResult<Settings> {
    let mut settings = options.over(Settings::default())?;
    // One keyword gives the passes of either learner.
    if settings.learner == rerank::Learner::Recursive {
        let passes = settings.recursive.settings().into_iter().find(|setting| setting.name == "max_epochs");
        passes.map_or(Ok(()), |passes| options.apply("epochs", passes))?;
    }
    settings.perceptron = options.over(settings.perceptron)?;
    settings.recursive = options.over(settings.recursive)?;
    settings.recursive.max_epochs =
        settings.recursive.max_epochs.or(Settings::default().recursive.max_epochs);
    let seed = options.take("seed")?.unwrap_or(DEFAULT_SEED);
    (settings.perceptron.seed, settings.recursive.seed) = (seed, seed);
    Ok(settings)
}

#[pymethods]
impl Reranker {
    /// The model, and its figures on the training lists. `folds` has the settings that make those.
    #[staticmethod]
    fn fit<'py>(
        trees: TreeSource,
        settings: &Bound<'py, PyDict>,
        folds: &Bound<'py, PyDict>,
        skip_bad: bool,
        job: Job<'py>,
    ) -> PyResult<(Self, Bound<'py, PyAny>)> {
        let settings = Options::read(settings, settings_of)?;
        let validation = Options::read(folds, |options| {
            let mut validation = options.over(CrossValidation::default())?;
            validation.parser = options.over(validation.parser)?;
            validation.beam = beam_of(job.py(), options, validation.beam)?;
            Ok(validation)
        })?;
        let (model, training) = job.run("training", move |context| {
            settings.check()?;
            let gold = trees.converted(skip_bad, context, TrainingTrees::new)?;
            settings.fit(&validation.lists(&gold, &context.progress)?, gold.trees(), &context.progress)
        })?;
        Ok((Self(model.into()), figures(job.py(), &training)?))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::quiet(py).run("", move |_| Ok(Self(rerank::Reranker::load(&path)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
    }

    fn rerank(&self, py: Python<'_>, parses: Vec<(Bound<'_, PyAny>, f64)>) -> PyResult<Parses> {
        let given = |(rank, (tree, score)): (usize, &(Bound<'_, PyAny>, f64))| {
            let source = format!("parses[{rank}]");
            Ok((Given::required(tree, &source)?, source, *score))
        };
        let (model, parses) =
            (self.0.clone(), parses.iter().enumerate().map(given).collect::<PyResult<Vec<_>>>()?);
        Job::quiet(py).run("", move |_| {
            let list =
                parses.iter().map(|(given, source, score)| Ok(ScoredTree::new(given.tree(source)?, *score)));
            model.rerank(list.collect::<treewise_core::Result<_>>()?).map(parses_of)
        })
    }

    fn parse(
        &self,
        parser: &Parser,
        sentences: Texts,
        settings: &Bound<'_, PyDict>,
        job: Job<'_>,
    ) -> PyResult<Vec<Parses>> {
        parser.parse_each(sentences, settings, Some(self.0.clone()), &job)
    }
}
