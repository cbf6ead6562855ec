//! The models of `treewise kde train --strings`, under `KDEStringPredictor`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Map, Value};
use treewise_kde::StringSettings;

use crate::job::Job;
use crate::options::{Options, figures, keywords_of};

type Pairs = Vec<(String, String)>;

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct StringModel(Arc<treewise_kde::StringModel>);

pub(crate) fn string_keywords(settings: &StringSettings) -> Map<String, Value> {
    keywords_of(settings.clone()).into_iter().chain(keywords_of(settings.estimation.clone())).collect()
}

#[pymethods]
impl StringModel {
    /// The model, and how its penalty was chosen.
    #[staticmethod]
    fn fit<'py>(
        train: Pairs,
        dev: Option<Pairs>,
        settings: &Bound<'py, PyDict>,
        job: Job<'py>,
    ) -> PyResult<(Self, Bound<'py, PyAny>)> {
        let settings = Options::read(settings, |options| {
            let mut settings = options.over(StringSettings::default())?;
            settings.estimation = options.over(settings.estimation)?;
            Ok(settings)
        })?;
        let (model, selection) =
            job.run("training", move |context| settings.fit(&train, dev.as_deref(), &context.progress))?;
        Ok((Self(model.into()), figures(job.py(), &selection)?))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::quiet(py).run("", move |_| treewise_kde::StringModel::load(path).map(|model| Self(model.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
    }

    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        figures(py, &string_keywords(self.0.settings()))
    }

    fn predict(&self, inputs: Vec<String>, job: Job<'_>) -> PyResult<Vec<String>> {
        let model = self.0.clone();
        job.run("predicting", move |context| {
            context.progress.map(&inputs, |input| model.predict(input))?.into_iter().collect()
        })
    }
}
