//! Whether two parsers differ in F1 by more than the choice of sentences explains.

use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::SentenceScore;
use super::brackets::f1;
use crate::numeric::seeded;
use crate::settings::MAX_SAMPLES;
use crate::{Error, Result};

/// Differences this close are equal but for rounding.
const TOLERANCE: f64 = 1e-9;

/// The outcome of [`paired_bootstrap`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PairedBootstrap {
    /// The number of sentences, which is also the size of each sample.
    pub sentences: usize,
    /// The number of samples.
    pub samples: usize,
    /// The F1 of the first parser.
    pub first_f1: f64,
    /// The F1 of the second.
    pub second_f1: f64,
    /// The first minus the second.
    pub difference: f64,
    /// The ends of the middle 95% of the samples' differences.
    pub interval: [f64; 2],
    /// The two-sided probability of so large a difference by chance; never below 1 / (samples + 1).
    pub p_value: f64,
}

/// The matched, gold and test brackets of each of the two parsers.
type Counts = [[usize; 3]; 2];

/// Draws sentences with replacement, the same ones for both parsers, and compares their F1 on each
/// sample. The p-value is the share of samples whose difference lies at least as far from the
/// observed one as zero does.
///
/// F1 is that of [`BracketTotals`](super::BracketTotals), which leaves out a parser's failed
/// sentences; [`SentenceScore::with_failure_counted`] brings them in.
///
/// # Errors
///
/// If the lists are empty or differ in length, or `samples` is not from 1 to 10,000,000.
pub fn paired_bootstrap(
    first: &[SentenceScore],
    second: &[SentenceScore],
    samples: usize,
    seed: u64,
) -> Result<PairedBootstrap> {
    Error::check((1..=MAX_SAMPLES).contains(&samples), "samples", "from 1 to 10,000,000", samples)?;
    if first.len() != second.len() || first.is_empty() {
        return Err(Error::Data(format!(
            "a paired bootstrap needs the same sentences, at least one, from both parsers, not {} and {}",
            first.len(),
            second.len()
        )));
    }
    let pairs: Vec<Counts> = first.iter().zip(second).map(|pair| [counts(pair.0), counts(pair.1)]).collect();
    let [first_f1, second_f1] = both_f1(pairs.iter());
    let difference = first_f1 - second_f1;

    let mut differences: Vec<f64> =
        (0..samples).into_par_iter().map(|sample| sampled_difference(&pairs, seed, sample)).collect();
    differences.sort_unstable_by(f64::total_cmp);
    let tail = (samples - 1) / 40;
    let is_extreme = |sampled: &&f64| (*sampled - difference).abs() >= difference.abs() - TOLERANCE;
    Ok(PairedBootstrap {
        sentences: pairs.len(),
        samples,
        first_f1,
        second_f1,
        difference,
        interval: [differences[tail], differences[samples - 1 - tail]],
        p_value: (differences.iter().filter(is_extreme).count() + 1) as f64 / (samples + 1) as f64,
    })
}

fn counts(score: &SentenceScore) -> [usize; 3] {
    if score.is_valid() { [score.matched, score.gold_brackets, score.test_brackets] } else { [0; 3] }
}

/// Each sample has a random stream of its own, so it does not matter which thread draws it.
fn sampled_difference(pairs: &[Counts], seed: u64, sample: usize) -> f64 {
    let mut random = seeded(seed);
    random.set_stream(sample as u64);
    let [first, second] = both_f1((0..pairs.len()).map(|_| &pairs[random.random_range(0..pairs.len())]));
    first - second
}

fn both_f1<'a>(pairs: impl Iterator<Item = &'a Counts>) -> [f64; 2] {
    let mut sums = Counts::default();
    for pair in pairs {
        for (sum, count) in sums.as_flattened_mut().iter_mut().zip(pair.as_flattened()) {
            *sum += count;
        }
    }
    sums.map(|[matched, gold, test]| f1(matched, gold, test))
}
