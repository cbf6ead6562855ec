//! A predictor: its training, its use and its file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use treewise_core::example::{Example, Item, adopt_only_trees, rename_view, view_names};
use treewise_core::format::container::Container;
use treewise_core::format::{Columns, Dataset, LabelFrom, OnMalformed, ToInput, folder_names, label_by_file};
use treewise_core::{Error, Progress, Result};
use treewise_encoder::Opening;

use super::calibration::Calibration;
use super::explanation::Request;
use super::folds::Folds;
use super::header::Header;
use super::leak::Leak;
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::targets::class_position;
use super::{Cell, Explanation, Learner, Predictions, PredictorSettings, Search, Targets, Task, Vote};
use crate::kernel::encoded::source_of;
use crate::kernel::{CompositeKernel, GramMatrix};
use crate::learn::dual::{KernelMachine, Rows};

const KIND: &str = "predictor";
const FORMAT_VERSION: u32 = 3;

/// A trained classifier, regressor or ranker.
pub struct Predictor {
    header: Header,
    model: Arc<dyn Scorer>,
}

treewise_core::opaque_debug!(Predictor);

impl PredictorSettings {
    /// Trains a model. The network stops early on `dev`; without it, it holds out a tenth of `examples` if there
    /// are 200 examples or queries. Decays are learnt on `dev` too, or else on changing parts of `examples`.
    pub fn fit(
        &self,
        examples: &[Example],
        dev: Option<&[Example]>,
        progress: &Progress,
    ) -> Result<(Predictor, Training)> {
        self.check()?;
        let given = self.with_phrases(examples)?;
        let targets = Targets::for_training(self.task, &given)?;
        let mut header = Header::new(std::slice::from_ref(self), &targets, &given)?;
        if self.probabilities {
            let folds = Folds::new(&targets, &given, self.seed).unit_count().clamp(2, Search::DEFAULT_FOLDS);
            let held_out = Search::new(folds).run(self, examples, progress)?.trials.swap_remove(0).scores;
            header.calibration = Some(Calibration::of(&held_out, &targets));
        }
        let examples = header.standardized(&given, progress)?;
        let data =
            TrainingSet { header: &header, examples: &examples, targets: &targets, given: &given, dev };
        let (model, mut training) = (self.entry().algorithm.fit)(self, data, progress)?;
        if self.learner == Learner::Recursive {
            data.check_network(self, &*model, progress)?;
        }
        training
            .warnings
            .extend(targets.warning().into_iter().chain(header.leak.as_ref().and_then(Leak::note)));
        if self.encoder.is_some() && header.encoding.is_none() {
            training.warnings.push(
                "the model does not use the encoder; a vector kernel, spt and the gated cell do".into(),
            );
        }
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
        // That was of the earlier scores.
        header.calibration = None;
        let settings =
            Self { task: header.task, learner: header.learner, vote: Vote::Identity, ..self.clone() };
        settings.check()?;
        Error::check(
            !self.probabilities,
            "probabilities",
            "off in resuming, as no example is held out",
            true,
        )?;
        let examples =
            &*Self { columns: header.columns.clone(), ..settings.clone() }.with_phrases(examples)?;
        let targets =
            Targets::new(header.task, header.classes.clone(), examples)?.after(machine.support.len());
        let examples = [&machine.support[..], &header.standardized(examples, progress)?].concat();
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
        class_position(self.classes(), label)
    }

    /// How to read examples for it.
    pub fn columns(&self) -> &Columns {
        &self.header.columns
    }

    /// Whether it reads an encoder's vectors.
    pub fn has_encoder(&self) -> bool {
        self.header.encoding.is_some()
    }

    /// The cell, if it is a network.
    pub fn cell(&self) -> Cell {
        self.header.cell
    }

    /// Its kernel, unless it is a network.
    pub fn kernel(&self) -> Option<&CompositeKernel> {
        self.model.kernel()
    }

    /// How many training examples it keeps, unless it is a network or linear.
    pub fn support_size(&self) -> Option<usize> {
        self.model.machine().map(|machine| machine.support.len())
    }

    /// The names of the views that it reads, in alphabetical order. Joined ones stay so, as `age+height`.
    pub fn views(&self) -> Vec<&str> {
        let source = |view| if self.has_encoder() { source_of(view) } else { view };
        let names: BTreeSet<&str> = self.model.views().into_iter().map(source).collect();
        names.into_iter().filter(|name| !name.is_empty()).collect()
    }

    /// Whether it reads the view `name`.
    pub fn uses(&self, name: &str) -> bool {
        match self.kernel() {
            Some(kernel) => kernel.uses(name),
            None => self.model.views().iter().any(|view| view.eq_ignore_ascii_case(name)),
        }
    }

    /// Reads examples as it read those of its training. If it has a single view, trees without a name, or called
    /// `tree`, serve for that.
    pub fn read_examples(&self, paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Dataset> {
        self.read_view(paths, None, on_malformed)
    }

    /// Like [`read_examples`](Self::read_examples), and takes this view of the examples for its single one.
    pub fn read_view(
        &self,
        paths: &[impl ToInput],
        view: Option<&str>,
        on_malformed: OnMalformed,
    ) -> Result<Dataset> {
        let mut columns = self.columns().clone();
        (columns.is_for_model, columns.is_unranked) = (true, self.task() != Task::Rank);
        let is_kind = |view: &&str| ["T", "V", "DV", "S"].contains(view);
        let is_number = |view: &&str| view.parse::<usize>().is_ok();
        let own = self.views();
        columns.names_views_by_kind = view.is_none() && own.iter().any(is_kind) && !own.iter().any(is_number);
        if let ([own], true) = (&own[..], columns.parsing.is_some() || self.has_encoder()) {
            columns.sentences = Some(view.unwrap_or(own).into());
        }
        let by_folder = columns.label_from.take_if(|source| *source == LabelFrom::Folder).is_some();
        let mut dataset = Dataset::read(paths, &columns, on_malformed)?;
        let examples = &mut dataset.examples;
        if by_folder && examples.iter().all(|example| example.label.is_none()) {
            label_by_file(examples, |file| {
                folder_names(file).into_iter().find(|name| self.class_position(name).is_some())
            });
        }
        match (&own[..], view) {
            ([own], Some(view)) => {
                if !examples.iter().any(|example| example.position_of(view).is_some()) {
                    examples.iter().try_for_each(|example| example.view(view).map(drop))?;
                }
                rename_view(examples, view, own);
            }
            ([own], None) => {
                adopt_only_trees(examples, own);
                let is_absent = !view_names(&*examples, |_| true).iter().any(|name| self.uses(name.as_str()));
                let trees = view_names(&*examples, |item| matches!(item, Item::Tree(_)));
                if let (true, [other, ..]) = (is_absent, &trees[..]) {
                    let remedy = format!("if {other:?} holds the same kind of thing, give --view {other}");
                    return Err(examples[0]
                        .fault(format!("this example has no view {own:?}, which the model reads; {remedy}"))
                        .into());
                }
            }
            (views, Some(_)) => {
                let cause = format!("is for a model of one view, and this one reads: {}", views.join(", "));
                return Err(Error::setting("view", cause));
            }
            _ => {}
        }
        Ok(dataset)
    }

    /// Scores `examples`, which need no labels.
    pub fn predict<'a>(&self, examples: &'a [Example], progress: &Progress) -> Result<Predictions<'a>> {
        Predictions::new(
            &self.header,
            examples,
            self.model.scores(&self.as_input(examples, progress)?, progress)?,
        )
    }

    /// Whether it gives [`probabilities`](Self::probabilities).
    pub fn has_probabilities(&self) -> bool {
        self.task() == Task::Classify && (self.header.calibration.is_some() || self.model.link().is_some())
    }

    /// For each of its `predictions`, the probability of each class. They are calibrated if training was asked to, and
    /// otherwise those of a network or of logistic regression.
    pub fn probabilities(&self, predictions: &Predictions<'_>) -> Result<Vec<Vec<f64>>> {
        let mut all = predictions.scores.clone();
        match (&self.header.calibration, self.model.link()) {
            (Some(calibration), _) => all.iter_mut().for_each(|scores| calibration.apply(scores)),
            (None, Some(link)) if self.task() == Task::Classify => {
                all.iter_mut().for_each(|scores| link(scores))
            }
            _ => {
                let cause = "this model has no probabilities; train a classifier with --probabilities (in Python, probability=True)";
                return Err(Error::Data(cause.into()));
            }
        }
        Ok(all)
    }

    fn as_input<'a>(&self, examples: &'a [Example], progress: &Progress) -> Result<Cow<'a, [Example]>> {
        self.model.machine().map_or(Ok(()), |machine| machine.lengths.check(examples))?;
        self.header.standardized(examples, progress)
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
        let examples = self.as_input(examples, progress)?;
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
        let (mut container, mut header) =
            (Container::new(KIND, self.header.format_version()), self.header.clone());
        header.typed_classes = typed_classes.map(Into::into);
        container.put_field("header", &header);
        self.model.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote. If it has an encoder, that is downloaded unless it is at hand.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Opening::default(), &Progress::new())
    }

    /// As [`load`](Self::load), with a say in how the encoder is opened.
    pub fn load_with(path: impl AsRef<Path>, opening: &Opening, progress: &Progress) -> Result<Self> {
        let mut predictor = Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let header: Header = container.field("header")?;
            if !header.is_sound() {
                return Err(MISFIT.into());
            }
            let model = (header.learner.entry(header.cell).algorithm.load)(container, &header.classes)?;
            Ok(Self { header, model })
        })?;
        match &mut predictor.header.encoding {
            Some(encoding) => encoding.open(opening, path.as_ref(), progress)?,
            None => opening.check_unused()?,
        }
        Ok(predictor)
    }
}
