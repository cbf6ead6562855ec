//! Error and correlation.

use serde::Serialize;

use super::mean;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Regression {
    pub mse: f64,
    pub rmse: f64,
    pub mae: f64,
    /// The correlation, unless either side is constant.
    pub pearson: Option<f64>,
    pub spearman: Option<f64>,
    #[serde(skip)]
    pub squared_errors: Vec<f64>,
}

impl Regression {
    /// From the right value and the predicted one of each example.
    pub fn new(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (gold, predicted): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        let errors = || gold.iter().zip(&predicted).map(|(gold, predicted)| (gold - predicted).abs());
        let squared_errors: Vec<f64> = errors().map(|error| error * error).collect();
        let mse = mean(squared_errors.iter().copied());
        let (pearson, spearman) =
            (correlation(&gold, &predicted), correlation(&ranks(&gold), &ranks(&predicted)));
        Self { mse, rmse: mse.sqrt(), mae: mean(errors()), pearson, spearman, squared_errors }
    }
}

/// Pearson's r, which on ranks is Spearman's ρ.
fn correlation(first: &[f64], second: &[f64]) -> Option<f64> {
    let covariance = |first: &[f64], second: &[f64]| {
        let (first_mean, second_mean) = (mean(first.iter().copied()), mean(second.iter().copied()));
        mean(first.iter().zip(second).map(|(first, second)| (first - first_mean) * (second - second_mean)))
    };
    let varies = |values: &[f64]| values.iter().any(|&value| value != values[0]);
    let spread = covariance(first, first).sqrt() * covariance(second, second).sqrt();
    (varies(first) && varies(second)).then(|| (covariance(first, second) / spread).clamp(-1.0, 1.0))
}

/// Equal values share their mean rank.
fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = |value: &f64| {
        sorted.partition_point(|entry| entry < value) + sorted.partition_point(|entry| entry <= value)
    };
    values.iter().map(|value| rank(value) as f64 / 2.0).collect()
}
