//! What the learners of attachment are given, and what their models must do.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use treewise_core::Result;
use treewise_core::score::Tally;
use treewise_core::tree::Label;
use treewise_learn::learn::{Forests, Learn, Problem};

use super::inventory::Choice;
use super::{Inventory, Learner, PerClass, Settings, WordClasses, WordForests};

impl Problem for Settings {
    type Data<'a> = &'a Task<'a>;
    type Report = History;
    type Header<'a> = Header<'a>;
    type Model = dyn Scorer;
}

pub(super) type Header<'a> = (Learner, &'a Settings, &'a Inventory);

/// Given a forest's index, its word class and its choices, replaces the scores with one for each choice.
pub(super) type ScoreForest<'a> = Box<dyn FnMut(usize, usize, &[Choice], &mut Vec<f64>) -> Result<()> + 'a>;

pub trait Scorer: Learn<Settings> {
    /// Each thread asks for its own, which keeps its working memory from one forest to the next.
    fn on<'a>(&'a self, forests: &'a WordForests<'_>) -> ScoreForest<'a>;

    /// The expression of each kernel that it has.
    fn kernels(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Accuracy on the dev sentences during training.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct History {
    /// After each epoch, or each round of the paper's recipe, over all words. Pre-training comes first; a class
    /// whose training has stopped counts with its last epoch.
    pub dev_accuracy: Vec<f64>,
    /// How many of those epochs were pre-training.
    pub pretraining_epochs: usize,
    /// After each epoch of each class's own learner.
    pub dev_accuracy_by_class: PerClass<Vec<f64>>,
}

pub(super) fn accuracies(curve: &[Tally]) -> Vec<f64> {
    curve.iter().filter_map(|tally| tally.accuracy()).collect()
}

/// The forests that one learner sees.
#[derive(Clone)]
pub struct Task<'a> {
    pub(super) learner: Learner,
    pub(super) train: WordForests<'a>,
    pub(super) dev: Option<WordForests<'a>>,
}

impl Task<'_> {
    pub(super) fn dev(&self) -> Option<&dyn Forests> {
        self.dev.as_ref().map(|dev| dev as &dyn Forests)
    }

    pub(super) fn size(&self) -> usize {
        self.train.count() + self.dev().map_or(0, Forests::count)
    }

    pub(super) fn by_class(&self, classes: &WordClasses) -> Vec<Self> {
        let class_of = classes_of_tags(classes, [&self.train].into_iter().chain(&self.dev));
        let task = |class: usize| {
            let keep = |tag: Label| class_of[&tag] == class;
            let dev = self.dev.as_ref().map(|dev| dev.with_tags(keep));
            Self { learner: self.learner, train: self.train.with_tags(keep), dev }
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
