//! How good a prediction is, and whether two systems differ.

mod base_pairs;
mod bootstrap;
pub mod brackets;
mod classification;
mod ranking;
mod regression;
mod retrieval;
mod significance;

pub use base_pairs::PairTotals;
pub use bootstrap::{PairedBootstrap, paired_bootstrap};
pub use brackets::{BracketRules, BracketTotals, LabelTotals, SentenceScore, SentenceStatus};
pub use classification::Classification;
pub use ranking::{Standing, Tally, percent, share, tie_margin};
pub use regression::Regression;
pub use retrieval::{Judged, Ranking, Relevance, Unanswered};
pub use significance::{PairedTest, is_clearly_negative, paired_t_test, relative_error_reduction, sign_test};

/// 0 if there are no values.
pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}
