//! A predictor: its training, its use and its file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use treewise_core::example::{Example, adopt_only_trees};
use treewise_core::format::container::Container;
use treewise_core::format::{Columns, Dataset, OnMalformed, ToInput};
use treewise_core::{Error, Progress, Result};

use super::explanation::Request;
use super::header::Header;
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::targets::canonical;
use super::vector_lengths::changed_lengths;
use super::{Explanation, Learner, Predictions, PredictorSettings, Targets, Task, Vote};
use crate::kernel::{CompositeKernel, GramMatrix};
use crate::learn::dual::{KernelMachine, Rows};

const KIND: &str = "predictor";
const FORMAT_VERSION: u32 = 1;

/// A trained classifier, regressor or ranker.
pub struct Predictor {
    header: Header,
    model: Arc<dyn Scorer>,
}

treewise_core::opaque_debug!(Predictor);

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
        let examples = header.standardized(examples)?;
        let data = TrainingSet { header: &header, examples: &examples, targets: &targets, dev };
        let (model, mut training) = (self.learner.entry().algorithm.fit)(self, data, progress)?;
        training.warnings.extend(targets.warning());
        Ok((Predictor { header, model }, training))
    }

    /// Trains a perceptron for more epochs, on the same examples or others. Its task, classes, kernel
    /// and vote stay as they are.
    pub fn resume(
        &self,
        earlier: &Predictor,
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Predictor> {
        let learner = earlier.learner();
        let (Some(machine), Learner::Perceptron) = (earlier.model.machine(), learner) else {
            let cause = format!("only a perceptron can resume, and this model's learner is {learner}");
            return Err(Error::Data(cause));
        };
        let mut header = earlier.header.clone();
        let settings =
            Self { task: header.task, learner: header.learner, vote: Vote::Identity, ..self.clone() };
        settings.check()?;
        let targets =
            Targets::new(header.task, header.classes.clone(), examples)?.after(machine.support.len());
        let examples = [&machine.support[..], &header.standardized(examples)?].concat();
        let gram = GramMatrix::square(&machine.index.kernel, &examples)?;
        let rows = Rows::new(&gram, self.memory, progress)?;
        let decisions =
            settings.train_perceptrons(machine.decisions.clone(), header.epochs, &targets, &rows)?;
        header.epochs += self.epochs;
        let model = Arc::new(KernelMachine::of_weighed(&machine.index.kernel, &examples, decisions)?);
        Ok(Predictor { header, model })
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
        self.model.kernel()
    }

    /// How many training examples it weighs, unless it is a network.
    pub fn support_size(&self) -> Option<usize> {
        self.model.machine().map(|machine| machine.support.len())
    }

    /// The names of the views that it reads, in alphabetical order. Joined ones stay so, as `age+height`.
    pub fn views(&self) -> Vec<&str> {
        let names: BTreeSet<&str> = self.model.views().into_iter().collect();
        names.into_iter().filter(|name| !name.is_empty()).collect()
    }

    /// Whether it reads the view `name`.
    pub fn uses(&self, name: &str) -> bool {
        match self.kernel() {
            Some(kernel) => kernel.uses(name),
            None => self.model.views().iter().any(|view| view.eq_ignore_ascii_case(name)),
        }
    }

    /// Reads examples as it read those of its training. If it has a single view, it takes their only
    /// trees for that, whatever their name.
    pub fn read_examples(&self, paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Dataset> {
        let mut dataset = Dataset::read(paths, self.columns(), on_malformed)?;
        if let [view] = self.views()[..]
            && let Some(found) = adopt_only_trees(&mut dataset.examples, view)
        {
            dataset.notes.push(format!("took the view {found} for the model's {view}"));
        }
        Ok(dataset)
    }

    /// Scores `examples`, which need no labels.
    pub fn predict<'a>(&self, examples: &'a [Example], progress: &Progress) -> Result<Predictions<'a>> {
        let scores = self.model.scores(&self.header.standardized(examples)?, progress)?;
        let warnings = self.model.machine().map_or(Vec::new(), |machine| changed_lengths(machine, examples));
        Predictions::new(&self.header, examples, scores, warnings)
    }

    /// The `top` fragments and support examples of each class; two classes share the second's.
    pub fn explain(&self, top: usize, progress: &Progress) -> Result<Vec<Explanation>> {
        self.model.explain(Request { classes: self.classes(), examples: None, top, progress })
    }

    /// The `top` fragments and support examples behind the predictions at the `chosen` positions.
    pub fn explain_predictions(
        &self,
        examples: &[Example],
        chosen: &[usize],
        top: usize,
        progress: &Progress,
    ) -> Result<Vec<Explanation>> {
        let examples = self.header.standardized(examples)?;
        let missing = |item| Error::Data(format!("there is no example at position {item}"));
        let chosen: Result<Vec<_>> =
            chosen.iter().map(|&item| examples.get(item).ok_or_else(|| missing(item))).collect();
        self.model.explain(Request { classes: self.classes(), examples: Some(&chosen?), top, progress })
    }

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_typed(path, self.typed_classes())
    }

    /// What was given to [`save_typed`](Self::save_typed).
    #[doc(hidden)]
    pub fn typed_classes(&self) -> Option<&str> {
        self.header.typed_classes.as_deref()
    }

    /// Writes the model with the Python package's description of its classes.
    #[doc(hidden)]
    pub fn save_typed(&self, path: impl AsRef<Path>, typed_classes: Option<&str>) -> Result<()> {
        if let Some(name) = self.kernel().and_then(CompositeKernel::user_defined) {
            let cause =
                format!("cannot be written: a program defined the kernel {name}, so no file can hold it");
            return Err(Error::file(path.as_ref(), cause));
        }
        let (mut container, mut header) = (Container::new(KIND, FORMAT_VERSION), self.header.clone());
        header.typed_classes = typed_classes.map(Into::into);
        container.put_field("header", &header);
        self.model.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let header: Header = container.field("header")?;
            if !header.is_sound() {
                return Err(MISFIT.into());
            }
            let model = (header.learner.entry().algorithm.load)(container, &header.classes)?;
            Ok(Self { header, model })
        })
    }
}
