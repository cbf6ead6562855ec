//! Parses against gold trees, by the brackets that they share (the PARSEVAL measures).

mod bracketing;
mod labels;
mod matching;
mod quotes;
mod rules;
mod sentence;
mod totals;

pub(crate) use bracketing::{Bracket, Bracketing};
pub use labels::LabelTotals;
pub use rules::BracketRules;
pub(crate) use sentence::Mismatch;
pub use sentence::{SentenceScore, SentenceStatus};
pub use totals::BracketTotals;

/// A percentage, or 0 with nothing to count.
pub(crate) fn share(part: usize, whole: usize) -> f64 {
    super::percent(part, whole).unwrap_or_default()
}

/// From the rounded ratios and not from the counts, so that a tie in the last printed digit falls
/// as it does in EVALB.
fn harmonic_mean(precision: f64, recall: f64) -> f64 {
    if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
}

pub fn f1(matched: usize, gold: usize, test: usize) -> f64 {
    harmonic_mean(share(matched, test), share(matched, gold))
}
