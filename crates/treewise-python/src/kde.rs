//! The models of `treewise kde train`, under `KDEParser`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Map, Value};
use treewise_core::format::{Sentence, Treebank};
use treewise_core::{Error, Fault, Place, Result};
use treewise_kde::{Model, Settings};

use crate::job::Job;
use crate::options::{Options, figures, keywords_of};
use crate::sentences::{Parses, Sentences, sentence_of};
use crate::tree_input::TreeSource;

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct KdeModel(Arc<Model>);

fn settings_of(options: &Options<'_>) -> PyResult<Settings> {
    let mut settings = options.over(Settings::default())?;
    settings.induction = options.over(settings.induction)?;
    settings.estimation = options.over(settings.estimation)?;
    Ok(settings)
}

/// The parameters of `KDEParser` that give these settings.
pub(crate) fn kde_keywords(settings: &Settings) -> Map<String, Value> {
    let nested = [keywords_of(settings.induction.clone()), keywords_of(settings.estimation.clone())];
    keywords_of(settings.clone()).into_iter().chain(nested.into_iter().flatten()).collect()
}

/// Training reads only the trees, so sentences that differ from them would be ignored in silence.
fn check_words(sentences: &Sentences, treebank: &Treebank) -> Result<()> {
    if sentences.all.len() != treebank.trees.len() {
        let (sentences, trees) = (sentences.all.len(), treebank.trees.len());
        return Err(Error::Data(format!("there are {sentences} sentences and {trees} trees")));
    }
    let differs = |(sentence, tree): (&Sentence, _)| {
        sentence.words() != sentence_of(tree).words() && sentence.words() != Sentence::of_tree(tree).words()
    };
    let trees = treebank.trees.iter().map(|placed| &placed.tree);
    let Some(number) = sentences.all.iter().zip(trees).position(differs) else { return Ok(()) };
    let place = Place::new(sentences.source(number), 1);
    Err(Fault::at(place, "these words are not the leaves of their tree").into())
}

#[pymethods]
impl KdeModel {
    /// The model, and how its settings were chosen.
    #[staticmethod]
    fn fit<'py>(
        sentences: Option<Sentences>,
        train: TreeSource,
        dev: Option<TreeSource>,
        settings: &Bound<'py, PyDict>,
        job: Job<'py>,
    ) -> PyResult<(Self, Bound<'py, PyAny>)> {
        let settings = Options::read(settings, settings_of)?;
        let (model, selection) = job.run("training", move |context| {
            settings.check()?;
            if let Some(sentences) = &sentences {
                check_words(sentences, &train.read(None, false, context)?)?;
            }
            let read = |trees: TreeSource| trees.prepared(&settings.induction, false, context);
            settings.fit(&read(train)?, dev.map(read).transpose()?.as_deref(), &context.progress)
        })?;
        Ok((Self(model.into()), figures(job.py(), &selection)?))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::quiet(py).run("", move |_| Ok(Self(Model::load(path)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        figures(py, &kde_keywords(self.0.settings()))
    }

    fn parse(&self, sentences: Sentences, job: Job<'_>) -> PyResult<Vec<Parses>> {
        let model = self.0.clone();
        job.run("parsing", move |context| {
            sentences.parse_each(context, |sentence| {
                model.parse(sentence).map(|parse| vec![(parse.tree, parse.log_score)])
            })
        })
    }

    /// Bracket F1 in percent, as in choosing the settings.
    fn f1(&self, sentences: Option<Sentences>, gold: TreeSource, job: Job<'_>) -> PyResult<f64> {
        let model = self.0.clone();
        job.run("parsing", move |context| {
            if let Some(sentences) = &sentences {
                check_words(sentences, &gold.read(None, false, context)?)?;
            }
            model.f1(&gold.prepared(&model.settings().induction, false, context)?, &context.progress)
        })
    }
}
