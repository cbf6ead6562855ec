//! A transformer's affine maps, in full precision or in 8-bit integers.
//!
//! Each input vector is quantised on its own, so no result depends on the batch. Transformers have a few dimensions
//! that are far larger than the rest, and would take up the whole range. So inputs are first centred, and those
//! dimensions are multiplied in full precision, as in LLM.int8 (Dettmers and others, 2022).

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensor, NdTensorView};
use rten_vecmath::{ExtendInit, MinMax, Quantize};
use treewise_core::choices;
use treewise_nn::matrix::{Matrix, Packed, Write, multiply};

/// The dimensions of an input that stay in full precision.
const OUTLIERS: usize = 8;
/// Weights keep to 7 bits, since AVX2 sums two products in 16. That holds on all processors, so that they agree.
const MAX_WEIGHT: f32 = 63.0;

choices! {
    /// The numbers that a transformer multiplies in.
    pub enum Precision {
        /// 8-bit integers, which are about twice as fast.
        Int8 = "int8",
        /// 32-bit floating point.
        Full = "full",
    }
}

/// A map as a checkpoint has it, with a row for each output.
pub(crate) struct Affine {
    pub(crate) matrix: NdTensor<f32, 2>,
    pub(crate) bias: Vec<f32>,
}

/// A map that is laid out for its products.
pub(crate) struct Linear {
    inputs: usize,
    bias: Vec<f32>,
    weights: Weights,
}

enum Weights {
    Full(Packed),
    Int8(Box<Quantized>),
}

struct Quantized {
    packed: PackedBMatrix<i8>,
    /// What an integer weight of 1 stands for, for each output.
    scales: Vec<f32>,
    centre: Vec<f32>,
    outliers: Vec<usize>,
    outlier_weights: Packed,
}

/// Working memory, which is kept from one product to the next.
#[derive(Default)]
pub(crate) struct Integers {
    inputs: Vec<u8>,
    sums: Vec<i32>,
}

fn rows(values: &[f32], width: usize) -> Matrix<'_> {
    Matrix::from_data([values.len() / width, width], values)
}

fn fill_with(bias: &[f32], count: usize, outputs: &mut Vec<f32>) {
    outputs.clear();
    (0..count).for_each(|_| outputs.extend_from_slice(bias));
}

impl Affine {
    pub(crate) fn apply(&self, inputs: &[f32], outputs: &mut Vec<f32>) {
        let inputs = rows(inputs, self.matrix.size(1));
        fill_with(&self.bias, inputs.size(0), outputs);
        multiply(outputs, Write::Add, inputs, self.matrix.transposed());
    }

    /// For integers, the inputs for a `sample` text show the centre and the outliers.
    pub(crate) fn laid_out(self, precision: Precision, sample: &[f32]) -> Linear {
        if precision == Precision::Int8 {
            return self.quantized(sample);
        }
        let weights = Weights::Full(Packed::new(self.matrix.transposed()));
        Linear { inputs: self.matrix.size(1), bias: self.bias, weights }
    }

    fn quantized(self, sample: &[f32]) -> Linear {
        let ([outputs, inputs], sample) =
            (self.matrix.shape(), Vec::from_iter(sample.chunks(self.matrix.size(1))));
        // The first piece is unlike all others.
        let mean =
            |input: usize| sample[1..].iter().map(|row| row[input]).sum::<f32>() / (sample.len() - 1) as f32;
        let centre = Vec::from_iter((0..inputs).map(mean));
        let spread =
            |input: usize| sample.iter().map(|row| (row[input] - centre[input]).abs()).fold(0.0, f32::max);
        let (spreads, mut outliers) = (Vec::from_iter((0..inputs).map(spread)), Vec::from_iter(0..inputs));
        outliers.sort_by(|&first, &second| spreads[second].total_cmp(&spreads[first]));
        outliers.truncate(OUTLIERS);

        let mut bias = Vec::new();
        self.apply(&centre, &mut bias);
        let (mut scales, mut outlier_weights) = (Vec::new(), Vec::new());
        let mut integers = Vec::with_capacity(outputs * inputs);
        for row in self.matrix.into_data().chunks_mut(inputs) {
            outlier_weights.extend(outliers.iter().map(|&input| std::mem::take(&mut row[input])));
            let (low, high) = MinMax::new(row).dispatch();
            let scale = (high.max(-low) / MAX_WEIGHT).max(f32::MIN_POSITIVE);
            integers.extend(row.iter().map(|weight| nearest(weight / scale)));
            scales.push(scale);
        }
        let integers = NdTensorView::from_data([outputs, inputs], &integers[..]);
        let packed = GemmExecutor::<u8, i8, i32>::new().prepack_b(integers.transposed());
        let outlier_weights = Packed::new(rows(&outlier_weights, outliers.len()).transposed());
        let weights = Quantized { packed, scales, centre, outliers, outlier_weights };
        Linear { inputs, bias, weights: Weights::Int8(weights.into()) }
    }
}

/// Adding 1.5·2²³ leaves the nearest integer in the lowest bits. Unlike `round`, this runs on SIMD everywhere.
fn nearest(value: f32) -> i8 {
    (value + 12_582_912.0).to_bits() as i8
}

impl Linear {
    pub(crate) fn outputs(&self) -> usize {
        self.bias.len()
    }

    /// Replaces `outputs` with the image of each vector in `inputs`.
    pub(crate) fn apply(&self, inputs: &[f32], outputs: &mut Vec<f32>, integers: &mut Integers) {
        fill_with(&self.bias, inputs.len() / self.inputs, outputs);
        match &self.weights {
            Weights::Full(packed) => packed.multiply(outputs, Write::Add, rows(inputs, self.inputs)),
            Weights::Int8(quantized) => quantized.add_products(inputs, outputs, integers),
        }
    }
}

impl Quantized {
    fn add_products(&self, inputs: &[f32], outputs: &mut [f32], integers: &mut Integers) {
        let (width, mut centred) = (self.centre.len(), self.centre.clone());
        let (mut scales, mut zero_points, mut outliers) = (Vec::new(), Vec::new(), Vec::new());
        integers.inputs.clear();
        integers.inputs.reserve(inputs.len());
        for row in inputs.chunks(width) {
            centred
                .iter_mut()
                .zip(row)
                .zip(&self.centre)
                .for_each(|((slot, value), centre)| *slot = value - centre);
            outliers.extend(self.outliers.iter().map(|&input| std::mem::take(&mut centred[input])));
            // The outliers' zeros put 0 within the range.
            let (low, high) = MinMax::new(&centred).dispatch();
            let scale = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
            let zero_point = (-low / scale).round() as u8;
            integers.inputs.extend_init(|free| {
                Quantize::new(&centred, &mut free[..width], scale.recip(), zero_point).dispatch()
            });
            scales.push(scale);
            zero_points.push(zero_point);
        }
        self.outlier_weights.multiply(outputs, Write::Add, rows(&outliers, self.outliers.len()));

        if integers.sums.len() < outputs.len() {
            integers.sums.resize(outputs.len(), 0);
        }
        let sums = &mut integers.sums[..outputs.len()];
        let left = GemmInputA::Unpacked(NdTensorView::from_data([scales.len(), width], &integers.inputs[..]));
        let options =
            GemmOptions { a_quant: Some(QuantParams { zero_point: &zero_points }), ..GemmOptions::default() };
        let executor = GemmExecutor::<u8, i8, i32>::new();
        executor.gemm(sums, left, GemmInputB::Packed(&self.packed), options).expect("the shapes agree");
        let by_row = outputs.chunks_mut(self.scales.len()).zip(sums.chunks(self.scales.len()));
        for ((outputs, sums), of_row) in by_row.zip(scales) {
            for ((output, &sum), of_column) in outputs.iter_mut().zip(sums).zip(&self.scales) {
                *output += sum as f32 * of_row * of_column;
            }
        }
    }
}
