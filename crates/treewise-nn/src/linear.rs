//! An affine layer for batches of many vectors. For a few at a time, [`Dense`](crate::Dense) is faster.

use rand::{Rng, RngExt};
use rten_tensor::prelude::*;

use crate::Allocator;
use crate::embedding::Table;
use crate::matrix::{Matrix, Write, multiply, rows_of};
use crate::simd::{TILE, Tile, add_scaled, floats_mut};

/// Where a matrix with a row for each input, and a bias, lie among the weights.
#[derive(Clone, Copy, Debug)]
pub struct Linear {
    matrix: Table,
    pub bias: Table,
}

impl Allocator {
    /// A layer from so many tiles of `inputs` to so many of `outputs`.
    pub fn linear(&mut self, inputs: usize, outputs: usize) -> Linear {
        Linear { matrix: self.table(inputs * TILE, outputs), bias: self.table(1, outputs) }
    }
}

impl Table {
    /// Uniform noise whose variance is `gain² / rows`, so that a product keeps the scale of its input.
    pub fn randomize(self, weights: &mut [Tile], gain: f32, random: &mut impl Rng) {
        let bound = gain * (3.0 / self.rows as f32).sqrt();
        floats_mut(&mut weights[self.tiles()]).fill_with(|| random.random_range(-bound..=bound));
    }

    pub(crate) fn matrix(self, weights: &[Tile]) -> Matrix<'_> {
        rows_of(&weights[self.tiles()], self.width)
    }

    /// Adds the gradient of the product of `inputs` and this matrix.
    pub(crate) fn add_gradient(self, inputs: &[Tile], d_outputs: &[Tile], gradient: &mut [Tile]) {
        let (inputs, d_outputs) = (rows_of(inputs, self.rows / TILE), rows_of(d_outputs, self.width));
        multiply(floats_mut(&mut gradient[self.tiles()]), Write::Add, inputs.transposed(), d_outputs);
    }
}

impl Linear {
    /// The tiles in a vector of outputs.
    pub fn width(self) -> usize {
        self.matrix.width
    }

    pub fn randomize(self, weights: &mut [Tile], gain: f32, random: &mut impl Rng) {
        self.matrix.randomize(weights, gain, random);
    }

    /// The output for each vector in `inputs`. No bit of one depends on the other vectors.
    pub fn forward(self, weights: &[Tile], inputs: &[Tile]) -> Vec<Tile> {
        let inputs = rows_of(inputs, self.matrix.rows / TILE);
        let mut outputs = weights[self.bias.tiles()].repeat(inputs.size(0));
        multiply(floats_mut(&mut outputs), Write::Add, inputs, self.matrix.matrix(weights));
        outputs
    }

    /// Adds the layer's gradient to its place in `gradient`.
    pub fn add_gradient(self, inputs: &[Tile], d_outputs: &[Tile], gradient: &mut [Tile]) {
        self.matrix.add_gradient(inputs, d_outputs, gradient);
        for d_output in d_outputs.chunks(self.width()) {
            add_scaled(&mut gradient[self.bias.tiles()], 1.0, d_output);
        }
    }

    /// The same, and returns the gradient of the `inputs`.
    pub fn backward(
        self,
        weights: &[Tile],
        inputs: &[Tile],
        d_outputs: &[Tile],
        gradient: &mut [Tile],
    ) -> Vec<Tile> {
        self.add_gradient(inputs, d_outputs, gradient);
        let (mut d_inputs, matrix) = (vec![Tile::ZERO; inputs.len()], self.matrix.matrix(weights));
        multiply(
            floats_mut(&mut d_inputs),
            Write::Replace,
            rows_of(d_outputs, self.width()),
            matrix.transposed(),
        );
        d_inputs
    }
}
