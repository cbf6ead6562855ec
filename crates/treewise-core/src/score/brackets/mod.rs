//! Parses against gold trees, by the brackets that they share (the PARSEVAL measures).

mod bracketing;
mod matching;
mod punctuation;
mod quotes;
mod rules;
mod sentence;
mod totals;

pub(crate) use bracketing::{Bracket, Bracketing};
pub use rules::BracketRules;
pub(crate) use sentence::Mismatch;
pub use sentence::{SentenceScore, SentenceStatus};
pub use totals::{BracketTotals, LabelTotals};

use super::share;

/// From the rounded ratios and not from the counts, so that a tie in the last printed digit falls
/// as it does in EVALB.
fn harmonic_mean(precision: f64, recall: f64) -> f64 {
    if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
}

pub fn f1(matched: usize, gold: usize, test: usize) -> f64 {
    harmonic_mean(share(matched, test), share(matched, gold))
}
