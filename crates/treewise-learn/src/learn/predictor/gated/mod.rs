//! The recursive network with the gated cell, which is the Tree-LSTM.

mod batch;
mod pass;
#[cfg(test)]
mod tests;
mod train;

use std::sync::Arc;

use batch::Batch;
use indexmap::IndexSet;
use pass::Layout;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use treewise_core::example::Example;
use treewise_core::format::WordVectors;
use treewise_core::format::container::Container;
use treewise_core::tree::Label;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};
use treewise_nn::softmax::softmax_f64;

use super::explanation::{Request, unexplainable};
use super::header::Scale;
use super::scorer::{MISFIT, Scorer, TrainingSet};
use super::{Explanation, PredictorSettings};
use crate::learn::{Fitted, Learn, Loaded};

const EXAMPLES_AT_ONCE: usize = 32;
const DIVERGED: Error = Error::overflow("the network's weights overflowed; lower the learning rate");

/// All but the weights.
#[derive(Serialize, Deserialize)]
struct Design {
    units: usize,
    positions: usize,
    outputs: usize,
    views: Vec<String>,
    target: Scale,
    /// Those with rows of their own. All others share one more row.
    labels: IndexSet<Label, FxBuildHasher>,
    words: IndexSet<Label, FxBuildHasher>,
    /// The numbers that a word gets from an encoder.
    encoded: usize,
    has_word_vectors: bool,
}

pub(super) struct GatedNetwork {
    design: Design,
    vectors: Option<Arc<WordVectors>>,
    layout: Layout,
    weights: Vec<Tile>,
}

impl Learn<PredictorSettings> for GatedNetwork {
    fn fit(
        settings: &PredictorSettings,
        data: TrainingSet<'_>,
        progress: &Progress,
    ) -> Fitted<PredictorSettings> {
        let (network, training) = Self::train(settings, &data, progress)?;
        Ok((Arc::new(network), training))
    }

    fn save(&self, container: &mut Container) {
        container.put_json("design", &self.design);
        container.put_tensor("weights", &[self.weights.len(), TILE], floats(&self.weights));
        self.vectors.iter().for_each(|vectors| vectors.store(container, "vectors"));
    }

    fn load(container: &Container, classes: &[String]) -> Loaded<PredictorSettings> {
        let (design, numbers): (Design, _) = (container.json("design")?, container.summands("weights")?);
        let vectors = design
            .has_word_vectors
            .then(|| WordVectors::restore(container, "vectors").map(Arc::new))
            .transpose()?;
        let is_sound = (1..=2048).contains(&design.units)
            && (1..=256).contains(&design.positions)
            && design.outputs == classes.len().max(1)
            && design.encoded <= numbers.len()
            && design.target.is_sound();
        let layout = is_sound
            .then(|| Layout::new(&design, vectors.as_deref()))
            .filter(|layout| layout.tiles * TILE == numbers.len())
            .ok_or(MISFIT)?;
        let mut weights = vec![Tile::ZERO; layout.tiles];
        floats_mut(&mut weights).copy_from_slice(&numbers);
        Ok(Arc::new(Self { design, vectors, layout, weights }))
    }
}

impl GatedNetwork {
    /// For each of the `examples`, its root's outputs under these `weights`.
    fn outputs(&self, weights: &[Tile], examples: &[&Example], progress: &Progress) -> Result<Vec<Vec<f32>>> {
        let of_batch = |examples: &[&Example]| {
            let mut batch = Batch::default();
            examples.iter().try_for_each(|example| batch.add(self, example, &[]))?;
            let pass = self.layout.forward(weights, &batch, None);
            let outputs = Vec::from_iter(
                pass.outputs
                    .chunks(self.layout.output.width())
                    .map(|row| floats(row)[..self.design.outputs].to_vec()),
            );
            progress.advance(examples.len())?;
            if outputs.iter().flatten().all(|output| output.is_finite()) {
                Ok(outputs)
            } else {
                Err(DIVERGED)
            }
        };
        Ok(parallel::try_map(examples.chunks(EXAMPLES_AT_ONCE), of_batch)?.concat())
    }
}

impl Scorer for GatedNetwork {
    fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        progress.plan(examples.len());
        let restored = |outputs: Vec<f32>| {
            outputs.into_iter().map(|output| self.design.target.restore(output.into())).collect()
        };
        Ok(self
            .outputs(&self.weights, &Vec::from_iter(examples), progress)?
            .into_iter()
            .map(restored)
            .collect())
    }

    fn views(&self) -> Vec<&str> {
        self.design.views.iter().map(String::as_str).collect()
    }

    fn explain(&self, _: Request<'_>) -> Result<Vec<Explanation>> {
        Err(unexplainable("a network has no fragments or support examples"))
    }

    fn link(&self) -> Option<fn(&mut [f64])> {
        Some(softmax_f64)
    }
}
