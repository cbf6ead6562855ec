//! Training that goes on from a file, to the same parser as an unbroken run.

use std::path::Path;

use treewise_core::format::container::Container;
use treewise_core::{Error, Result};
use treewise_nn::simd::{floats, floats_mut};

use super::gradient::Lesson;
use super::{ParserSettings, Training};
use crate::incremental::TrainingTrees;

const KIND: &str = "parser checkpoint";
const FORMAT_VERSION: u32 = 1;
const TENSORS: [&str; 3] = ["weights", "first_moments", "second_moments"];
/// Weight decay keeps those of a real run far below this, and the parser must hold them in half precision.
const LARGEST_WEIGHT: f32 = 1e4;
/// Likewise for a gradient's running mean over the root of its running square.
const LARGEST_STEP: f32 = 100.0;

pub(super) fn fingerprint(train: &TrainingTrees, lessons: &[Lesson]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    train.trees().iter().for_each(|tree| hasher.update(tree.to_string().as_bytes()));
    lessons.iter().for_each(|lesson| hasher.update(&[lesson.in_background.into()]));
    hasher.finalize()
}

impl Training {
    /// Writes a checkpoint, which holds the weights and the optimiser's state but not the trees.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = Container::new(KIND, FORMAT_VERSION);
        container.put_field("settings", &self.settings);
        container.put_field("trees", &self.fingerprint);
        container.put_field("epochs_and_steps", &(self.epochs_done, self.steps));
        for (name, values) in
            TENSORS.into_iter().zip([&self.model.weights, &self.moments[0], &self.moments[1]])
        {
            container.put_tensor(name, &[floats(values).len()], floats(values));
        }
        container.save(path.as_ref())
    }

    /// Goes on from a checkpoint, which must come from the same trees and settings.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let objection = Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let settings: ParserSettings = container.field("settings")?;
            if settings != self.settings {
                return Ok(Some(format!(
                    "other settings: {}",
                    serde_json::to_string(&settings).unwrap_or_default()
                )));
            }
            if container.field::<u32>("trees")? != self.fingerprint {
                return Ok(Some("other trees".into()));
            }
            let saved = TENSORS
                .into_iter()
                .map(|name| container.summands(name))
                .collect::<std::result::Result<Vec<_>, _>>()?;
            let is_sound = saved.iter().all(|values| values.len() == floats(&self.model.weights).len())
                && saved[0].iter().all(|weight| weight.abs() <= LARGEST_WEIGHT)
                && saved[1]
                    .iter()
                    .zip(&saved[2])
                    .all(|(mean, square)| mean.abs() <= LARGEST_STEP * square.sqrt());
            if !is_sound {
                return Err("its weights do not fit the trees".into());
            }
            (self.epochs_done, self.steps) = container.field("epochs_and_steps")?;
            let [first, second] = &mut self.moments;
            for (own, saved) in [&mut self.model.weights, first, second].into_iter().zip(saved) {
                floats_mut(own).copy_from_slice(&saved);
            }
            Ok(None)
        })?;
        objection.map_or(Ok(()), |other| {
            Err(Error::file(path.as_ref(), format!("this checkpoint comes from {other}")))
        })
    }
}
