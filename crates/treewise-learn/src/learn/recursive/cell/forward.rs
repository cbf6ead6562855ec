//! The state of every node, from the leaves up.

use treewise_core::tree::Forest;
use treewise_nn::simd::{Simd, Tile, TileOps, floats};

use crate::learn::recursive::RecursiveNetwork;
use crate::learn::recursive::schedule::{Schedule, Step};

/// A vector for each node.
#[derive(Default)]
pub(crate) struct Forward {
    /// The pre-activations.
    sums: Vec<Tile>,
    pub(crate) states: Vec<Tile>,
}

impl Forward {
    #[inline(always)]
    pub(crate) fn run<S: Simd, const V: usize, const B: usize>(
        &mut self,
        simd: TileOps<S, V>,
        network: &RecursiveNetwork,
        forest: &Forest,
        schedule: &Schedule,
    ) {
        let RecursiveNetwork { layout, weights, .. } = network;
        let tiles = self.sums.len().max(forest.nodes().len() * layout.width);
        self.sums.resize(tiles, Tile::ZERO);
        self.states.resize(tiles, Tile::ZERO);
        let (sums, states) = (&mut self.sums[..], &mut self.states[..]);
        for &(leaf, label) in &schedule.leaves {
            for (tile, bias) in weights[layout.bias.tiles()].iter().enumerate() {
                let mut sum = simd.load(bias);
                if let Some(label) = label {
                    sum = simd.add(sum, &weights[layout.labels.row(label) + tile]);
                }
                (sums[leaf + tile], states[leaf + tile]) = (simd.store(sum), simd.store(simd.tanh(sum)));
            }
        }
        for (leaf, features) in forest.features() {
            for (tile, at) in (leaf.index() * layout.width..).take(layout.width).enumerate() {
                let mut sum = simd.load(&sums[at]);
                for (row, &value) in features.iter().take(layout.features.rows).enumerate() {
                    sum = simd.add_scaled(sum, value, &weights[layout.features.row(row) + tile]);
                }
                (sums[at], states[at]) = (simd.store(sum), simd.store(simd.tanh(sum)));
            }
        }
        for batch in &schedule.batches {
            let (blocks, rest) = schedule.steps[batch.steps.clone()].as_chunks::<B>();
            let (pairs, single) = rest.as_chunks::<2>();
            for (tile, panel) in layout.matrices[batch.position].panels(weights).enumerate() {
                add_children(simd, panel, tile, blocks, sums, states);
                add_children(simd, panel, tile, pairs, sums, states);
                add_children(simd, panel, tile, single.as_chunks::<1>().0, sums, states);
            }
        }
    }
}

/// Computes one tile of each node in `blocks`. The product, the sum and tanh all stay in registers.
#[inline(always)]
fn add_children<S: Simd, const V: usize, const N: usize>(
    simd: TileOps<S, V>,
    panel: &[Tile],
    tile: usize,
    blocks: &[[Step; N]],
    sums: &mut [Tile],
    states: &mut [Tile],
) {
    for block in blocks {
        let products = simd.products(panel, block.map(|step| floats(&states[step.child as usize..])));
        for (step, product) in block.iter().zip(products) {
            let sum = simd.add(product, &sums[step.prefix as usize + tile]);
            sums[step.node as usize + tile] = simd.store(sum);
            states[step.node as usize + tile] = simd.store(simd.tanh(sum));
        }
    }
}
