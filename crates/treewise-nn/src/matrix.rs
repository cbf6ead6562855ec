//! Products of large matrices, by rten-gemm.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_tensor::prelude::*;

use crate::simd::{TILE, Tile, floats};

pub type Matrix<'a> = rten_tensor::Matrix<'a, f32>;

/// So many rows and columns from the start of `values`, whose rows are `stride` apart.
pub fn strided(values: &[f32], shape: [usize; 2], stride: usize) -> Matrix<'_> {
    Matrix::from_slice_with_strides(shape, values, [stride, 1]).expect("the rows lie within the values")
}

/// The matrix whose rows are `width` tiles long.
pub fn rows_of(tiles: &[Tile], width: usize) -> Matrix<'_> {
    Matrix::from_data([tiles.len() / width, width * TILE], floats(tiles))
}

/// Whether a product replaces the output or is added to it.
#[derive(Clone, Copy)]
pub enum Write {
    Replace,
    Add,
}

/// Computes `left × right`. No bit of a row depends on the other rows.
pub fn multiply(output: &mut [f32], how: Write, left: Matrix<'_>, right: Matrix<'_>) {
    product(output, how, left, GemmInputB::Unpacked(right));
}

/// A right-hand matrix that is laid out once for many products.
pub struct Packed(rten_gemm::PackedBMatrix<f32>);

impl Packed {
    pub fn new(right: Matrix<'_>) -> Self {
        Self(GemmExecutor::<f32>::new().prepack_b(right))
    }

    /// As [`multiply`].
    pub fn multiply(&self, output: &mut [f32], how: Write, left: Matrix<'_>) {
        product(output, how, left, GemmInputB::Packed(&self.0));
    }
}

fn product(output: &mut [f32], how: Write, left: Matrix<'_>, right: GemmInputB<'_, f32>) {
    let executor = GemmExecutor::<f32>::new();
    // A single row that is not packed would go through another routine, which rounds differently.
    let packed = (left.size(0) == 1).then(|| executor.prepack_a(left));
    let left = packed.as_ref().map_or(GemmInputA::Unpacked(left), GemmInputA::Packed);
    let beta = if let Write::Add = how { 1.0 } else { 0.0 };
    let options = GemmOptions { beta, ..GemmOptions::default() };
    executor.gemm(output, left, right, options).expect("the shapes agree");
}
