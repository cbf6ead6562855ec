//! Training a predictor, and using it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use treewise_core::example::{Example, adopt_only_trees};
use treewise_core::format::{Columns, Dataset, OnMalformed};
use treewise_core::score::mean;
use treewise_core::{Error, Progress, Result};

use super::network::ExampleNetwork;
use super::on_gram::per_class;
use super::targets::{canonical, groups_of};
use super::vector_lengths::changed_lengths;
use super::{Learner, Predictions, PredictorSettings, Targets, Task, Vote};
use crate::kernel::{CompositeKernel, GramMatrix};
use crate::learn::dual::{KernelMachine, Rows};

/// A trained classifier, regressor or ranker.
pub struct Predictor {
    pub(super) header: Header,
    pub(super) engine: Engine,
}

treewise_core::opaque_debug!(Predictor);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) task: Task,
    #[serde(rename = "method")]
    pub(super) learner: Learner,
    pub(super) classes: Vec<String>,
    columns: Columns,
    base_score: Option<Scale>,
    /// The perceptron's, over all its training.
    epochs: usize,
    /// The Python package's types and spellings of the classes. Only it reads them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) typed_classes: Option<String>,
}

pub(super) enum Engine {
    Machine(KernelMachine),
    Network(ExampleNetwork),
}

/// What came to light in training.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Training {
    /// Signs that the kernel or the labels are not as they should be.
    pub warnings: Vec<String>,
    /// The network's loss on the dev examples after each epoch.
    pub dev_loss: Vec<f64>,
}

/// The mean and the deviation of some numbers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scale {
    mean: f64,
    deviation: f64,
}

impl Scale {
    pub(super) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let center = mean(values.clone());
        let deviation = mean(values.map(|value| (value - center).powi(2))).sqrt();
        Self { mean: center, deviation: if deviation > 1e-12 * center.abs() { deviation } else { 1.0 } }
    }

    /// Whether [`of`](Self::of) can have given it, so that it restores any `f32` to a finite number.
    pub(super) fn is_sound(self) -> bool {
        self.mean.abs() < 1e308 && self.deviation > 0.0 && self.deviation < 1e160
    }

    pub(super) fn standardize(self, value: f64) -> f64 {
        (value - self.mean) / self.deviation
    }

    pub(super) fn restore(self, value: f64) -> f64 {
        value * self.deviation + self.mean
    }
}

/// In ranking only differences count, so each query's mean is taken out.
fn base_scores(task: Task, examples: &[Example]) -> Result<Vec<f64>> {
    let score = |example: &Example| {
        let score = example.base_score.filter(|score| score.abs() < 1e100);
        score.ok_or_else(|| example.fault("this example has no base score, or one out of range"))
    };
    let mut scores = examples.iter().map(score).collect::<std::result::Result<Vec<_>, _>>()?;
    for group in groups_of(task, examples)?.iter().filter(|_| task == Task::Rank) {
        let center = mean(group.iter().map(|&item| scores[item]));
        group.iter().for_each(|&item| scores[item] -= center);
    }
    Ok(scores)
}

impl Header {
    pub(super) fn new(settings: &PredictorSettings, targets: &Targets, examples: &[Example]) -> Result<Self> {
        let has_scores = examples.iter().any(|example| example.base_score.is_some());
        let scores = has_scores.then(|| base_scores(settings.task, examples)).transpose()?;
        Ok(Self {
            task: settings.task,
            learner: settings.learner,
            classes: targets.classes.clone(),
            columns: settings.columns.clone(),
            base_score: scores.map(|scores| Scale::of(scores.into_iter())),
            epochs: settings.epochs,
            typed_classes: None,
        })
    }

    /// Whether it can be what a file says it is.
    pub(super) fn is_sound(&self) -> bool {
        (self.task == Task::Classify) != self.classes.is_empty()
            && self.base_score.is_none_or(Scale::is_sound)
            && self.epochs <= usize::MAX / 2
    }

    /// The examples with their base scores on the scale of a normalised kernel.
    pub(super) fn standardized<'a>(&self, examples: &'a [Example]) -> Result<Cow<'a, [Example]>> {
        let Some(scale) = self.base_score else { return Ok(examples.into()) };
        let scaled = |(example, score): (&Example, f64)| Example {
            base_score: Some(scale.standardize(score)),
            ..example.clone()
        };
        Ok(examples.iter().zip(base_scores(self.task, examples)?).map(scaled).collect())
    }

    pub(super) fn kernel(
        &self,
        settings: &PredictorSettings,
        examples: &[Example],
    ) -> Result<CompositeKernel> {
        let kernel = settings.kernel.build(examples)?;
        Ok(if self.base_score.is_some() { kernel.with_base_score() } else { kernel })
    }
}

impl PredictorSettings {
    /// Trains a model. Only the network uses `dev`, to stop early; without it, it holds out a tenth
    /// of `examples` if there are 200 examples or queries.
    pub fn fit(
        &self,
        examples: &[Example],
        dev: Option<&[Example]>,
        progress: &Progress,
    ) -> Result<(Predictor, Training)> {
        self.check()?;
        let targets = Targets::for_training(self.task, examples)?;
        let header = Header::new(self, &targets, examples)?;
        let (examples, mut training) = (header.standardized(examples)?, Training::default());
        let engine = if self.learner == Learner::Recursive {
            let dev = dev.map(|dev| {
                Ok::<_, Error>((
                    header.standardized(dev)?,
                    Targets::new(self.task, header.classes.clone(), dev)?,
                ))
            });
            let dev = dev.transpose()?;
            let (network, dev_loss) = self.fit_network(
                (&examples, &targets),
                dev.as_ref().map(|(dev, own)| (&**dev, own)),
                progress,
            )?;
            training.dev_loss = dev_loss;
            Engine::Network(network)
        } else {
            let kernel = header.kernel(self, &examples)?;
            let decisions = {
                let gram = GramMatrix::square(&kernel, &examples)?;
                training.warnings = gram.warnings();
                self.decide(&targets, &Rows::new(&gram, self.memory, progress)?)?
            };
            Engine::Machine(KernelMachine::of_weighed(&kernel, &examples, decisions)?)
        };
        training.warnings.extend(targets.warning());
        Ok((Predictor { header, engine }, training))
    }

    /// Trains a perceptron for more epochs, on the same examples or others. Its task, classes, kernel
    /// and vote stay as they are.
    pub fn resume(
        &self,
        earlier: &Predictor,
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Predictor> {
        let (Engine::Machine(machine), Learner::Perceptron) = (&earlier.engine, earlier.learner()) else {
            return Err(Error::Data(format!(
                "only a perceptron can resume, and this model's learner is {}",
                earlier.learner()
            )));
        };
        let mut header = earlier.header.clone();
        let settings =
            Self { task: header.task, learner: header.learner, vote: Vote::Identity, ..self.clone() };
        settings.check()?;
        let targets =
            Targets::new(header.task, header.classes.clone(), examples)?.after(machine.support.len());
        let examples = [&machine.support[..], &header.standardized(examples)?].concat();
        let gram = GramMatrix::square(machine.kernel(), &examples)?;
        let rows = Rows::new(&gram, self.memory, progress)?;
        let decisions = settings.vote(machine.decisions.clone(), header.epochs, &targets, &rows)?;
        header.epochs += self.epochs;
        Ok(Predictor {
            header,
            engine: Engine::Machine(KernelMachine::of_weighed(machine.kernel(), &examples, decisions)?),
        })
    }
}

impl Predictor {
    /// What it predicts.
    pub fn task(&self) -> Task {
        self.header.task
    }

    /// Its learner.
    pub fn learner(&self) -> Learner {
        self.header.learner
    }

    /// Its classes, in the order of their scores; none outside classification.
    pub fn classes(&self) -> &[String] {
        &self.header.classes
    }

    /// Where the class of examples with this label is among [`classes`](Self::classes).
    #[doc(hidden)]
    pub fn class_position(&self, label: &str) -> Option<usize> {
        self.classes().iter().position(|class| class == canonical(label))
    }

    /// How to read examples for it.
    pub fn columns(&self) -> &Columns {
        &self.header.columns
    }

    /// Its kernel, unless it is a network.
    pub fn kernel(&self) -> Option<&CompositeKernel> {
        self.machine().map(KernelMachine::kernel)
    }

    /// How many training examples it weighs, unless it is a network.
    pub fn support_size(&self) -> Option<usize> {
        self.machine().map(|machine| machine.support.len())
    }

    /// The names of the views that it reads, in alphabetical order. Joined ones stay so, as `age+height`.
    pub fn views(&self) -> Vec<&str> {
        let names: BTreeSet<&str> = match &self.engine {
            Engine::Machine(machine) => machine.kernel().terms.iter().map(|term| &*term.view).collect(),
            Engine::Network(network) => network.encoding.views.iter().map(String::as_str).collect(),
        };
        names.into_iter().filter(|name| !name.is_empty()).collect()
    }

    /// Whether it reads the view `name`.
    pub fn uses(&self, name: &str) -> bool {
        match &self.engine {
            Engine::Machine(machine) => machine.kernel().uses(name),
            Engine::Network(network) => {
                network.encoding.views.iter().any(|view| view.eq_ignore_ascii_case(name))
            }
        }
    }

    /// Reads examples as it read those of its training. If it has a single view, it takes their only
    /// trees for that, whatever their name.
    pub fn read_examples(&self, paths: &[impl AsRef<Path>], on_malformed: OnMalformed) -> Result<Dataset> {
        let mut dataset = Dataset::read(paths, self.columns(), on_malformed)?;
        if let [view] = self.views()[..]
            && let Some(found) = adopt_only_trees(&mut dataset.examples, view)
        {
            dataset.notes.push(format!("took the view {found} for the model's {view}"));
        }
        Ok(dataset)
    }

    pub(super) fn machine(&self) -> Option<&KernelMachine> {
        if let Engine::Machine(machine) = &self.engine { Some(machine) } else { None }
    }

    /// Scores `examples`, which need no labels.
    pub fn predict<'a>(&self, examples: &'a [Example], progress: &Progress) -> Result<Predictions<'a>> {
        let standardized = self.header.standardized(examples)?;
        let scores = match &self.engine {
            Engine::Machine(machine) => machine.scores(&standardized, progress)?,
            Engine::Network(network) => network.scores(&standardized, progress)?,
        };
        let scores = scores.into_iter().map(|scores| per_class(scores, self.classes())).collect();
        let mut predictions = Predictions::new(self.task(), self.classes(), examples, scores)?;
        if let Some(machine) = self.machine() {
            predictions.changed_lengths = changed_lengths(machine, examples);
        }
        Ok(predictions)
    }
}
