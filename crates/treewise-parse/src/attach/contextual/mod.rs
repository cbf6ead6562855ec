//! A log-linear model of attachment that reads the left context at the anchor.
//!
//! The paper's learners see a decision from the root of the tree. This one crosses the parts of a path
//! with what lies above, at and below its anchor, and with the words there.

mod context;
mod features;
mod informed;
mod informed_training;
mod train;

use std::sync::Arc;

use features::{Features, PathKeys};
use informed::Informed;
use serde::{Deserialize, Serialize};
use treewise_core::format::container::Container;
use treewise_core::settings::DEFAULT_SEED;
use treewise_core::{Progress, settings};
use treewise_learn::learn::{Fitted, Learn, Loaded};
use treewise_nn::log_linear::LogLinear;

use super::forests::Site;
use super::inventory::Choice;
use super::scorer::{Header, ScoreForest, Scorer, Task};
use super::{Inventory, Settings, WordForests};

settings! {
    /// How to train [`Learner::Contextual`](super::Learner::Contextual).
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct ContextualSettings {
        /// Hide the words from the contextual model, as they are hidden from the others.
        #[setting]
        pub tags_only: bool = false,
        /// Passes over the training words.
        #[setting(within(1, 1000), name("contextual_epochs"), keyword("contextual_epochs"))]
        pub epochs: usize = 5,
        /// Decides their order.
        pub seed: u64 = DEFAULT_SEED,
    }
}

pub(super) struct Contextual {
    tags_only: bool,
    /// Whether words are hashed in NFC. The first models hashed them as they were written.
    composes: bool,
    /// For each path of the inventory.
    paths: Vec<PathKeys>,
    model: LogLinear,
    informed: Option<Informed>,
}

impl Contextual {
    fn new(settings: &ContextualSettings, inventory: &Inventory, model: LogLinear) -> Self {
        let paths = inventory.paths().map(|(path, count)| PathKeys::new(path, count)).collect();
        Self { tags_only: settings.tags_only, composes: true, paths, model, informed: None }
    }

    fn extract(&self, site: &Site<'_>, choices: &[Choice], features: &mut Features) {
        features.find(
            &context::Context::of(site, self.tags_only, self.composes),
            choices,
            &self.paths,
            &self.model,
        );
    }
}

impl Learn<Settings> for Contextual {
    fn fit(settings: &Settings, task: &Task<'_>, progress: &Progress) -> Fitted<Settings> {
        train::fit(settings, task, progress)
    }

    fn save(&self, container: &mut Container) {
        container.put_field("composes", &self.composes);
        container.put_tensor("contextual", &[self.model.weights.len()], &self.model.weights);
        if let Some(informed) = &self.informed {
            container.require_version(2);
            informed.network.store(container);
        }
    }

    fn load(container: &Container, (_, settings, inventory): Header<'_>) -> Loaded<Settings> {
        let weights = LogLinear::from_weights(container.summands("contextual")?, 1);
        let model = Self::new(&settings.contextual, inventory, weights.ok_or("its weights are missing")?);
        let informed = settings
            .encoder
            .clone()
            .map(|encoder| Informed::restore(container, encoder, &model.paths))
            .transpose()?;
        Ok(Arc::new(Self { composes: container.field("composes").unwrap_or(false), informed, ..model }))
    }
}

impl Scorer for Contextual {
    fn on<'a>(&'a self, forests: &'a WordForests<'_>) -> ScoreForest<'a> {
        let (mut features, mut informed) =
            (Features::default(), self.informed.as_ref().map(Informed::reader));
        Box::new(move |index, _, choices, scores| {
            self.extract(&forests.sites[index], choices, &mut features);
            features.sum(choices, scores, &self.model);
            informed.as_mut().map_or(Ok(()), |informed| informed(&forests.sites[index], choices, scores))
        })
    }
}
