//! Back-propagation through structure.

use pulp::Simd;
use treewise_core::tree::Forest;
use treewise_nn::simd::{Lanes, TILE, Tile, Vectorized, dispatch, floats, floats_mut};

use super::RecursiveNetwork;
use super::pass::{Pass, Step};

/// An output with a smaller error is not followed back.
const SETTLED: f32 = 1e-5;

/// The network's matrices turned round, each in its own place of the same layout.
pub(super) struct Transposed(Vec<Tile>);

impl Transposed {
    pub(super) fn new(network: &RecursiveNetwork) -> Self {
        let mut transposed = Self(vec![Tile::ZERO; network.weights.len()]);
        transposed.refresh(network);
        transposed
    }

    pub(super) fn refresh(&mut self, network: &RecursiveNetwork) {
        let layout = network.layout;
        let turned = floats_mut(&mut self.0);
        for position in 0..layout.positions {
            for (tile, rows) in network.weights[layout.matrix(position)].chunks(layout.units).enumerate() {
                let outputs = TILE.min(layout.units - tile * TILE);
                for (from, row) in rows.iter().enumerate() {
                    let column =
                        turned[layout.connection(position, tile * TILE, from)..].iter_mut().step_by(TILE);
                    column.zip(&row.0[..outputs]).for_each(|(slot, &weight)| *slot = weight);
                }
            }
        }
    }
}

/// Sums the gradients of forests.
pub(super) struct Gradient {
    /// Laid out like the network's weights.
    pub(super) total: Vec<Tile>,
    pass: Pass,
    /// The loss's derivative by each candidate's utility.
    errors: Vec<f32>,
    /// Its derivatives by each node's state and sum, valid where `reached` is set.
    by_state: Vec<Tile>,
    by_sum: Vec<Tile>,
    reached: Vec<bool>,
    /// For each child position, the steps that the gradient went through.
    taken: Vec<Vec<Step>>,
}

impl Gradient {
    pub(super) fn new(network: &RecursiveNetwork) -> Self {
        let (pass, errors, by_state, by_sum, reached) = Default::default();
        let (total, taken) =
            (vec![Tile::ZERO; network.weights.len()], vec![Vec::new(); network.layout.positions]);
        Self { total, pass, errors, by_state, by_sum, reached, taken }
    }

    /// Adds the gradient of a loss. `differentiate` turns the outputs into its derivatives by them.
    pub(super) fn add(
        &mut self,
        network: &RecursiveNetwork,
        transposed: &Transposed,
        forest: &Forest,
        differentiate: impl FnOnce(&mut [f32]),
    ) {
        self.pass.run(network, forest);
        self.errors.clone_from(&self.pass.utilities);
        differentiate(&mut self.errors);

        self.by_state.resize(self.pass.states.len(), Tile::ZERO);
        self.by_sum.resize(self.pass.states.len(), Tile::ZERO);
        self.reached.clear();
        self.reached.resize(forest.nodes().len() * network.layout.width(), false);
        self.taken.iter_mut().for_each(Vec::clear);
        dispatch(network.arch, Backward { network, transposed: &transposed.0, forest, gradient: self });
    }
}

struct Backward<'a> {
    network: &'a RecursiveNetwork,
    transposed: &'a [Tile],
    forest: &'a Forest,
    gradient: &'a mut Gradient,
}

impl Vectorized for Backward<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize, const B: usize>(self, lanes: Lanes<S, V>) {
        let RecursiveNetwork { layout, weights, .. } = self.network;
        let Gradient { total, pass, errors, by_state, by_sum, reached, taken } = self.gradient;
        let (width, states) = (layout.width(), &pass.states[..]);
        let mut flow = Flow { width, by_state, by_sum, reached };

        for (candidate, errors) in self.forest.candidates().iter().zip(errors.chunks(layout.shape.outputs)) {
            for (output, &error) in errors.iter().enumerate() {
                if error.abs() < SETTLED {
                    continue;
                }
                let root = candidate.root.index() * width;
                flow.reach(root);
                for (tile, at) in layout.output(output).enumerate() {
                    let slot = &mut flow.by_state[root + tile];
                    *slot = lanes.store(lanes.add_scaled(lanes.load(slot), error, &weights[at]));
                    total[at] =
                        lanes.store(lanes.add_scaled(lanes.load(&total[at]), error, &states[root + tile]));
                }
                if layout.shape.direct {
                    let [bias, base] = layout.direct(output);
                    floats_mut(total)[bias] += error;
                    floats_mut(total)[base] += error * candidate.base_score;
                }
            }
        }

        for batch in pass.batches.iter().rev() {
            let taken = &mut taken[batch.position];
            let first = taken.len();
            for &step in &pass.steps[batch.steps.clone()] {
                if flow.reached[step.node as usize] {
                    flow.through_node(lanes, step, states);
                    taken.push(step);
                }
            }
            let (blocks, single) = taken[first..].as_chunks::<B>();
            let (pairs, single) = single.as_chunks::<2>();
            for (tile, rows) in
                self.transposed[layout.matrix(batch.position)].chunks(layout.units).enumerate()
            {
                flow.pass_to_children(lanes, rows, tile, blocks);
                flow.pass_to_children(lanes, rows, tile, pairs);
                flow.pass_to_children(lanes, rows, tile, single.as_chunks::<1>().0);
            }
        }

        for &(leaf, label) in pass.leaves.iter().filter(|(leaf, _)| flow.reached[*leaf]) {
            for (tile, bias) in layout.bias().enumerate() {
                let at = leaf + tile;
                let by_sum = lanes.add_through_tanh(&flow.by_sum[at], &flow.by_state[at], &states[at]);
                total[bias] = lanes.store(lanes.add(by_sum, &total[bias]));
                if let Some(label) = label {
                    let slot = &mut total[layout.label(label).start + tile];
                    *slot = lanes.store(lanes.add(by_sum, slot));
                }
            }
        }

        for (leaf, features) in
            self.forest.features().iter().filter(|(leaf, _)| flow.reached[leaf.index() * width])
        {
            for (tile, at) in (leaf.index() * width..).take(width).enumerate() {
                let by_sum =
                    lanes.store(lanes.add_through_tanh(&flow.by_sum[at], &flow.by_state[at], &states[at]));
                for (number, &value) in features.iter().take(layout.shape.features).enumerate() {
                    let slot = &mut total[layout.feature(number).start + tile];
                    *slot = lanes.store(lanes.add_scaled(lanes.load(slot), value, &by_sum));
                }
            }
        }

        for (position, steps) in taken.iter().enumerate().filter(|(_, steps)| !steps.is_empty()) {
            for (tile, rows) in total[layout.matrix(position)].chunks_mut(layout.units).enumerate() {
                let (blocks, rest) = rows.as_chunks_mut::<B>();
                let done = blocks.len() * B;
                add_outer_products(lanes, blocks, 0, steps, floats(states), &flow.by_sum[tile..]);
                add_outer_products(
                    lanes,
                    rest.as_chunks_mut::<1>().0,
                    done,
                    steps,
                    floats(states),
                    &flow.by_sum[tile..],
                );
            }
        }
    }
}

/// The derivatives on their way down a forest.
struct Flow<'a> {
    width: usize,
    by_state: &'a mut [Tile],
    by_sum: &'a mut [Tile],
    reached: &'a mut [bool],
}

impl Flow<'_> {
    /// Clears a node's derivatives on the first visit, so that nodes off every path cost nothing.
    #[inline(always)]
    fn reach(&mut self, node: usize) {
        if !std::mem::replace(&mut self.reached[node], true) {
            // The first tile apart, which is usually the only one, and then needs no call.
            (self.by_state[node], self.by_sum[node]) = (Tile::ZERO, Tile::ZERO);
            for at in node + 1..node + self.width {
                (self.by_state[at], self.by_sum[at]) = (Tile::ZERO, Tile::ZERO);
            }
        }
    }

    /// Completes the derivative by the node's sum, and hands it to the prefix.
    #[inline(always)]
    fn through_node<S: Simd, const V: usize>(&mut self, lanes: Lanes<S, V>, step: Step, states: &[Tile]) {
        self.reach(step.prefix as usize);
        self.reach(step.child as usize);
        for tile in 0..self.width {
            let (node, prefix) = (step.node as usize + tile, step.prefix as usize + tile);
            let by_sum = lanes.add_through_tanh(&self.by_sum[node], &self.by_state[node], &states[node]);
            self.by_sum[node] = lanes.store(by_sum);
            self.by_sum[prefix] = lanes.store(lanes.add(by_sum, &self.by_sum[prefix]));
        }
    }

    #[inline(always)]
    fn pass_to_children<S: Simd, const V: usize, const N: usize>(
        &mut self,
        lanes: Lanes<S, V>,
        rows: &[Tile],
        tile: usize,
        blocks: &[[Step; N]],
    ) {
        for block in blocks {
            let products = lanes.products(rows, block.map(|step| floats(&self.by_sum[step.node as usize..])));
            for (step, product) in block.iter().zip(products) {
                let slot = &mut self.by_state[step.child as usize + tile];
                *slot = lanes.store(lanes.add(product, slot));
            }
        }
    }
}

/// Adds `state(child) ⊗ by_sum(node)` over `steps` to the rows of a matrix from `first_unit` on,
/// keeping `N` rows in registers at a time.
#[inline(always)]
fn add_outer_products<S: Simd, const V: usize, const N: usize>(
    lanes: Lanes<S, V>,
    blocks: &mut [[Tile; N]],
    first_unit: usize,
    steps: &[Step],
    states: &[f32],
    by_sum: &[Tile],
) {
    for (index, rows) in blocks.iter_mut().enumerate() {
        let mut sums = [lanes.load(&Tile::ZERO); N];
        for step in steps {
            let inputs = &states[step.child as usize * TILE + first_unit + index * N..][..N];
            let by_sum = &by_sum[step.node as usize];
            for (sum, &input) in sums.iter_mut().zip(inputs) {
                *sum = lanes.add_scaled(*sum, input, by_sum);
            }
        }
        for (row, sum) in rows.iter_mut().zip(sums) {
            *row = lanes.store(lanes.add(sum, row));
        }
    }
}
