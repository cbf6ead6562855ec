//! A model of attachment in a file.

use std::path::Path;

use treewise_core::Result;
use treewise_core::format::container::Container;

use super::model::algorithm;
use super::{Inventory, Learner, Model, Settings};

const KIND: &str = "attach";
const FORMAT_VERSION: u32 = 1;

impl Model {
    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = Container::new(KIND, FORMAT_VERSION);
        container.put_field("learner", &self.learner);
        container.put_field("settings", &self.settings);
        container.put_field("paths", &self.inventory.paths);
        self.scorer.save(&mut container);
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let (learner, settings): (Learner, Settings) =
                (container.field("learner")?, container.field("settings")?);
            settings.check().map_err(|cause| cause.to_string())?;
            let inventory = Inventory::from_counts(container.field("paths")?);
            let scorer = (algorithm(learner).load)(container, (learner, &settings, &inventory))?;
            Ok(Self { learner, settings, inventory, scorer })
        })
    }
}
