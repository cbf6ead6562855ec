//! The scores of each label.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{SentenceScore, harmonic_mean, share};
use crate::tree::Label;

/// How the brackets with one label fared.
///
/// Each bracket counts under its own label, so the two numbers of matches differ where brackets
/// with different labels may match.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelTotals {
    /// The gold brackets with the label.
    pub gold_brackets: usize,
    /// The test brackets with the label.
    pub test_brackets: usize,
    /// The gold ones that are matched.
    pub gold_matched: usize,
    /// The test ones that are matched.
    pub test_matched: usize,
    /// The percentage of the gold ones that are matched.
    pub recall: f64,
    /// The percentage of the test ones that are matched.
    pub precision: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
}

impl LabelTotals {
    /// Adds up the valid sentences among `scores`, for each label without its function tags.
    pub fn by_label<'a>(scores: impl IntoIterator<Item = &'a SentenceScore>) -> BTreeMap<Label, Self> {
        let mut labels: FxHashMap<Label, Self> = FxHashMap::default();
        for score in scores.into_iter().filter(|score| score.is_valid()) {
            for bracket in &score.gold {
                let totals = labels.entry(bracket.label).or_default();
                totals.gold_brackets += 1;
                totals.gold_matched += usize::from(bracket.matched);
            }
            for bracket in &score.test {
                let totals = labels.entry(bracket.label).or_default();
                totals.test_brackets += 1;
                totals.test_matched += usize::from(bracket.matched);
            }
        }
        for totals in labels.values_mut() {
            totals.recall = share(totals.gold_matched, totals.gold_brackets);
            totals.precision = share(totals.test_matched, totals.test_brackets);
            totals.f1 = harmonic_mean(totals.precision, totals.recall);
        }
        labels.into_iter().collect()
    }
}
