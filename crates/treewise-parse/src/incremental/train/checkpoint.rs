//! Checkpoints: resumed training gives the same parser as an unbroken run.

use std::path::Path;

use treewise_core::format::container::Container;
use treewise_core::{Error, Result};
use treewise_nn::simd::{floats, floats_mut};

use super::{ParserSettings, Training};

const KIND: &str = "parser checkpoint";
const FORMAT_VERSION: u32 = 1;
const TENSORS: [&str; 3] = ["weights", "first_moments", "second_moments"];
/// Weight decay keeps those of a real run far below this, and the parser must hold them in half precision.
const MAX_WEIGHT: f32 = 1e4;
/// Likewise for Adam's first moment over the square root of its second.
const MAX_STEP: f32 = 100.0;

impl Training {
    /// Writes a checkpoint, which holds the weights and the optimiser's state but not the trees.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.container().save(path.as_ref())
    }

    /// Not generic, so that its loops are optimised even if the caller is not.
    fn container(&self) -> Container {
        let mut container = Container::new(KIND, FORMAT_VERSION);
        container.put_field("settings", &self.settings);
        container.put_field("trees", &self.fingerprint);
        container.put_field("epochs_and_steps", &(self.epochs_done, self.steps));
        let [first, second] = &self.optimizer.moments;
        for (name, values) in TENSORS.into_iter().zip([&self.model.weights, first, second]) {
            container.put_tensor(name, &[floats(values).len()], floats(values));
        }
        container
    }

    /// Resumes from a checkpoint, which must come from the same trees and settings.
    pub fn resume(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let mismatch = Container::load(path.as_ref(), KIND, FORMAT_VERSION, |container| {
            let settings: ParserSettings = container.field("settings")?;
            if settings != self.settings {
                let settings = serde_json::to_string(&settings).unwrap_or_default();
                return Ok(Some(format!("other settings: {settings}")));
            }
            if container.field::<u32>("trees")? != self.fingerprint {
                return Ok(Some("other trees".into()));
            }
            let [weights, first, second] = TENSORS.map(|name| container.summands(name));
            let saved @ [weights, first, second] = &[weights?, first?, second?];
            let is_sound = saved.iter().all(|values| values.len() == floats(&self.model.weights).len())
                && weights.iter().all(|weight| weight.abs() <= MAX_WEIGHT)
                && first.iter().zip(second).all(|(mean, square)| mean.abs() <= MAX_STEP * square.sqrt());
            if !is_sound {
                return Err("its weights do not fit the trees".into());
            }
            (self.epochs_done, self.steps) = container.field("epochs_and_steps")?;
            let [first, second] = &mut self.optimizer.moments;
            for (array, saved) in [&mut self.model.weights, first, second].into_iter().zip(saved) {
                floats_mut(array).copy_from_slice(saved);
            }
            Ok(None)
        })?;
        mismatch.map_or(Ok(()), |source| {
            Err(Error::file(path.as_ref(), format!("this checkpoint comes from {source}")))
        })
    }
}
