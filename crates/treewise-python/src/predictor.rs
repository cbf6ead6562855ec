//! The models of `treewise train`, under the estimators.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::example::{Example, Marking};
use treewise_core::format::{Columns, LabelFrom, Parsing};
use treewise_core::score::Relevance;
use treewise_core::{Error, Progress, Result};
use treewise_encoder::Direction;
use treewise_learn::kernel::KernelSettings;
use treewise_learn::learn::{self, ClassWeights, PredictorSettings, Recipe};
use treewise_parse::parse_examples;

use crate::encoder::{OwnFunction, Training as EncoderTraining, opening_of};
use crate::examples::Examples;
use crate::job::Job;
use crate::kernel::{Matrix, matrix};
use crate::options::{Options, figures};
use crate::pictures::Explanation;

/// Examples, with their labels, queries, base scores and weights where they have any.
#[derive(FromPyObject)]
pub(crate) struct Data<'py>(Bound<'py, Examples>, Texts, Texts, Numbers, Numbers);

type Texts = Option<Vec<String>>;
type Numbers = Option<Vec<f64>>;

/// The parts of [`Data`], which are joined outside the GIL.
struct Parts(Arc<Vec<Example>>, Texts, Texts, Numbers, Numbers);

impl Data<'_> {
    fn deferred(self) -> Parts {
        Parts(self.0.get().0.clone(), self.1, self.2, self.3, self.4)
    }
}

impl Parts {
    /// Parsed and marked, as `columns` says.
    fn examples(self, columns: &Columns, progress: &Progress) -> Result<Vec<Example>> {
        let Self(examples, labels, queries, scores, weights) = self;
        let complete = |(row, example): (usize, &Example)| {
            let mut example = example.clone();
            example.label = labels.as_ref().and_then(|labels| labels.get(row).cloned());
            example.query = queries.as_ref().and_then(|queries| queries.get(row).cloned());
            example.base_score = scores.as_ref().and_then(|scores| scores.get(row).copied());
            example.weight = weights.as_ref().and_then(|weights| weights.get(row).copied()).unwrap_or(1.0);
            columns.mark(&mut example).map(|()| example)
        };
        let mut examples = examples.iter().enumerate().map(complete).collect::<Result<Vec<_>, _>>()?;
        parse_examples(&mut examples, columns, progress).map(|()| examples)
    }

    /// Without those whose label is ignored.
    fn for_training(self, columns: &Columns, progress: &Progress) -> Result<Vec<Example>> {
        let mut examples = self.examples(columns, progress)?;
        examples.retain(|example| !example.label.as_deref().is_some_and(|label| columns.ignores(label)));
        Ok(examples)
    }
}

fn settings_of(options: &Options<'_>) -> PyResult<PredictorSettings> {
    let mut settings = options.over(PredictorSettings::default())?;
    settings.kernel = options.over(settings.kernel)?;
    match options.take::<f64>("alpha")? {
        Some(alpha) if alpha > 0.0 => settings.cost = alpha.recip(),
        Some(alpha) => return Err(options.refuse("alpha", &format!("must be above 0, not {alpha}"))),
        None => {}
    }
    let recipe = options.take("recipe")?.unwrap_or(Recipe::Tuned);
    settings.recursive = options.over(settings.cell.defaults(recipe))?;
    (settings.columns.label_from, settings.columns.ignore_label) =
        (options.take("label_from")?, options.take("ignore_label")?);
    if settings.columns.label_from == Some(LabelFrom::Folder) {
        return Err(options
            .refuse("label_from", "must be 'root' or 'nodes'; read_examples takes labels from folders"));
    }
    settings.columns.parsing =
        Some(Parsing { views: Vec::new(), accurate: options.take("accurate")? == Some(true) });
    settings.memory = options.take::<f64>("memory_mb")?.map_or(settings.memory, |size| (size * 1e6) as usize);
    if let Some(weights) = options.take::<BTreeMap<String, f64>>("class_weight")? {
        settings.class_weights = ClassWeights::Given(weights.into_iter().collect());
    }
    if options.take("balanced")? == Some(true) {
        settings.class_weights = ClassWeights::Balanced;
    }
    let mut marking = Marking::new(options.take("mark")?.unwrap_or_default());
    marking.levels = options.take("mark_levels")?.unwrap_or(marking.levels);
    let stop_words = options.take::<Vec<String>>("stop_words")?.unwrap_or_default();
    marking.stop_words = stop_words.iter().map(|word| word.to_lowercase()).collect();
    settings.columns.marking = (!marking.views.is_empty()).then_some(marking);
    settings.columns.base_score = options.take("base_score")?;
    settings.columns.query = options.take("query")?;
    Ok(settings)
}

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Predictor(Arc<learn::Predictor>, OwnFunction);

#[pymethods]
impl Predictor {
    /// The model, and the network's loss on the dev examples. A perceptron goes on from `earlier`.
    #[staticmethod]
    fn fit(
        train: Data<'_>,
        dev: Option<Data<'_>>,
        earlier: Option<&Self>,
        settings: &Bound<'_, PyDict>,
        job: Job<'_>,
    ) -> PyResult<(Self, Vec<f64>)> {
        let py = settings.py();
        let (mut settings, encoder) = Options::read(settings, |options| {
            Ok((settings_of(options)?, EncoderTraining::take(py, options)?))
        })?;
        let (earlier, function) = (
            earlier.map(|model| model.0.clone()),
            earlier.map_or_else(|| encoder.given.function(), |model| model.1.clone()),
        );
        let (train, dev) = (train.deferred(), dev.map(Data::deferred));
        job.run("training", move |context| {
            let progress = &context.progress;
            settings.check()?;
            if let Some(earlier) = earlier {
                let train = train.for_training(earlier.columns(), progress)?;
                return Ok((Self(settings.resume(&earlier, &train, progress)?.into(), function), Vec::new()));
            }
            let encoder = encoder.open(Direction::BothWays, progress)?;
            if encoder.is_some() && settings.kernel.expression == KernelSettings::default().expression {
                settings.kernel.expression = settings.kernel_for_encoder().into();
            }
            settings.set_encoder(encoder);
            let views = settings.texts_to_parse(None, &train.0)?;
            settings.columns.parsing = settings
                .columns
                .parsing
                .take()
                .filter(|_| !views.is_empty())
                .map(|own| Parsing { views, ..own });
            let train = train.for_training(&settings.columns, progress)?;
            let dev = dev.map(|dev| dev.for_training(&settings.columns, progress)).transpose()?;
            let (model, training) = settings.fit(&train, dev.as_deref(), progress)?;
            context.warn(training.warnings);
            let function = if model.has_encoder() { function } else { OwnFunction::default() };
            Ok((Self(model.into(), function), training.dev_loss))
        })
    }

    #[staticmethod]
    fn load(path: PathBuf, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (opening, function) = opening_of(settings)?;
        Job::quiet(settings.py()).run("", move |context| {
            Ok(Self(learn::Predictor::load_with(&path, &opening, &context.progress)?.into(), function))
        })
    }

    fn own_encoder(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.1.get(py)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
    }

    fn save_typed(&self, py: Python<'_>, path: PathBuf, typed_classes: Option<String>) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save_typed(&path, typed_classes.as_deref()))
    }

    fn facts<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let model = &self.0;
        let facts = serde_json::json!({
            "task": model.task(),
            "learner": model.learner(),
            "classes": model.classes(),
            "typed_classes": model.typed_classes(),
            "views": model.views(),
            "columns": model.columns(),
            "kernel": model.kernel().map(ToString::to_string),
            "cell": model.cell(),
            "has_probabilities": model.has_probabilities(),
            "support": model.support_size(),
        });
        figures(py, &facts)
    }

    /// The estimator's parameters that give the model's kernel again, if it has one.
    fn kernel_parameters<'py>(&self, py: Python<'py>, default_view: &str) -> PyResult<Bound<'py, PyAny>> {
        let parameters = self.0.kernel().map(|kernel| kernel.to_settings(default_view)).map(|settings| {
            serde_json::json!({
                "kernel": settings.expression,
                "decay": settings.lambda,
                "mu": settings.mu,
                "normalize": settings.normalize,
            })
        });
        figures(py, &parameters)
    }

    fn class_position(&self, label: &str) -> Option<usize> {
        self.0.class_position(label)
    }

    /// Or with `as_probabilities` those of the classes.
    fn scores<'py>(&self, data: Data<'py>, as_probabilities: bool, job: Job<'py>) -> PyResult<Matrix<'py>> {
        let shape = [data.0.get().0.len(), self.0.classes().len().max(1)];
        let (model, examples) = (self.0.clone(), data.deferred());
        let scores = job.run("predicting", move |context| {
            let examples = examples.examples(model.columns(), &context.progress)?;
            let predictions = model.predict(&examples, &context.progress)?;
            context.warn(predictions.warnings());
            Ok(if as_probabilities {
                model.probabilities(&predictions)?.concat()
            } else {
                predictions.scores().concat()
            })
        })?;
        matrix(job.py(), scores, shape)
    }

    /// The `ids` order the candidates that tie. A search `needs_map` to tell one order from another.
    fn measure<'py>(
        &self,
        data: Data<'py>,
        ids: Option<Vec<String>>,
        settings: &Bound<'py, PyDict>,
        needs_map: bool,
        job: Job<'py>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let relevance = Options::read(settings, |options| {
            let unanswered = options.take("unanswered")?.unwrap_or_default();
            Ok(Relevance { level: options.take("relevance_level")?, unanswered })
        })?;
        let (model, examples) = (self.0.clone(), data.deferred());
        let measures = job.run("predicting", move |context| {
            let (mut examples, mut ids) =
                (examples.examples(model.columns(), &context.progress)?, ids.into_iter().flatten());
            examples.iter_mut().for_each(|example| example.id = ids.next());
            let predictions = model.predict(&examples, &context.progress)?;
            context.warn(predictions.warnings());
            let measures = predictions.measure(relevance)?;
            match measures.warning() {
                Some(cause) if needs_map => return Err(Error::Data(cause.into())),
                warning => context.warn(warning),
            }
            Ok(measures)
        })?;
        figures(job.py(), &measures)
    }

    /// Of each prediction, or without `data` of the model.
    fn explain(&self, data: Option<Data<'_>>, top: usize, job: Job<'_>) -> PyResult<Vec<Explanation>> {
        let (model, examples) = (self.0.clone(), data.map(Data::deferred));
        let explanations = job.run("explaining", move |context| {
            let explanations = match examples
                .map(|examples| examples.examples(model.columns(), &context.progress))
                .transpose()?
            {
                Some(all) => {
                    model.explain_predictions(&all, &Vec::from_iter(0..all.len()), top, &context.progress)?
                }
                None => model.explain(top, &context.progress)?,
            };
            context.warn(Vec::from_iter(explanations.first().and_then(learn::Explanation::note)));
            Ok(explanations)
        })?;
        Ok(explanations.into_iter().map(Explanation).collect())
    }
}
