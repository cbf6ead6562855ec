//! A dense layer without a bias, and where layers lie among the weights.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::embedding::Table;
use crate::simd::{ARCH, TILE, Tile, floats, floats_mut};

/// Places a network's layers one after another in its array of weights.
#[derive(Default)]
pub struct Allocator {
    /// The tiles given out so far.
    pub tiles: usize,
}

impl Allocator {
    /// A table whose rows are `width` tiles long.
    pub fn table(&mut self, rows: usize, width: usize) -> Table {
        let first = self.tiles;
        self.tiles += rows * width;
        Table { first, width, rows }
    }

    /// A matrix from so many `inputs` to `width` tiles of outputs.
    pub fn dense(&mut self, inputs: usize, width: usize) -> Dense {
        Dense { first: self.table(inputs, width).first, inputs, width }
    }
}

/// Where a matrix lies among the weights. It is stored in panels, one for each tile of outputs, and
/// a panel has one tile for each input. A product thus reads the weights in order.
#[derive(Clone, Copy, Debug)]
pub struct Dense {
    first: usize,
    inputs: usize,
    /// The tiles in a vector of outputs.
    pub width: usize,
}

impl Dense {
    #[inline(always)]
    pub fn tiles(self) -> Range<usize> {
        self.first..self.first + self.width * self.inputs
    }

    #[inline(always)]
    pub fn panels(self, weights: &[Tile]) -> impl Iterator<Item = &[Tile]> {
        weights[self.tiles()].chunks(self.inputs)
    }

    /// The matrix of so many tiles of the outputs.
    #[inline(always)]
    pub fn part(self, tiles: Range<usize>) -> Self {
        Self { first: self.first + tiles.start * self.inputs, width: tiles.len(), ..self }
    }

    /// The index among all floats of the weight from an input to an output.
    #[inline(always)]
    pub fn index(self, input: usize, output: usize) -> usize {
        (self.first + output / TILE * self.inputs + input) * TILE + output % TILE
    }

    /// Replaces `outputs` with the product for each vector in `inputs`. No bit of a product depends
    /// on the other vectors.
    pub fn forward(self, weights: &[Tile], inputs: &[Tile], outputs: &mut Vec<Tile>) {
        outputs.resize(inputs.len() / self.inputs.div_ceil(TILE) * self.width, Tile::ZERO);
        self.forward_into(weights, inputs, outputs);
    }

    /// The same into `outputs` of the right length.
    pub fn forward_into(self, weights: &[Tile], inputs: &[Tile], outputs: &mut [Tile]) {
        multiply(self, weights, inputs, outputs);
    }

    /// Adds the matrix's gradient to its place in `gradient`, and returns that of the `inputs`.
    pub fn backward(
        self,
        weights: &[Tile],
        inputs: &[Tile],
        d_outputs: &[Tile],
        gradient: &mut [Tile],
    ) -> Vec<Tile> {
        let (count, padded) = (d_outputs.len() / self.width, self.inputs.next_multiple_of(TILE));
        let mut d_inputs = vec![Tile::ZERO; inputs.len()];
        let inputs = MatRef::from_column_major_slice(floats(inputs), padded, count).subrows(0, self.inputs);
        let d_outputs = MatRef::from_column_major_slice(floats(d_outputs), self.width * TILE, count);
        let d_panels = gradient[self.tiles()].chunks_mut(self.inputs);
        for (tile, (panel, d_panel)) in self.panels(weights).zip(d_panels).enumerate() {
            let d_outputs = d_outputs.subrows(tile * TILE, TILE);
            let panel = MatRef::from_column_major_slice(floats(panel), TILE, self.inputs);
            let sums = MatMut::from_column_major_slice_mut(floats_mut(&mut d_inputs), padded, count);
            matmul(sums.subrows_mut(0, self.inputs), Accum::Add, panel.transpose(), d_outputs, 1.0, Par::Seq);
            let d_panel = MatMut::from_column_major_slice_mut(floats_mut(d_panel), TILE, self.inputs);
            matmul(d_panel, Accum::Add, d_outputs, inputs.transpose(), 1.0, Par::Seq);
        }
        d_inputs
    }

    /// Writes the transpose of a square matrix to the same place in `transposed`.
    pub fn transpose(self, weights: &[Tile], transposed: &mut [Tile]) {
        for (tile, panel) in self.panels(weights).enumerate() {
            let outputs = TILE.min(self.inputs - tile * TILE);
            for (input, row) in panel.iter().enumerate() {
                let column =
                    floats_mut(transposed)[self.index(tile * TILE, input)..].iter_mut().step_by(TILE);
                column.zip(&row.0[..outputs]).for_each(|(slot, &weight)| *slot = weight);
            }
        }
    }
}

crate::vectorized! {
    fn multiply(layer: Dense, weights: &'a [Tile], inputs: &'a [Tile], outputs: &'a mut [Tile]) with (simd = *ARCH) {
        let (count, size) = (outputs.len() / layer.width, layer.inputs.div_ceil(TILE));
        for (tile, panel) in layer.panels(weights).enumerate() {
            for first in (0..count).step_by(B) {
                // A short last batch repeats its last vector.
                let mut batch = [&[][..]; B];
                for (place, input) in batch.iter_mut().enumerate() {
                    *input = floats(&inputs[(first + place).min(count - 1) * size..][..size]);
                }
                for (vector, product) in (first..count).zip(simd.products(panel, batch)) {
                    outputs[vector * layer.width + tile] = simd.store(product);
                }
            }
        }
    }
}
