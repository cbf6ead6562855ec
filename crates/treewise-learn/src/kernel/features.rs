//! Kernels on explicit features, a row at a time.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use treewise_core::example::Vector;
use treewise_core::numeric::Groups;
use treewise_core::tree::{Label, composed};

use super::frame::Frame;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorKernel {
    Linear,
    Polynomial {
        degree: u32,
        scale: f64,
        offset: f64,
    },
    /// With `damped`, it is multiplied by `exp(−γ(‖x‖² + ‖y‖²))`, as SVM-Light-TK does to normalise it.
    Gaussian {
        gamma: f64,
        damped: bool,
    },
    Sigmoid {
        scale: f64,
        offset: f64,
    },
}

impl VectorKernel {
    /// From the two vectors' dot product and the sum of their squared lengths.
    pub(crate) fn value(self, dot: f64, squares: f64) -> f64 {
        match self {
            Self::Linear => dot,
            Self::Polynomial { degree, scale, offset } => (scale * dot + offset).powi(degree as i32),
            Self::Gaussian { gamma, damped } => {
                (-gamma * ((squares - 2.0 * dot).max(0.0) + if damped { squares } else { 0.0 })).exp()
            }
            Self::Sigmoid { scale, offset } => (scale * dot + offset).tanh(),
        }
    }
}

/// An inverted index: for each feature, the vectors that have it and their values.
pub(super) struct FeatureIndex {
    kernel: VectorKernel,
    numbers: FxHashMap<Label, u32>,
    postings: Groups<(u32, f64)>,
    /// In place of postings, for a feature that all vectors have in single precision. A row is bound by the bytes it reads.
    columns: Vec<Option<Box<[f32]>>>,
    squares: Vec<f64>,
    /// A distance comes from the dot product, and would lose its digits far from the origin.
    frame: Option<Frame>,
}

impl FeatureIndex {
    pub(super) fn new(kernel: VectorKernel, vectors: &[&Vector]) -> Self {
        let is_distance = matches!(kernel, VectorKernel::Gaussian { damped: false, .. });
        let Some(frame) = is_distance.then(|| Frame::of(vectors)).filter(|frame| !frame.is_empty()) else {
            return Self::as_given(kernel, vectors);
        };
        let measured: Vec<Vector> = vectors.iter().map(|vector| frame.measure(vector)).collect();
        Self { frame: Some(frame), ..Self::as_given(kernel, &Vec::from_iter(&measured)) }
    }

    fn as_given(kernel: VectorKernel, vectors: &[&Vector]) -> Self {
        let (mut numbers, mut entries) = (FxHashMap::default(), Vec::new());
        for (vector, vector_number) in vectors.iter().zip(0..) {
            for &(feature, value) in vector.iter() {
                let next = numbers.len() as u32;
                entries.push((*numbers.entry(feature).or_insert(next), (vector_number, value)));
            }
        }
        let squares = vectors.iter().map(|vector| square(vector)).collect();
        let mut postings = Groups::new(numbers.len(), &entries);
        let column = |number: u32| {
            let postings = Some(postings.get(number)).filter(|postings| postings.len() == vectors.len())?;
            postings
                .iter()
                .map(|&(_, value)| Some(value as f32).filter(|&single| f64::from(single) == value))
                .collect()
        };
        let columns: Vec<Option<_>> = (0..numbers.len() as u32).map(column).collect();
        if columns.iter().any(Option::is_some) {
            entries.retain(|&(number, _)| columns[number as usize].is_none());
            postings = Groups::new(numbers.len(), &entries);
        }
        Self { kernel, postings, columns, numbers, squares, frame: None }
    }

    /// `row` must start as zeros.
    pub(super) fn fill_row(&self, query: &Vector, row: &mut [f64]) {
        let measured = self.frame.as_ref().map(|frame| frame.measure(query));
        let query = measured.as_ref().unwrap_or(query);
        for (feature, value) in query {
            let Some(&number) = self.numbers.get(feature) else { continue };
            let postings = self.postings.get(number);
            if let Some(column) = &self.columns[number as usize] {
                row.iter_mut().zip(column).for_each(|(dot, &posted)| *dot += value * f64::from(posted));
            } else if postings.len() == row.len() {
                // Dense vectors need no scattering.
                row.iter_mut().zip(postings).for_each(|(dot, (_, posted))| *dot += value * posted);
            } else {
                postings.iter().for_each(|&(vector, posted)| row[vector as usize] += value * posted);
            }
        }
        let query_square = square(query);
        for (dot, square) in row.iter_mut().zip(&self.squares) {
            *dot = self.kernel.value(*dot, query_square + square);
        }
    }
}

pub(crate) fn square(vector: &Vector) -> f64 {
    vector.iter().map(|(_, value)| value * value).sum()
}

/// What the n-grams of a spectrum are made of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unit {
    Word,
    Character,
    /// In a model of format version 1, a separate accent (NFD) is a character of its own.
    CodePoint,
}

/// The counts of the n-grams, with n = `length`.
pub(super) fn spectrum(words: &[&str], length: usize, unit: Unit) -> Vector {
    let mut counts: IndexMap<Label, f64, FxBuildHasher> = IndexMap::default();
    let mut count = |run: &str| *counts.entry(Label::new(run)).or_default() += 1.0;
    if unit != Unit::Word {
        let written = words.join(" ");
        let text = if unit == Unit::Character { composed(&written) } else { written.as_str().into() };
        let bounds: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
        bounds.windows(length + 1).for_each(|run| count(&text[run[0]..run[length]]));
    } else {
        words.windows(length).for_each(|run| count(&run.join("\0")));
    }
    counts.into_iter().collect()
}
