//! The network's weights, and their place in a model file.

use rustc_hash::FxHashMap;
use treewise_core::Error;
use treewise_core::format::container::{Container, Damage};
use treewise_core::tree::Label;
use treewise_nn::simd::{Arch, Tile, floats, floats_mut};

use super::RecursiveSettings;
use super::layout::{Layout, Shape};

pub(super) const DIVERGED: Error =
    Error::overflow("the network's weights overflowed; lower the learning rate");

/// A recursive neural network that scores trees. A label that it has not seen adds nothing to a state.
#[derive(Clone)]
pub struct RecursiveNetwork {
    pub(super) layout: Layout,
    pub(super) weights: Vec<Tile>,
    pub(super) label_rows: FxHashMap<Label, usize>,
    labels: Vec<Label>,
    pub(super) arch: Arch,
}

treewise_core::opaque_debug!(RecursiveNetwork);

impl RecursiveNetwork {
    pub(super) fn zeroed(layout: Layout, labels: Vec<Label>) -> Self {
        let label_rows = labels.iter().copied().zip(0..).collect();
        Self { weights: vec![Tile::ZERO; layout.tiles], layout, label_rows, labels, arch: Arch::new() }
    }

    /// Writes each matrix's transpose, which the backward pass needs, to its place in `transposed`.
    pub(super) fn transpose(&self, transposed: &mut Vec<Tile>) {
        transposed.resize(self.weights.len(), Tile::ZERO);
        self.layout.matrices.iter().for_each(|matrix| matrix.transpose(&self.weights, transposed));
    }

    pub fn store(&self, container: &mut Container, prefix: &str) {
        let weights: Vec<f32> =
            self.layout.weight_indices().map(|index| floats(&self.weights)[index]).collect();
        let units = self.layout.units;
        container.put_field(&format!("{prefix}.labels"), &self.labels);
        container.put_tensor(&format!("{prefix}.weights"), &[weights.len() / units, units], &weights);
    }

    pub fn restore(
        container: &Container,
        prefix: &str,
        settings: &RecursiveSettings,
        shape: Shape,
    ) -> Result<Self, Damage> {
        settings.check().map_err(|cause| cause.to_string())?;
        let labels: Vec<Label> = container.field(&format!("{prefix}.labels"))?;
        let weights: Vec<f32> = container.tensor(&format!("{prefix}.weights"))?;
        // The first test keeps a damaged shape from overflowing the layout's arithmetic.
        let layout = (shape.outputs.max(shape.features) <= weights.len())
            .then(|| Layout::new(settings, labels.len(), shape))
            .filter(|layout| weights.len() == layout.tiles / layout.width * layout.units)
            .ok_or_else(|| format!("the weights of {prefix} do not fit its settings"))?;
        let mut network = Self::zeroed(layout, labels);
        for (index, weight) in network.layout.weight_indices().zip(weights) {
            floats_mut(&mut network.weights)[index] = weight;
        }
        Ok(network)
    }
}
