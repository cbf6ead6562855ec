//! Whether a difference between two systems is more than chance.

use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PairedTest {
    pub pairs: usize,
    /// Student's t, with one degree of freedom fewer than there are pairs.
    pub t: f64,
    /// The two-sided probability of so large a mean difference by chance.
    pub p_value: f64,
}

/// Tests whether the mean of the `differences` within pairs is zero.
///
/// Returns `None` where t is undefined: with fewer than two pairs, or differences that do not vary.
pub fn paired_t_test(differences: &[f64]) -> Option<PairedTest> {
    let pairs = differences.len() as f64;
    let mean = differences.iter().sum::<f64>() / pairs;
    let variance =
        differences.iter().map(|difference| (difference - mean).powi(2)).sum::<f64>() / (pairs - 1.0);
    let t = mean / (variance / pairs).sqrt();
    let varies = variance.sqrt() > 1e-12 * mean.abs();
    let distribution = StudentsT::new(0.0, 1.0, pairs - 1.0).ok().filter(|_| varies && t.is_finite())?;
    Some(PairedTest { pairs: differences.len(), t, p_value: 2.0 * distribution.sf(t.abs()) })
}

/// The two-sided probability of so uneven a split of `wins` and `losses` by chance. On the cases that
/// only one of two systems gets right, this is McNemar's exact test.
pub fn sign_test(wins: usize, losses: usize) -> f64 {
    Binomial::new(0.5, (wins + losses) as u64)
        .map_or(1.0, |chance| (2.0 * chance.cdf(wins.min(losses) as u64)).min(1.0))
}

/// The percentage of the first system's errors that the second avoids, from two accuracies in
/// percent. `None` if the first makes no errors.
pub fn relative_error_reduction(first: f64, second: f64) -> Option<f64> {
    (first < 100.0).then(|| 100.0 * (second - first) / (100.0 - first))
}

/// Whether the mean of the `differences` within pairs is below zero beyond reasonable doubt.
pub fn is_clearly_negative(differences: &[f64]) -> bool {
    let is_unanimous = || differences.len() > 10 && differences.iter().all(|&difference| difference < 0.0);
    paired_t_test(differences).map_or_else(is_unanimous, |test| test.t < 0.0 && test.p_value < 1e-3)
}
