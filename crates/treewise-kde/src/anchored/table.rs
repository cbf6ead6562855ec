//! A weight for each hashed feature and label.

use std::ops::Range;

use treewise_grammar::spans;
use treewise_nn::hashing::slot;

use super::Labels;
use super::features::Features;

/// Rows of weights are handled so many at a time.
pub(super) const BLOCK: usize = 8;
/// Before any evidence, a label is unlikely over a span.
const PRIOR_LOG_ODDS: f32 = -4.0;

pub(super) struct Table {
    weights: Vec<f32>,
    width: usize,
    rows: usize,
}

impl Table {
    /// From rows of `width` weights.
    pub(super) fn new(weights: Vec<f32>, width: usize) -> Option<Self> {
        (!weights.is_empty() && weights.len().is_multiple_of(width)).then(|| Self {
            rows: weights.len() / width,
            weights,
            width,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub(super) fn weights_mut(&mut self) -> &mut [f32] {
        &mut self.weights
    }

    /// Where a feature's first `count` weights are.
    #[inline]
    pub(super) fn locate(&self, feature: u64, count: usize) -> Range<usize> {
        let first = slot(feature, self.rows) * self.width;
        first..first + count
    }

    /// For each span and label.
    pub(super) fn log_odds(&self, features: &Features, labels: &Labels) -> Vec<f32> {
        let (words, width) = (features.words(), self.width);
        let add_feature =
            |sums: &mut [f32], feature: u64| add(sums, &self.weights[self.locate(feature, sums.len())]);
        let of_boundary = |boundary: usize, is_end: bool| {
            let mut sums = vec![PRIOR_LOG_ODDS / 2.0; width];
            features
                .of_boundary(boundary, is_end)
                .into_iter()
                .for_each(|feature| add_feature(&mut sums, feature));
            sums
        };
        let ends: Vec<Vec<f32>> = (1..=words).map(|end| of_boundary(end, true)).collect();
        let (mut odds, mut growing) = (vec![0.0; words * (words + 1) / 2 * width], Vec::new());
        for (span, sums) in spans(words).zip(odds.chunks_mut(width)) {
            if span.len() == 1 {
                growing = of_boundary(span.start, false);
            }
            let sums = &mut sums[..labels.width_for(span.len())];
            features
                .of_growth(&span)
                .into_iter()
                .flatten()
                .for_each(|feature| add_feature(&mut growing[..sums.len()], feature));
            add(sums, &growing);
            add(sums, &ends[span.end - 1]);
            features.of_span(&span).into_iter().for_each(|feature| add_feature(sums, feature));
        }
        odds
    }
}

#[inline]
pub(super) fn add(sums: &mut [f32], more: &[f32]) {
    let (sums, more) = (sums.as_chunks_mut::<BLOCK>().0, more.as_chunks::<BLOCK>().0);
    for block in 0..sums.len() {
        sums[block] = std::array::from_fn(|lane| sums[block][lane] + more[block][lane]);
    }
}
