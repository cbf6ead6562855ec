//! Kernels on explicit features, a row at a time.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use treewise_core::example::Vector;
use treewise_core::numeric::Groups;
use treewise_core::tree::Label;

use super::term::VectorKernel;

/// For each feature, the vectors that have it.
pub(super) struct FeatureIndex {
    kernel: VectorKernel,
    numbers: FxHashMap<Label, u32>,
    holders: Groups<(u32, f64)>,
    squares: Vec<f64>,
}

impl FeatureIndex {
    pub(super) fn new(kernel: VectorKernel, vectors: &[&Vector]) -> Self {
        let (mut numbers, mut entries) = (FxHashMap::default(), Vec::new());
        for (vector, holder) in vectors.iter().zip(0..) {
            for &(feature, value) in vector.iter() {
                let next = numbers.len() as u32;
                entries.push((*numbers.entry(feature).or_insert(next), (holder, value)));
            }
        }
        let squares = vectors.iter().map(|vector| square(vector)).collect();
        Self { kernel, holders: Groups::new(numbers.len(), &entries), numbers, squares }
    }

    /// `row` must start as zeros.
    pub(super) fn fill_row(&self, query: &Vector, row: &mut [f64]) {
        for (feature, value) in query {
            let holders = self.numbers.get(feature).map_or(&[][..], |&number| self.holders.get(number));
            holders.iter().for_each(|&(holder, other)| row[holder as usize] += value * other);
        }
        let own = square(query);
        row.iter_mut()
            .zip(&self.squares)
            .for_each(|(dot, other)| *dot = self.kernel.value(*dot, own + other));
    }
}

pub(super) fn square(vector: &Vector) -> f64 {
    vector.iter().map(|(_, value)| value * value).sum()
}

/// How often each run of `length` units occurs.
pub(super) fn spectrum(words: &[&str], length: usize, characters: bool) -> Vector {
    let mut counts: IndexMap<Label, f64, FxBuildHasher> = IndexMap::default();
    let mut count = |run: &str| *counts.entry(Label::new(run)).or_default() += 1.0;
    if characters {
        let text = words.join(" ");
        let bounds: Vec<usize> = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect();
        bounds.windows(length + 1).for_each(|run| count(&text[run[0]..run[length]]));
    } else {
        words.windows(length).for_each(|run| count(&run.join("\0")));
    }
    counts.into_iter().collect()
}
