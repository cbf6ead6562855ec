//! The forward pass over a forest: each shared node once, and like nodes in batches.

use std::ops::Range;

use pulp::Simd;
use treewise_core::tree::Forest;
use treewise_nn::simd::{Lanes, Tile, Vectorized, dispatch, floats};

use super::RecursiveNetwork;

/// `sum(node) = sum(prefix) + W · state(child)`. Each field is the first tile of that node's vector.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) node: u32,
    pub(super) prefix: u32,
    pub(super) child: u32,
}

/// Steps that use the same matrix and do not depend on one another.
pub(super) struct Batch {
    pub(super) position: usize,
    pub(super) steps: Range<usize>,
}

/// The working memory of a [`RecursiveNetwork`]: the states of one forest.
#[derive(Default)]
pub struct Pass {
    /// Each leaf's first tile, and its label's number if the network knows it.
    pub(super) leaves: Vec<(usize, Option<usize>)>,
    pub(super) steps: Vec<Step>,
    pub(super) batches: Vec<Batch>,
    /// Before tanh.
    sums: Vec<Tile>,
    pub(super) states: Vec<Tile>,
    pub(super) utilities: Vec<f32>,
}

treewise_core::opaque_debug!(Pass);

impl Pass {
    pub(super) fn run(&mut self, network: &RecursiveNetwork, forest: &Forest) {
        self.schedule(network, forest);
        let tiles = forest.nodes().len() * network.layout.width();
        if self.sums.len() < tiles {
            self.sums.resize(tiles, Tile::ZERO);
            self.states.resize(tiles, Tile::ZERO);
        }
        dispatch(network.arch, Forward { network, forest, pass: self });
    }

    fn schedule(&mut self, network: &RecursiveNetwork, forest: &Forest) {
        self.leaves.clear();
        self.steps.clear();
        self.batches.clear();
        let width = network.layout.width() as u32;
        let (mut batch_position, mut batch_first) = (usize::MAX, 0);
        for (node, index) in forest.nodes().iter().zip(0..) {
            if node.arity == 0 {
                self.leaves.push(((index * width) as usize, network.label_numbers.get(&node.label).copied()));
                continue;
            }
            let position = network.layout.positions.min(node.arity as usize) - 1;
            if position != batch_position || node.prefix.0.max(node.child.0) >= batch_first {
                (batch_position, batch_first) = (position, index);
                self.end_batch();
                self.batches.push(Batch { position, steps: self.steps.len()..self.steps.len() });
            }
            self.steps.push(Step {
                node: index * width,
                prefix: node.prefix.0 * width,
                child: node.child.0 * width,
            });
        }
        self.end_batch();
    }

    fn end_batch(&mut self) {
        if let Some(batch) = self.batches.last_mut() {
            batch.steps.end = self.steps.len();
        }
    }
}

struct Forward<'a> {
    network: &'a RecursiveNetwork,
    forest: &'a Forest,
    pass: &'a mut Pass,
}

impl Vectorized for Forward<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize, const B: usize>(self, lanes: Lanes<S, V>) {
        let RecursiveNetwork { layout, weights, .. } = self.network;
        let Pass { leaves, steps, batches, sums, states, utilities } = self.pass;
        for &(leaf, label) in leaves.iter() {
            for (tile, bias) in weights[layout.bias()].iter().enumerate() {
                let mut sum = lanes.load(bias);
                if let Some(label) = label {
                    sum = lanes.add(sum, &weights[layout.label(label).start + tile]);
                }
                sums[leaf + tile] = lanes.store(sum);
                states[leaf + tile] = lanes.store(lanes.tanh(sum));
            }
        }
        for (leaf, features) in self.forest.features() {
            for (tile, at) in (leaf.index() * layout.width()..).take(layout.width()).enumerate() {
                let mut sum = lanes.load(&sums[at]);
                for (number, &value) in features.iter().take(layout.shape.features).enumerate() {
                    sum = lanes.add_scaled(sum, value, &weights[layout.feature(number).start + tile]);
                }
                sums[at] = lanes.store(sum);
                states[at] = lanes.store(lanes.tanh(sum));
            }
        }
        for batch in batches.iter() {
            let (blocks, rest) = steps[batch.steps.clone()].as_chunks::<B>();
            let (pairs, single) = rest.as_chunks::<2>();
            for (tile, rows) in weights[layout.matrix(batch.position)].chunks(layout.units).enumerate() {
                advance(lanes, rows, tile, blocks, sums, states);
                advance(lanes, rows, tile, pairs, sums, states);
                advance(lanes, rows, tile, single.as_chunks::<1>().0, sums, states);
            }
        }
        utilities.clear();
        for candidate in self.forest.candidates() {
            let state = &states[candidate.root.index() * layout.width()..];
            for output in 0..layout.shape.outputs {
                let mut utility = lanes.dot(&weights[layout.output(output)], state);
                if layout.shape.direct {
                    let [bias, base] = layout.direct(output).map(|index| floats(weights)[index]);
                    utility += bias + base * candidate.base_score;
                }
                utilities.push(utility);
            }
        }
    }
}

/// Computes one tile of each node in `blocks`.
#[inline(always)]
fn advance<S: Simd, const V: usize, const N: usize>(
    lanes: Lanes<S, V>,
    rows: &[Tile],
    tile: usize,
    blocks: &[[Step; N]],
    sums: &mut [Tile],
    states: &mut [Tile],
) {
    for block in blocks {
        let products = lanes.products(rows, block.map(|step| floats(&states[step.child as usize..])));
        for (step, product) in block.iter().zip(products) {
            let sum = lanes.add(product, &sums[step.prefix as usize + tile]);
            sums[step.node as usize + tile] = lanes.store(sum);
            states[step.node as usize + tile] = lanes.store(lanes.tanh(sum));
        }
    }
}
