//! The attachment experiment, and its models.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use treewise_core::settings::DEFAULT_SEED;
use treewise_core::{Error, Result};
use treewise_encoder::Direction;
use treewise_parse::attach::{
    Comparison, Corpus, Experiment, Inventory, Learner, Model, Run, Settings, Size, Splits, WordClasses,
};

use crate::encoder::{Given, OwnFunction, Training, opening_of};
use crate::errors::exception;
use crate::job::{Context, Job};
use crate::options::{Options, figures};
use crate::pictures::with_report;
use crate::tree_input::TreeSource;

fn settings_of(py: Python<'_>, options: &Options<'_>) -> PyResult<Settings> {
    let network = options.network(options.take("seed")?.unwrap_or(DEFAULT_SEED))?;
    let mut settings = options.over(Settings::with_network(network))?;
    settings.perceptron = options.over(settings.perceptron)?;
    settings.contextual = options.over(settings.contextual)?;
    if let Some(text) = options.take::<String>("classes")? {
        settings.classes = WordClasses::parse(&text, "classes").map_err(|error| exception(py, error))?;
    }
    settings.check().map(|()| settings).map_err(|error| exception(py, error))
}

fn experiment_of(py: Python<'_>, options: &Options<'_>) -> PyResult<Experiment> {
    let mut experiment = options.over(Experiment::default())?;
    experiment.settings = settings_of(py, options)?;
    experiment.seed = experiment.settings.perceptron.seed;
    let size = |size: Value| size.as_str().map_or_else(|| size.to_string().parse(), str::parse);
    let sizes = options.take::<Vec<Value>>("sizes")?.unwrap_or_default().into_iter().map(size);
    experiment.sizes = sizes.collect::<Result<_>>().map_err(|error| exception(py, error))?;
    Ok(experiment)
}

/// Gives the `settings` their encoder, if there is one.
fn open(training: &Training, learners: &[Learner], settings: &mut Settings, context: &Context) -> Result<()> {
    if !matches!(training.given, Given::Nothing) {
        Settings::check_encoder(learners)?;
    }
    (settings.network, settings.encoder) =
        (training.network.clone(), training.open(Direction::Forwards, &context.progress)?);
    Ok(())
}

fn corpus(trees: &TreeSource, skip_bad: bool, context: &Context) -> Result<Corpus> {
    trees.converted(skip_bad, context, Corpus::new)
}

/// A grid with its data.
#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct AttachExperiment(Arc<(Experiment, Splits)>);

impl AttachExperiment {
    fn figures<'py>(&self, py: Python<'py>, comparison: &Comparison) -> PyResult<Bound<'py, PyAny>> {
        let (Splits { train, dev, test }, mut all) = (&self.0.1, json!(comparison));
        for (name, corpus) in [("train_sentences", train), ("dev_sentences", dev), ("test_sentences", test)] {
            all[name] = corpus.sentence_count().into();
        }
        figures(py, &all)
    }
}

#[pymethods]
impl AttachExperiment {
    /// A set that is not given is split off from `train`, as the command does it.
    #[new]
    fn new(
        train: TreeSource,
        dev: Option<TreeSource>,
        test: Option<TreeSource>,
        settings: &Bound<'_, PyDict>,
        skip_bad: bool,
        job: Job<'_>,
    ) -> PyResult<Self> {
        let (mut experiment, training) = Options::read(settings, |options| {
            Ok((experiment_of(job.py(), options)?, Training::take(job.py(), options)?))
        })?;
        job.run("", move |context| {
            let mut train = corpus(&train, skip_bad, context)?;
            let tenth = train.sentence_count().div_ceil(10);
            let mut part = |trees: Option<TreeSource>| {
                trees.map_or_else(|| train.hold_out(tenth, 0), |trees| corpus(&trees, skip_bad, context))
            };
            let (test, dev) = (part(test)?, part(dev)?);
            if experiment.sizes.is_empty() {
                experiment.sizes = Size::defaults(train.sentence_count(), experiment.splits);
            }
            open(&training, &experiment.learners, &mut experiment.settings, context)?;
            Ok(Self(Arc::new((experiment, Splits { train, dev, test }))))
        })
    }

    fn run<'py>(&self, page: Option<PathBuf>, job: Job<'py>) -> PyResult<Bound<'py, PyAny>> {
        let shared = self.0.clone();
        let comparison = job.run("comparing", move |context| {
            with_report(page, || shared.0.run(&shared.1, &context.progress), treewise_report::attachment)
        })?;
        self.figures(job.py(), &comparison)
    }

    fn run_count(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.0.run_count(&self.0.1).map_err(|error| exception(py, error))
    }

    /// As text for `assemble`, with the counts that the tests of significance need.
    fn run_at(&self, position: usize, job: Job<'_>) -> PyResult<String> {
        let shared = self.0.clone();
        let run =
            job.run("comparing", move |context| shared.0.run_at(position, &shared.1, &context.progress))?;
        Ok(json!([run, run.evaluation.correct_by_sentence]).to_string())
    }

    fn assemble<'py>(&self, py: Python<'py>, runs: Vec<String>) -> PyResult<Bound<'py, PyAny>> {
        let restore = |text: &String| {
            let (mut run, counts): (Run, _) = serde_json::from_str(text)
                .map_err(|cause| Error::Data(format!("a run is damaged: {cause}")))?;
            run.evaluation.correct_by_sentence = counts;
            Ok(run)
        };
        let comparison = runs
            .iter()
            .map(restore)
            .collect::<Result<_>>()
            .and_then(|runs| self.0.0.assemble(runs, &self.0.1));
        self.figures(py, &comparison.map_err(|error| exception(py, error))?)
    }
}

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct AttachModel(Arc<Model>, OwnFunction);

#[pymethods]
impl AttachModel {
    #[staticmethod]
    fn fit(
        train: TreeSource,
        dev: Option<TreeSource>,
        settings: &Bound<'_, PyDict>,
        skip_bad: bool,
        job: Job<'_>,
    ) -> PyResult<Self> {
        let (learner, mut settings, training) = Options::read(settings, |options| {
            Ok((
                options.take::<Learner>("model")?,
                settings_of(job.py(), options)?,
                Training::take(job.py(), options)?,
            ))
        })?;
        let learner = learner.unwrap_or(if let Given::Nothing = training.given {
            Learner::default()
        } else {
            Learner::Contextual
        });
        job.run("training", move |context| {
            let mut train = corpus(&train, skip_bad, context)?;
            let dev = match dev {
                Some(dev) => Some(corpus(&dev, skip_bad, context)?),
                None if settings.needs_dev(learner) => {
                    Some(train.hold_out(train.sentence_count().div_ceil(10), 0)?)
                }
                None => None,
            };
            open(&training, &[learner], &mut settings, context)?;
            let (model, _) =
                settings.fit(learner, &Inventory::new(&train), &train, dev.as_ref(), &context.progress)?;
            Ok(Self(model.into(), training.given.function()))
        })
    }

    #[staticmethod]
    fn load(path: PathBuf, settings: &Bound<'_, PyDict>) -> PyResult<Self> {
        let (opening, function) = opening_of(settings)?;
        Job::quiet(settings.py()).run("", move |context| {
            Ok(Self(Model::load_with(&path, &opening, &context.progress)?.into(), function))
        })
    }

    fn own_encoder(&self, py: Python<'_>) -> Option<Py<PyAny>> {
        self.1.get(py)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
    }

    fn kernels(&self) -> Vec<(String, String)> {
        self.0.kernels().into_iter().collect()
    }

    fn learner(&self) -> &'static str {
        self.0.learner().name()
    }

    fn evaluate<'py>(&self, trees: TreeSource, skip_bad: bool, job: Job<'py>) -> PyResult<Bound<'py, PyAny>> {
        let model = self.0.clone();
        let work =
            move |context: &Context| model.evaluate(&corpus(&trees, skip_bad, context)?, &context.progress);
        figures(job.py(), &job.run("evaluating", work)?)
    }
}
