//! A model of attachment in a file.

use std::path::Path;

use rayon::prelude::*;
use treewise_core::Result;
use treewise_core::format::container::{Container, Damage};
use treewise_learn::learn::{Perceptron, RecursiveNetwork, Shape};

use super::baseline::Baseline;
use super::contextual::Contextual;
use super::model::Scorers;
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
        match &self.scorers {
            Scorers::Baseline(_) => {}
            Scorers::Contextual(model) => model.store(&mut container),
            Scorers::Perceptrons(all) => {
                all.iter().zip(0..).for_each(|(one, class)| one.store(&mut container, &prefix(class)))
            }
            Scorers::Networks(all) => {
                all.iter().zip(0..).for_each(|(one, class)| one.store(&mut container, &prefix(class)))
            }
        }
        container.save(path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let (learner, settings): (Learner, Settings) =
                (container.field("learner")?, container.field("settings")?);
            settings.check().map_err(|cause| cause.to_string())?;
            let inventory = Inventory::from_counts(container.field("paths")?);
            let scorers = match learner {
                Learner::Contextual => {
                    Scorers::Contextual(Contextual::restore(container, &settings.contextual, &inventory)?)
                }
                Learner::Frequency => Scorers::Baseline(Baseline::Frequency),
                Learner::LateClosure => Scorers::Baseline(Baseline::LateClosure),
                Learner::MinimalAttachment => Scorers::Baseline(Baseline::MinimalAttachment),
                Learner::Perceptron => Scorers::Perceptrons(restore_each(&settings, |prefix| {
                    Perceptron::restore(container, prefix, &settings.perceptron)
                })?),
                Learner::Recursive => Scorers::Networks(restore_each(&settings, |prefix| {
                    RecursiveNetwork::restore(container, prefix, &settings.recursive, Shape::PREFERENCE)
                })?),
            };
            Ok(Self { learner, settings, inventory, scorers })
        })
    }
}

fn prefix(class: usize) -> String {
    format!("class{class}")
}

fn restore_each<T: Send>(
    settings: &Settings,
    restore: impl Fn(&str) -> std::result::Result<T, Damage> + Sync,
) -> std::result::Result<Vec<T>, Damage> {
    let count = if settings.pooled { 1 } else { settings.classes.names().len() };
    (0..count).into_par_iter().map(|class| restore(&prefix(class))).collect()
}
