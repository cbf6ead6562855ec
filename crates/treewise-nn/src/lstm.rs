//! Long short-term memory (Hochreiter and Schmidhuber), with a forget gate, over a batch of sequences.

use std::ops::Range;

use rand::Rng;
use rten_simd::SimdUnaryOp;
use rten_vecmath::{Sigmoid, Tanh};

use crate::embedding::Table;
use crate::matrix::{Packed, Write, rows_of};
use crate::simd::{NEGLIGIBLE, TILE, Tile, floats, floats_mut, flush};
use crate::{Allocator, Linear};

/// The input, forget and output gates, and then the candidate for the cell.
const GATES: usize = 4;

/// Where the layer lies among the weights.
#[derive(Clone, Copy, Debug)]
pub struct Lstm {
    input: Linear,
    recurrent: Table,
    /// The tiles in a state.
    pub width: usize,
    reads_backwards: bool,
}

/// What the backward pass needs of the forward pass. All lists have a row for each input.
pub struct LstmPass {
    pub states: Vec<Tile>,
    gates: Vec<Tile>,
    cells: Vec<Tile>,
    /// For each step, the rows that it reads. A sequence keeps its place, since the longest come first.
    steps: Vec<Vec<usize>>,
}

impl Allocator {
    /// A layer from so many tiles of `inputs` to a state of `width` tiles.
    pub fn lstm(&mut self, inputs: usize, width: usize, reads_backwards: bool) -> Lstm {
        let (input, recurrent) =
            (self.linear(inputs, GATES * width), self.table(width * TILE, GATES * width));
        Lstm { input, recurrent, width, reads_backwards }
    }
}

pub(crate) fn row(tiles: &[Tile], row: usize, width: usize) -> &[Tile] {
    &tiles[row * width..][..width]
}

pub(crate) fn row_mut(tiles: &mut [Tile], row: usize, width: usize) -> &mut [Tile] {
    &mut tiles[row * width..][..width]
}

pub(crate) fn gather(tiles: &[Tile], rows: &[usize], width: usize) -> Vec<Tile> {
    Vec::from_iter(rows.iter().map(|&number| row(tiles, number, width))).concat()
}

impl Lstm {
    /// The forget gate starts half open and more, so that early gradients reach far.
    pub fn randomize(self, weights: &mut [Tile], random: &mut impl Rng) {
        self.input.randomize(weights, 0.6, random);
        self.recurrent.randomize(weights, 0.6, random);
        row_mut(&mut weights[self.input.bias.tiles()], 1, self.width).fill(Tile([1.0; TILE]));
    }

    fn steps(self, sequences: &[Range<usize>]) -> Vec<Vec<usize>> {
        let mut sequences = sequences.to_vec();
        sequences.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
        let step = |time: usize| {
            let running = sequences.iter().take_while(|rows| time < rows.len());
            running
                .map(|rows| if self.reads_backwards { rows.end - 1 - time } else { rows.start + time })
                .collect()
        };
        (0..sequences.first().map_or(0, Range::len)).map(step).collect()
    }

    /// Runs over each of the `sequences`, which are rows of `inputs`.
    pub fn forward(self, weights: &[Tile], inputs: &[Tile], sequences: &[Range<usize>]) -> LstmPass {
        let (width, units, steps) = (self.width, self.width * TILE, self.steps(sequences));
        let (mut gates, recurrent) =
            (self.input.forward(weights, inputs), Packed::new(self.recurrent.matrix(weights)));
        let [mut states, mut cells] = [(); 2].map(|()| vec![Tile::ZERO; gates.len() / GATES]);
        let [mut state, mut cell] =
            [(); 2].map(|()| vec![Tile::ZERO; steps.first().map_or(0, Vec::len) * width]);
        for rows in &steps {
            let mut sums = gather(&gates, rows, GATES * width);
            recurrent.multiply(
                floats_mut(&mut sums),
                Write::Add,
                rows_of(&state[..rows.len() * width], width),
            );
            for (place, &number) in rows.iter().enumerate() {
                let sums = row_mut(&mut sums, place, GATES * width);
                let (opened, candidate) = floats_mut(sums).split_at_mut(3 * units);
                Sigmoid {}.map_mut(opened);
                Tanh {}.map_mut(candidate);
                let [input, forget, output] = [0, 1, 2].map(|gate| &opened[gate * units..][..units]);
                let (state, cell) = (row_mut(&mut state, place, width), row_mut(&mut cell, place, width));
                for (unit, cell) in floats_mut(cell)[..units].iter_mut().enumerate() {
                    *cell = forget[unit] * *cell + input[unit] * candidate[unit];
                }
                state.copy_from_slice(cell);
                Tanh {}.map_mut(floats_mut(state));
                floats_mut(state).iter_mut().zip(output).for_each(|(state, output)| *state *= output);
                row_mut(&mut gates, number, GATES * width).copy_from_slice(sums);
                row_mut(&mut states, number, width).copy_from_slice(state);
                row_mut(&mut cells, number, width).copy_from_slice(cell);
            }
        }
        LstmPass { states, gates, cells, steps }
    }

    /// Back-propagation through time. Adds the layer's gradient to its place in `gradient`, and returns that of
    /// the `inputs`.
    pub fn backward(
        self,
        weights: &[Tile],
        (inputs, pass): (&[Tile], &LstmPass),
        d_states: &[Tile],
        gradient: &mut [Tile],
    ) -> Vec<Tile> {
        let (width, units, steps) = (self.width, self.width * TILE, &pass.steps);
        let transposed = Packed::new(self.recurrent.matrix(weights).transposed());
        let (mut d_gates, mut earlier_states) =
            (vec![Tile::ZERO; pass.gates.len()], vec![Tile::ZERO; d_states.len()]);
        let [mut d_state, mut d_cell] =
            [(); 2].map(|()| vec![Tile::ZERO; steps.first().map_or(0, Vec::len) * width]);
        let (mut squashed, nothing) = (pass.cells.clone(), vec![Tile::ZERO; width]);
        Tanh {}.map_mut(floats_mut(&mut squashed));
        for (time, rows) in steps.iter().enumerate().rev() {
            for (place, &number) in rows.iter().enumerate() {
                let before = time.checked_sub(1).map(|time| steps[time][place]);
                let of_before = |tiles| before.map_or(&nothing[..], |before| row(tiles, before, width));
                row_mut(&mut earlier_states, number, width).copy_from_slice(of_before(&pass.states));
                let [input, forget, output, candidate] =
                    [0, 1, 2, 3].map(|gate| &floats(row(&pass.gates, GATES * number + gate, width))[..units]);
                let [from_above, squashed, from_later, earlier_cell] = [
                    row(d_states, number, width),
                    row(&squashed, number, width),
                    row(&d_state, place, width),
                    of_before(&pass.cells),
                ]
                .map(|tiles| &floats(tiles)[..units]);
                let (d_input, rest) =
                    floats_mut(row_mut(&mut d_gates, number, GATES * width)).split_at_mut(units);
                let (d_forget, rest) = rest.split_at_mut(units);
                let (d_output, d_candidate) = rest.split_at_mut(units);
                for (unit, d_cell) in
                    floats_mut(row_mut(&mut d_cell, place, width))[..units].iter_mut().enumerate()
                {
                    let (input, forget, output, candidate) =
                        (input[unit], forget[unit], output[unit], candidate[unit]);
                    let d_state = flush(from_above[unit] + from_later[unit], NEGLIGIBLE);
                    let total =
                        flush(*d_cell + d_state * output * (1.0 - squashed[unit].powi(2)), NEGLIGIBLE);
                    d_input[unit] = total * candidate * input * (1.0 - input);
                    d_forget[unit] = total * earlier_cell[unit] * forget * (1.0 - forget);
                    d_output[unit] = d_state * squashed[unit] * output * (1.0 - output);
                    d_candidate[unit] = total * input * (1.0 - candidate * candidate);
                    *d_cell = total * forget;
                }
            }
            let (d_sums, d_state) =
                (gather(&d_gates, rows, GATES * width), &mut d_state[..rows.len() * width]);
            transposed.multiply(floats_mut(d_state), Write::Replace, rows_of(&d_sums, GATES * width));
        }
        self.recurrent.add_gradient(&earlier_states, &d_gates, gradient);
        self.input.backward(weights, inputs, &d_gates, gradient)
    }
}
