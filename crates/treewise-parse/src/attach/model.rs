//! Training a model of attachment: one learner for each word class, or one for all.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use treewise_core::score::Tally;
use treewise_core::settings;
use treewise_core::settings::Declared;
use treewise_core::tree::Label;
use treewise_core::{Progress, Result};
use treewise_learn::learn::{
    Forests, Perceptron, PerceptronSettings, Recipe, RecursiveNetwork, RecursiveSettings, Trained,
};

use super::baseline::Baseline;
use super::contextual::Contextual;
use super::{ContextualSettings, Corpus, Inventory, Learner, PerClass, WordClasses, WordForests};

settings! {
    /// How to train a [`Model`].
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Settings {
        /// Whether trees are cut down to the right frontier, the new path, and their nodes' children.
        #[setting(off_by("no_reduction", "Show the learners whole incremental trees, not only the right frontier"))]
        pub reduce: bool = true,
        /// The classes that get a learner each, and by which results are reported.
        pub classes: WordClasses = WordClasses::default(),
        /// Train one model for all words, not one for each word class.
        #[setting]
        pub pooled: bool = false,
        /// Whether each class's network starts from one trained on all words.
        #[setting(under("Recursive network"), off_by(
            "no_pretraining",
            "Start each class's network afresh, not from one trained on all words; implied by the paper's recipe"
        ))]
        pub pretrain: bool = true,
        /// For [`Learner::Perceptron`].
        pub perceptron: PerceptronSettings = PerceptronSettings::default(),
        /// For [`Learner::Recursive`].
        pub recursive: RecursiveSettings = RecursiveSettings::default(),
        /// For [`Learner::Contextual`], which is always one model for all classes.
        pub contextual: ContextualSettings = ContextualSettings::default(),
    }
}

/// A trained model of attachment, with its inventory.
#[derive(Clone)]
pub struct Model {
    pub(super) learner: Learner,
    pub(super) settings: Settings,
    pub(super) inventory: Inventory,
    pub(super) scorers: Scorers,
}

treewise_core::opaque_debug!(Model);

/// One for each class, or a single one if the classes are pooled.
#[derive(Clone)]
pub(super) enum Scorers {
    Baseline(Baseline),
    Perceptrons(Vec<Perceptron>),
    Networks(Vec<RecursiveNetwork>),
    Contextual(Contextual),
}

/// Accuracy on the dev sentences during training.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// After each epoch, over all words. Pre-training comes first; a class whose training has
    /// stopped counts with its last epoch.
    pub dev_accuracy: Vec<f64>,
    /// How many of those epochs were pre-training.
    pub pretraining_epochs: usize,
    /// After each epoch of each class's own learner.
    pub dev_accuracy_by_class: PerClass<Vec<f64>>,
}

impl Settings {
    /// The defaults around this network, with its seed for every learner. The paper's recipe has no pre-training.
    #[doc(hidden)]
    pub fn with_network(recursive: RecursiveSettings) -> Self {
        let mut settings = Self { pretrain: recursive.recipe != Recipe::Paper, ..Self::default() };
        (settings.perceptron.seed, settings.contextual.seed) = (recursive.seed, recursive.seed);
        Self { recursive, ..settings }
    }

    /// An error if any setting is out of range.
    pub fn check(&self) -> Result<()> {
        self.check_ranges()?;
        self.perceptron.check()?;
        self.contextual.check_ranges()?;
        self.recursive.check()
    }

    /// Trains `learner` on the forests that `inventory` gives the words of `train`.
    ///
    /// The network stops early on `dev`; the other learners are only measured on it.
    pub fn fit(
        &self,
        learner: Learner,
        inventory: &Inventory,
        train: &Corpus,
        dev: Option<&Corpus>,
        progress: &Progress,
    ) -> Result<(Model, History)> {
        self.check()?;
        train.require_attachments("training")?;
        dev.map_or(Ok(()), |dev| dev.require_attachments("dev"))?;
        let forests = |corpus| WordForests::new(corpus, inventory, self.reduce);
        let all = Task { train: forests(train), dev: dev.map(forests) };
        let mut history = History::default();
        let scorers = match learner {
            Learner::Frequency => Scorers::Baseline(Baseline::Frequency),
            Learner::LateClosure => Scorers::Baseline(Baseline::LateClosure),
            Learner::MinimalAttachment => Scorers::Baseline(Baseline::MinimalAttachment),
            Learner::Perceptron => {
                let fit = |task: &Task<'_>| self.perceptron.fit(&task.train, task.dev(), progress);
                Scorers::Perceptrons(self.fit_each(
                    &all,
                    self.perceptron.epochs,
                    fit,
                    &mut history,
                    progress,
                )?)
            }
            Learner::Contextual => {
                let trained = self.contextual.fit(&all.train, all.dev.as_ref(), progress)?;
                history.dev_accuracy = accuracies(&trained.dev_curve);
                Scorers::Contextual(trained.model)
            }
            Learner::Recursive => Scorers::Networks(self.fit_networks(&all, &mut history, progress)?),
        };
        Ok((Model { learner, settings: self.clone(), inventory: inventory.clone(), scorers }, history))
    }

    fn fit_networks(
        &self,
        all: &Task<'_>,
        history: &mut History,
        progress: &Progress,
    ) -> Result<Vec<RecursiveNetwork>> {
        let epochs = self.recursive.max_epochs;
        let afresh = |task: &Task<'_>| self.recursive.fit(&task.train, task.dev(), progress);
        if self.pooled || !self.pretrain {
            return self.fit_each(all, epochs, afresh, history, progress);
        }
        progress.plan(epochs * all.size());
        let general = afresh(all)?;
        progress.unplan(epochs * all.size());
        history.dev_accuracy = accuracies(&general.dev_curve);
        history.pretraining_epochs = history.dev_accuracy.len();
        let specialize =
            |task: &Task<'_>| self.recursive.specialize(&general.model, &task.train, task.dev(), progress);
        self.fit_each(all, epochs, specialize, history, progress)
    }

    /// Fits a learner to each class, or to `all` if pooled.
    fn fit_each<M: Send>(
        &self,
        all: &Task<'_>,
        epochs: usize,
        fit: impl Fn(&Task<'_>) -> Result<Trained<M>> + Sync,
        history: &mut History,
        progress: &Progress,
    ) -> Result<Vec<M>> {
        let tasks = if self.pooled { vec![all.clone()] } else { all.by_class(&self.classes) };
        // The learners plan their own work, but only once they start.
        progress.plan(epochs * all.size());
        let mut largest_first: Vec<_> = tasks.iter().enumerate().collect();
        largest_first.sort_by_key(|(_, task)| Reverse(task.size()));
        let fit_class = |(class, task): (usize, &Task<'_>)| {
            progress.unplan(epochs * task.size());
            Ok((class, fit(task)?))
        };
        let mut trained =
            largest_first.into_iter().par_bridge().map(fit_class).collect::<Result<Vec<_>>>()?;
        trained.sort_by_key(|(class, _)| *class);

        let curves = || trained.iter().map(|(_, trained)| &trained.dev_curve);
        let after =
            |epoch: usize| curves().filter_map(|curve| curve.get(epoch).or(curve.last())).copied().sum();
        let totals: Vec<Tally> = (0..curves().map(Vec::len).max().unwrap_or(0)).map(after).collect();
        history.dev_accuracy.extend(accuracies(&totals));
        if !self.pooled {
            history.dev_accuracy_by_class =
                PerClass::new(&self.classes, curves().map(|curve| Some(accuracies(curve))));
        }
        Ok(trained.into_iter().map(|(_, trained)| trained.model).collect())
    }
}

fn accuracies(curve: &[Tally]) -> Vec<f64> {
    curve.iter().filter_map(|tally| tally.accuracy()).collect()
}

/// The forests that one learner sees.
#[derive(Clone)]
struct Task<'a> {
    train: WordForests<'a>,
    dev: Option<WordForests<'a>>,
}

impl Task<'_> {
    fn dev(&self) -> Option<&dyn Forests> {
        self.dev.as_ref().map(|dev| dev as &dyn Forests)
    }

    fn size(&self) -> usize {
        self.train.count() + self.dev().map_or(0, Forests::count)
    }

    fn by_class(&self, classes: &WordClasses) -> Vec<Self> {
        let class_of = classes_of_tags(classes, [&self.train].into_iter().chain(&self.dev));
        let task = |class: usize| {
            let keep = |tag: Label| class_of[&tag] == class;
            Self { train: self.train.with_tags(keep), dev: self.dev.as_ref().map(|dev| dev.with_tags(keep)) }
        };
        (0..classes.names().len()).map(task).collect()
    }
}

/// Matches each distinct tag against the classes once.
pub(super) fn classes_of_tags<'a>(
    classes: &WordClasses,
    forests: impl IntoIterator<Item = &'a WordForests<'a>>,
) -> FxHashMap<Label, usize> {
    let mut class_of = FxHashMap::default();
    for site in forests.into_iter().flat_map(|forests| &forests.sites) {
        class_of.entry(site.word.path.foot).or_insert_with_key(|&tag| classes.class_of(tag));
    }
    class_of
}

impl Model {
    /// The kind of model.
    pub fn learner(&self) -> Learner {
        self.learner
    }

    /// The settings that it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The paths that it chooses among.
    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }
}
