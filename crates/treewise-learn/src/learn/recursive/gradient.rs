//! The gradient of a loss on forests: back through the output layer, then through the cell.

use treewise_core::tree::Forest;
use treewise_nn::simd::{Tile, floats_mut};

use super::RecursiveNetwork;
use super::cell::Backward;
use super::pass::{Pass, forward};

/// An output with a smaller gradient is not back-propagated.
const MIN_GRADIENT: f32 = 1e-5;

/// Sums the gradients of forests.
#[derive(Default)]
pub(super) struct Gradient {
    /// Laid out like the network's weights.
    pub(super) total: Vec<Tile>,
    pass: Pass,
    cell: Backward,
}

impl Gradient {
    pub(super) fn new(network: &RecursiveNetwork) -> Self {
        Self { total: vec![Tile::ZERO; network.weights.len()], ..Self::default() }
    }

    /// Adds the gradient of a loss. `differentiate` replaces the outputs with the loss's gradient in them,
    /// and `transposed` comes from [`RecursiveNetwork::transpose`].
    pub(super) fn add(
        &mut self,
        network: &RecursiveNetwork,
        transposed: &[Tile],
        forest: &Forest,
        differentiate: impl FnOnce(&mut [f32]),
    ) {
        forward(&mut self.pass, network, forest);
        differentiate(&mut self.pass.outputs);
        backward(self, network, transposed, forest);
    }
}

treewise_nn::vectorized! {
    fn backward(gradient: &'a mut Gradient, network: &'a RecursiveNetwork, transposed: &'a [Tile], forest: &'a Forest)
    with (simd = network.arch) {
        let (RecursiveNetwork { layout, weights, .. }, Gradient { total, pass, cell }) = (network, gradient);
        cell.reset(layout, forest);
        for (candidate, d_outputs) in forest.candidates().iter().zip(pass.outputs.chunks(layout.outputs.rows)) {
            let root = candidate.root.index() * layout.width;
            for (output, &d_output) in d_outputs.iter().enumerate() {
                if d_output.abs() < MIN_GRADIENT {
                    continue;
                }
                let row = layout.outputs.row(output);
                for (tile, d_state) in cell.d_state(root).iter_mut().enumerate() {
                    simd.accumulate(d_state, d_output, &weights[row + tile]);
                    simd.accumulate(&mut total[row + tile], d_output, &pass.cell.states[root + tile]);
                }
                if let Some([bias, base]) = layout.direct(output) {
                    floats_mut(total)[bias] += d_output;
                    floats_mut(total)[base] += d_output * candidate.base_score;
                }
            }
        }
        cell.run::<S, V, B>(simd, layout, forest, (&pass.schedule, &pass.cell), transposed, total);
    }
}
