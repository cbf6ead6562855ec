//! A log-linear model of attachment that reads the left context at the anchor.
//!
//! The paper's learners see a decision from the root of the tree. This one crosses the parts of a path
//! with what lies above, at and below its anchor, and with the words there.

mod context;
mod features;
mod learn;
mod train;

pub(super) use features::Features;
use features::PathKeys;
use serde::{Deserialize, Serialize};
use treewise_core::settings;
use treewise_core::settings::DEFAULT_SEED;
use treewise_nn::log_linear::LogLinear;

use super::forests::Site;
use super::inventory::Choice;
use super::{Inventory, WordForests};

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

#[derive(Clone)]
pub(super) struct Contextual {
    tags_only: bool,
    /// For each path of the inventory.
    paths: Vec<PathKeys>,
    weights: LogLinear,
}

impl Contextual {
    fn new(settings: &ContextualSettings, inventory: &Inventory, weights: LogLinear) -> Self {
        let paths = inventory.paths().map(|(path, count)| PathKeys::new(path, count)).collect();
        Self { tags_only: settings.tags_only, paths, weights }
    }

    fn extract(&self, site: &Site<'_>, choices: &[Choice], features: &mut Features) {
        features.find(&context::Context::of(site, self.tags_only), choices, &self.paths, &self.weights);
    }

    /// Replaces `scores` with the log odds of the `choices` for word `index`.
    fn score(
        &self,
        forests: &WordForests<'_>,
        index: usize,
        choices: &[Choice],
        features: &mut Features,
        scores: &mut Vec<f64>,
    ) {
        self.extract(&forests.sites[index], choices, features);
        features.sum(choices, scores, &self.weights);
    }
}
