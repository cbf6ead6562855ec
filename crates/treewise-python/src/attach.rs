//! The attachment experiment, and its models.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::{Value, json};
use treewise_core::{Error, Result};
use treewise_learn::learn::Recipe;
use treewise_parse::attach::{
    Comparison, Corpus, Experiment, Inventory, Learner, Model, PathSource, Run, Settings, Size, Splits,
    WordClasses,
};

use crate::errors::{exception, with_keywords};
use crate::job::{Context, Job};
use crate::options::{Options, figures};
use crate::pictures::with_report;
use crate::tree_input::{TreeSource, on_malformed};

fn settings_of(py: Python<'_>, options: &Options<'_>) -> PyResult<Settings> {
    let (mut settings, seed) = (Settings::default(), options.take("seed")?.unwrap_or(0));
    options.set("pooled", &mut settings.pooled)?;
    options.set("reduce", &mut settings.reduce)?;
    if let Some(text) = options.take::<String>("classes")? {
        settings.classes = WordClasses::parse(&text, "classes").map_err(|error| exception(py, error))?;
    }
    options.set("decay", &mut settings.perceptron.lambda)?;
    options.set("max_height", &mut settings.perceptron.max_height)?;
    options.set("normalize", &mut settings.perceptron.normalize)?;
    options.set("epochs", &mut settings.perceptron.epochs)?;
    options.set("update", &mut settings.perceptron.update)?;
    settings.recursive = options.network(seed)?;
    settings.pretrain = options.take("pretrain")?.unwrap_or(settings.recursive.recipe != Recipe::Paper);
    options.set("tags_only", &mut settings.contextual.tags_only)?;
    options.set("contextual_epochs", &mut settings.contextual.epochs)?;
    (settings.perceptron.seed, settings.contextual.seed) = (seed, seed);
    let keywords = &[("lambda", "decay")];
    settings.check().map(|()| settings).map_err(|error| exception(py, with_keywords(error, keywords)))
}

fn experiment_of(py: Python<'_>, options: &Options<'_>) -> PyResult<Experiment> {
    let mut experiment = Experiment::default();
    experiment.settings = settings_of(py, options)?;
    experiment.seed = experiment.settings.perceptron.seed;
    options.set("models", &mut experiment.learners)?;
    options.set("splits", &mut experiment.splits)?;
    let size = |size: Value| size.as_str().map_or_else(|| size.to_string().parse(), str::parse);
    let sizes = options.take::<Vec<Value>>("sizes")?.unwrap_or_default().into_iter().map(size);
    experiment.sizes = sizes.collect::<Result<_>>().map_err(|error| exception(py, error))?;
    experiment.paths_from = match options.take::<String>("paths_from")?.as_deref() {
        None | Some("all") => PathSource::All,
        Some("subset") => PathSource::Subset,
        Some(other) => {
            return Err(options.refuse("paths_from", &format!("must be all or subset, not {other}")));
        }
    };
    Ok(experiment)
}

fn corpus(trees: &TreeSource, skip_bad: bool, context: &Context) -> Result<Corpus> {
    let (corpus, skipped) = Corpus::new(&trees.read(None, skip_bad, context)?, on_malformed(skip_bad))?;
    context.warn_skipped(&skipped);
    Ok(corpus)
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
        let mut experiment = Options::read(settings, |options| experiment_of(job.py(), options))?;
        job.run("", move |context| {
            let mut train = corpus(&train, skip_bad, context)?;
            let tenth = train.sentence_count().div_ceil(10);
            let mut part = |trees: Option<TreeSource>| {
                trees.map_or_else(|| train.hold_out(tenth, 0), |trees| corpus(&trees, skip_bad, context))
            };
            let (test, dev) = (part(test)?, part(dev)?);
            if experiment.sizes.is_empty() {
                experiment.sizes = Size::usual(train.sentence_count(), experiment.splits);
            }
            Ok(Self(Arc::new((experiment, Splits { train, dev, test }))))
        })
    }

    fn run<'py>(&self, page: Option<PathBuf>, job: Job<'py>) -> PyResult<Bound<'py, PyAny>> {
        let own = self.0.clone();
        let comparison = job.run("comparing", move |context| {
            with_report(page, || own.0.run(&own.1, &context.progress), treewise_report::attachment)
        })?;
        self.figures(job.py(), &comparison)
    }

    fn run_count(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.0.run_count(&self.0.1).map_err(|error| exception(py, error))
    }

    /// As text for `assemble`, with the counts that the tests of significance need.
    fn run_at(&self, position: usize, job: Job<'_>) -> PyResult<String> {
        let own = self.0.clone();
        let run = job.run("comparing", move |context| own.0.run_at(position, &own.1, &context.progress))?;
        Ok(json!([run, run.evaluation.correct_by_sentence]).to_string())
    }

    fn assemble<'py>(&self, py: Python<'py>, runs: Vec<String>) -> PyResult<Bound<'py, PyAny>> {
        let restore = |text: &String| {
            let (mut run, counts): (Run, _) = serde_json::from_str(text)
                .map_err(|cause| Error::Data(format!("a run is damaged: {cause}")))?;
            run.evaluation.correct_by_sentence = counts;
            Ok(run)
        };
        let comparison =
            runs.iter().map(restore).collect::<Result<_>>().and_then(|runs| self.0.0.assemble(runs));
        self.figures(py, &comparison.map_err(|error| exception(py, error))?)
    }
}

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct AttachModel(Arc<Model>);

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
        let (learner, settings) = Options::read(settings, |options| {
            Ok((options.take("model")?.unwrap_or(Learner::Perceptron), settings_of(job.py(), options)?))
        })?;
        job.run("training", move |context| {
            let mut train = corpus(&train, skip_bad, context)?;
            let dev = match dev {
                Some(dev) => Some(corpus(&dev, skip_bad, context)?),
                None if learner == Learner::Recursive => {
                    Some(train.hold_out(train.sentence_count().div_ceil(10), 0)?)
                }
                None => None,
            };
            let (model, _) =
                settings.fit(learner, &Inventory::new(&train), &train, dev.as_ref(), &context.progress)?;
            Ok(Self(model.into()))
        })
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        Job::quiet(py).run("", move |_| Ok(Self(Model::load(&path)?.into())))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        let model = self.0.clone();
        Job::quiet(py).run("", move |_| model.save(&path))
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
