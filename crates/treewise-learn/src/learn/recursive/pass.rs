//! The passes over a forest: through the cell and the output layer on each candidate's root, and back.

use treewise_core::Result;
use treewise_core::tree::Forest;
use treewise_nn::simd::{Tile, floats, floats_mut};

use super::cell::{Backward, Forward};
use super::network::{DIVERGED, RecursiveNetwork};
use super::schedule::Schedule;
use crate::learn::Utility;

/// The working memory of a [`RecursiveNetwork`]: the activations on one forest.
#[derive(Default)]
pub struct Pass {
    schedule: Schedule,
    cell: Forward,
    outputs: Vec<f32>,
}

treewise_nn::vectorized! {
    fn forward(pass: &'a mut Pass, network: &'a RecursiveNetwork, forest: &'a Forest)
    with (simd = network.arch) {
        let RecursiveNetwork { layout, weights, .. } = network;
        pass.schedule.plan(network, forest);
        pass.cell.run::<S, V, B>(simd, network, forest, &pass.schedule);
        pass.outputs.clear();
        for candidate in forest.candidates() {
            let state = &pass.cell.states[candidate.root.index() * layout.width..];
            for output in 0..layout.outputs.rows {
                let mut score = simd.dot(&weights[layout.outputs.row(output)..][..layout.width], state);
                if let Some([bias, base]) = layout.direct(output) {
                    score += floats(weights)[bias] + floats(weights)[base] * candidate.base_score;
                }
                pass.outputs.push(score);
            }
        }
    }
}

/// A network with several outputs gives those of each candidate in turn.
impl Utility for RecursiveNetwork {
    type Scratch = Pass;

    fn score_into(&self, forest: &Forest, pass: &mut Pass, scores: &mut Vec<f64>) -> Result<()> {
        forward(pass, self, forest);
        scores.clear();
        scores.extend(pass.outputs.iter().copied().map(f64::from));
        if scores.iter().all(|score| score.is_finite()) { Ok(()) } else { Err(DIVERGED) }
    }
}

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
