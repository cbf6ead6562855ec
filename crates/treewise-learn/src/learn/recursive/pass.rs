//! The forward pass over a forest: the cell, then the output layer on each candidate's root.

use treewise_core::Result;
use treewise_core::tree::Forest;
use treewise_nn::simd::floats;

use super::cell::Forward;
use super::network::{DIVERGED, RecursiveNetwork};
use super::schedule::Schedule;
use crate::learn::Utility;

/// The working memory of a [`RecursiveNetwork`]: the activations on one forest.
#[derive(Default)]
pub struct Pass {
    pub(super) schedule: Schedule,
    pub(super) cell: Forward,
    pub(super) outputs: Vec<f32>,
}

treewise_core::opaque_debug!(Pass);

treewise_nn::vectorized! {
    pub(super) fn forward(pass: &'a mut Pass, network: &'a RecursiveNetwork, forest: &'a Forest)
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
