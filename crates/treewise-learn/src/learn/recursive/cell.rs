//! The tanh cell: `state(node) = tanh(bias + label + features + Σ W_k · state(child k))`.
//!
//! A forest is binarised, so the sum grows one child at a time: a node's pre-activation is its prefix's
//! plus the term of its last child. The rest of the network sees only the states and their gradients.

use treewise_core::tree::Forest;
use treewise_nn::simd::{Simd, TILE, Tile, TileOps, floats};

use super::RecursiveNetwork;
use super::layout::Layout;
use super::schedule::{Schedule, Step};

/// The state of every node, from the leaves up.
#[derive(Default)]
pub(super) struct Forward {
    /// The pre-activations.
    sums: Vec<Tile>,
    pub(super) states: Vec<Tile>,
}

impl Forward {
    #[inline(always)]
    pub(super) fn run<S: Simd, const V: usize, const B: usize>(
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

/// Back-propagation through structure (Goller and Küchler). `d_x` is the loss's gradient in `x`.
#[derive(Default)]
pub(super) struct Backward {
    width: usize,
    /// For each node, and valid only where `reached` is set.
    d_states: Vec<Tile>,
    d_sums: Vec<Tile>,
    reached: Vec<bool>,
    /// For each child position, the steps that the gradient went through.
    taken: Vec<Vec<Step>>,
}

impl Backward {
    pub(super) fn reset(&mut self, layout: &Layout, forest: &Forest) {
        self.width = layout.width;
        self.reached.clear();
        self.reached.resize(forest.nodes().len() * layout.width, false);
        self.d_states.resize(self.reached.len().max(self.d_states.len()), Tile::ZERO);
        self.d_sums.resize(self.d_states.len(), Tile::ZERO);
        self.taken.resize(layout.matrices.len(), Vec::new());
        self.taken.iter_mut().for_each(Vec::clear);
    }

    /// The gradient in a node's state, for the output layer to add to.
    #[inline(always)]
    pub(super) fn d_state(&mut self, node: usize) -> &mut [Tile] {
        self.reach(node);
        &mut self.d_states[node..][..self.width]
    }

    /// Takes the gradients down to the leaves, and adds that of the cell's weights to `total`.
    #[inline(always)]
    pub(super) fn run<S: Simd, const V: usize, const B: usize>(
        &mut self,
        simd: TileOps<S, V>,
        layout: &Layout,
        forest: &Forest,
        (schedule, forward): (&Schedule, &Forward),
        transposed: &[Tile],
        total: &mut [Tile],
    ) {
        let (width, states) = (self.width, &forward.states[..]);
        let mut taken = std::mem::take(&mut self.taken);
        for batch in schedule.batches.iter().rev() {
            let taken = &mut taken[batch.position];
            let first = taken.len();
            for &step in &schedule.steps[batch.steps.clone()] {
                if self.reached[step.node as usize] {
                    self.pass_to_prefix(simd, step, states);
                    taken.push(step);
                }
            }
            let (blocks, rest) = taken[first..].as_chunks::<B>();
            let (pairs, single) = rest.as_chunks::<2>();
            for (tile, panel) in layout.matrices[batch.position].panels(transposed).enumerate() {
                self.pass_to_children(simd, panel, tile, blocks);
                self.pass_to_children(simd, panel, tile, pairs);
                self.pass_to_children(simd, panel, tile, single.as_chunks::<1>().0);
            }
        }

        let Self { d_states, d_sums, reached, .. } = self;
        for &(leaf, label) in schedule.leaves.iter().filter(|(leaf, _)| reached[*leaf]) {
            for (tile, at) in (leaf..leaf + width).enumerate() {
                let d_sum = simd.add_tanh_gradient(&d_sums[at], &d_states[at], &states[at]);
                let bias = &mut total[layout.bias.first + tile];
                *bias = simd.store(simd.add(d_sum, bias));
                if let Some(label) = label {
                    let embedding = &mut total[layout.labels.row(label) + tile];
                    *embedding = simd.store(simd.add(d_sum, embedding));
                }
            }
        }
        for (leaf, features) in forest.features().iter().filter(|(leaf, _)| reached[leaf.index() * width]) {
            for (tile, at) in (leaf.index() * width..).take(width).enumerate() {
                let d_sum = simd.store(simd.add_tanh_gradient(&d_sums[at], &d_states[at], &states[at]));
                for (row, &value) in features.iter().take(layout.features.rows).enumerate() {
                    simd.accumulate(&mut total[layout.features.row(row) + tile], value, &d_sum);
                }
            }
        }
        for (matrix, steps) in layout.matrices.iter().zip(&taken).filter(|(_, steps)| !steps.is_empty()) {
            for (tile, panel) in total[matrix.tiles()].chunks_mut(layout.units).enumerate() {
                let (blocks, rest) = panel.as_chunks_mut::<B>();
                let (done, singles) = (blocks.len() * B, rest.as_chunks_mut::<1>().0);
                add_outer_products(simd, blocks, 0, steps, floats(states), &d_sums[tile..]);
                add_outer_products(simd, singles, done, steps, floats(states), &d_sums[tile..]);
            }
        }
        self.taken = taken;
    }

    /// Clears a node's gradients on the first visit, so that nodes which no gradient reaches cost nothing.
    #[inline(always)]
    fn reach(&mut self, node: usize) {
        if !std::mem::replace(&mut self.reached[node], true) {
            // The first tile is usually the only one, and clearing it apart spares a call to `memset`.
            (self.d_states[node], self.d_sums[node]) = (Tile::ZERO, Tile::ZERO);
            for at in node + 1..node + self.width {
                (self.d_states[at], self.d_sums[at]) = (Tile::ZERO, Tile::ZERO);
            }
        }
    }

    /// Completes the gradient in the node's pre-activation, and adds it to the prefix's.
    #[inline(always)]
    fn pass_to_prefix<S: Simd, const V: usize>(&mut self, simd: TileOps<S, V>, step: Step, states: &[Tile]) {
        self.reach(step.prefix as usize);
        self.reach(step.child as usize);
        for tile in 0..self.width {
            let (node, prefix) = (step.node as usize + tile, step.prefix as usize + tile);
            let d_sum = simd.add_tanh_gradient(&self.d_sums[node], &self.d_states[node], &states[node]);
            self.d_sums[node] = simd.store(d_sum);
            self.d_sums[prefix] = simd.store(simd.add(d_sum, &self.d_sums[prefix]));
        }
    }

    /// Adds `Wᵀ · d_sum(node)` to one tile of `d_state(child)`.
    #[inline(always)]
    fn pass_to_children<S: Simd, const V: usize, const N: usize>(
        &mut self,
        simd: TileOps<S, V>,
        panel: &[Tile],
        tile: usize,
        blocks: &[[Step; N]],
    ) {
        for block in blocks {
            let products = simd.products(panel, block.map(|step| floats(&self.d_sums[step.node as usize..])));
            for (step, product) in block.iter().zip(products) {
                let d_state = &mut self.d_states[step.child as usize + tile];
                *d_state = simd.store(simd.add(product, d_state));
            }
        }
    }
}

/// Adds `state(child) ⊗ d_sum(node)` over `steps` to the rows of a panel from `first_unit` on,
/// keeping `N` rows in registers at a time.
#[inline(always)]
fn add_outer_products<S: Simd, const V: usize, const N: usize>(
    simd: TileOps<S, V>,
    blocks: &mut [[Tile; N]],
    first_unit: usize,
    steps: &[Step],
    states: &[f32],
    d_sums: &[Tile],
) {
    for (index, rows) in blocks.iter_mut().enumerate() {
        let mut sums = [simd.load(&Tile::ZERO); N];
        for step in steps {
            let inputs = &states[step.child as usize * TILE + first_unit + index * N..][..N];
            let d_sum = &d_sums[step.node as usize];
            for (sum, &input) in sums.iter_mut().zip(inputs) {
                *sum = simd.add_scaled(*sum, input, d_sum);
            }
        }
        for (row, sum) in rows.iter_mut().zip(sums) {
            *row = simd.store(simd.add(sum, row));
        }
    }
}
