//! Signs in a Gram matrix that its kernel does not suit the examples.

use treewise_core::Result;
use treewise_core::score::mean;

use super::{Base, GramMatrix, ScaledItem};

/// How many examples show whether a kernel suits them.
const SAMPLE: usize = 48;
/// A cosine below this is hardly any resemblance.
pub(super) const FAINT: f64 = 0.02;

impl GramMatrix {
    /// Signs, in a sample of the rows' examples, that the kernel does not suit them.
    pub fn warnings(&self) -> Vec<String> {
        let sample = self.restricted(&Vec::from_iter(Self::sampled(self.size())));
        let mut warnings = Vec::new();
        let has_neighbours = || self.is_square && self.resemblance().is_ok_and(|cosine| cosine >= FAINT);
        if sample.is_nearly_identity() && !has_neighbours() {
            let has_trees = self.kernel().terms.iter().any(|term| matches!(term.base, Base::Tree(_)));
            let sign = "the Gram matrix is nearly the identity: most examples resemble only themselves";
            let advice = if has_trees { "; try a smaller decay (lambda), or a height limit" } else { "" };
            warnings.push(format!("{sign}{advice}"));
        }
        if sample.lacks_word_vectors() {
            let sign = "the word vectors seem to have none of these words, which makes spt the same as pt";
            warnings.push(sign.into());
        }
        warnings
    }

    fn lacks_word_vectors(&self) -> bool {
        self.kernel().terms.iter().enumerate().any(|(number, term)| {
            let Some((_, vectors)) = &term.arguments.word_vectors else { return false };
            let trees =
                self.rows.iter().flat_map(|row| &row.items[number]).filter_map(ScaledItem::scaled_tree);
            trees.flat_map(|(tree, _)| tree.nodes()).all(|node| vectors.of(node.label().as_str()).is_none())
        })
    }

    /// Some positions, spread evenly among `count`.
    pub(super) fn sampled(count: usize) -> impl Iterator<Item = usize> {
        (0..count).step_by(count.div_ceil(SAMPLE).max(1))
    }

    pub(super) fn is_nearly_identity(&self) -> bool {
        // A few small examples may have nothing in common by chance.
        let is_large =
            self.size() >= SAMPLE / 2 || self.rows.iter().map(|row| row.size()).sum::<usize>() > 200;
        self.size() > 1 && is_large && self.resemblance().is_ok_and(|cosine| cosine < FAINT)
    }

    /// The upper quartile of an example's cosine with the one most like it.
    pub(super) fn resemblance(&self) -> Result<f64> {
        let mut nearest = self.for_sample(|cosines| cosines.into_iter().fold(0.0, f64::max))?;
        nearest.sort_by(f64::total_cmp);
        Ok((3 * nearest.len()).div_ceil(4).checked_sub(1).map_or(1.0, |quartile| nearest[quartile]))
    }

    pub(super) fn mean_cosine(&self) -> Result<f64> {
        Ok(mean(self.for_sample(|cosines| mean(cosines.into_iter()))?.into_iter()))
    }

    /// For some examples of a square matrix, a `summary` of each one's cosines with all the others.
    fn for_sample(&self, summary: fn(Vec<f64>) -> f64) -> Result<Vec<f64>> {
        let mut row = vec![0.0; self.size()];
        let of_item = |item: usize| {
            self.fill(&[item], 0, &mut row)?;
            let cosine = |other: usize| match self.diagonal(item).sqrt() * self.diagonal(other).sqrt() {
                lengths if lengths > 0.0 => row[other].abs() / lengths,
                // An example without a length is no sign of a peaked kernel.
                _ => f64::from(self.diagonal(item) == 0.0),
            };
            Ok(summary((0..self.size()).filter(|&other| other != item).map(cosine).collect()))
        };
        Self::sampled(self.size()).map(of_item).collect()
    }
}
