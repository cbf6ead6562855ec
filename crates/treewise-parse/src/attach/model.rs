//! A model of attachment, its file, and the list of the learners that make one.

use std::path::Path;
use std::sync::Arc;

use treewise_core::format::container::{Container, Damage};
use treewise_core::score::is_clearly_negative;
use treewise_core::{Error, Progress, Result};
use treewise_encoder::{Encoder, Opening};
use treewise_learn::learn::{Algorithm, Perceptron, RecursiveNetwork};

use super::baseline::Baseline;
use super::by_class::ByClass;
use super::contextual::Contextual;
use super::scorer::{Scorer, Task};
use super::{Corpus, History, Inventory, Learner, PerClass, Settings, WordForests};

const KIND: &str = "attach";
/// Only a model with an encoder or with learnt decays needs version 2.
const FORMAT_VERSION: u32 = 2;

fn algorithm(learner: Learner) -> Algorithm<Settings> {
    match learner {
        Learner::Frequency | Learner::LateClosure | Learner::MinimalAttachment => Algorithm::of::<Baseline>(),
        Learner::Perceptron => Algorithm::of::<ByClass<Perceptron>>(),
        Learner::Recursive => Algorithm::of::<ByClass<RecursiveNetwork>>(),
        Learner::Contextual => Algorithm::of::<Contextual>(),
    }
}

/// A trained model of attachment, with its inventory.
#[derive(Clone)]
pub struct Model {
    pub(super) learner: Learner,
    pub(super) settings: Settings,
    pub(super) inventory: Inventory,
    pub(super) scorer: Arc<dyn Scorer>,
}

treewise_core::opaque_debug!(Model);

impl Settings {
    /// Trains `learner` on the forests that `inventory` gives the words of `train`.
    ///
    /// The network stops early on `dev`, and decays are learnt on it; otherwise it is only measured. A network that
    /// ends below [`Learner::Frequency`] is an error.
    pub fn fit(
        &self,
        learner: Learner,
        inventory: &Inventory,
        train: &Corpus,
        dev: Option<&Corpus>,
        progress: &Progress,
    ) -> Result<(Model, History)> {
        let (model, history) = self.fit_any(learner, inventory, train, dev, progress)?;
        if learner == Learner::Recursive {
            let baseline = self.fit_any(Learner::Frequency, inventory, train, None, progress)?.0;
            model.check_against(&baseline, dev.unwrap_or(train), progress)?;
        }
        Ok((model, history))
    }

    /// Whether `learner` needs dev sentences.
    #[doc(hidden)]
    pub fn needs_dev(&self, learner: Learner) -> bool {
        learner == Learner::Recursive || (learner == Learner::Perceptron && self.learn_decays)
    }

    /// However bad the model is, as a comparison needs.
    pub(super) fn fit_any(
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
        let task = Task { learner, train: forests(train), dev: dev.map(forests) };
        let (scorer, history) = (algorithm(learner).fit)(self, &task, progress)?;
        Ok((Model { learner, settings: self.clone(), inventory: inventory.clone(), scorer }, history))
    }
}

impl Model {
    fn check_against(&self, baseline: &Self, corpus: &Corpus, progress: &Progress) -> Result<()> {
        let (ours, theirs) = (self.evaluate(corpus, progress)?, baseline.evaluate(corpus, progress)?);
        let pairs = ours.correct_by_sentence.iter().zip(&theirs.correct_by_sentence);
        if !is_clearly_negative(&Vec::from_iter(pairs.map(|(&ours, &theirs)| ours as f64 - theirs as f64))) {
            return Ok(());
        }
        Err(Error::Data(format!(
            "the network ends at {:.1}%, below the trivial baseline of the commonest path at {:.1}%, so there is no model; leave its \
             epochs and learning rate at their defaults, or give it more sentences",
            ours.accuracy, theirs.accuracy
        )))
    }

    /// The perceptron's kernel for each class, or for `all` if they are pooled, as an expression. Other models have none.
    pub fn kernels(&self) -> PerClass<String> {
        match self.scorer.kernels() {
            kernels if self.settings.pooled => {
                kernels.into_iter().map(|kernel| ("all".into(), kernel)).collect()
            }
            kernels => self.settings.classes.name_each(kernels.into_iter().map(Some)),
        }
    }

    /// Those of the model at `path`, if it is a perceptron of attachment.
    #[doc(hidden)]
    pub fn kernels_in(path: &Path) -> Option<PerClass<String>> {
        let model =
            Container::load(path, KIND, FORMAT_VERSION, |container| Self::assemble(container, None)).ok()?;
        (model.learner == Learner::Perceptron).then(|| model.kernels())
    }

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

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = Container::new(KIND, 1);
        container.put_field("learner", &self.learner);
        container.put_field("settings", &self.settings);
        container.put_field("paths", &self.inventory.paths);
        self.scorer.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote. If it has an encoder, that is downloaded unless it is at hand.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &Opening::default(), &Progress::new())
    }

    /// As [`load`](Self::load), with a say in how the encoder is opened.
    pub fn load_with(path: impl AsRef<Path>, opening: &Opening, progress: &Progress) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            opening.assemble(container, progress, |encoder| Self::assemble(container, encoder))
        })?
    }

    fn assemble(container: &Container, encoder: Option<Arc<dyn Encoder>>) -> Result<Self, Damage> {
        let (learner, settings) =
            (container.field("learner")?, Settings { encoder, ..container.field("settings")? });
        settings.check().map_err(|cause| cause.to_string())?;
        let inventory = Inventory::from_counts(container.field("paths")?);
        let scorer = (algorithm(learner).load)(container, (learner, &settings, &inventory))?;
        Ok(Self { learner, settings, inventory, scorer })
    }
}
