//! Gram matrices and models for the tests.

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::kernel::{GramMatrix, KernelSettings};
use treewise_learn::learn::{Predictor, PredictorSettings};

/// Every cell computed in its own right, as for two different sets.
pub(crate) fn gram(expression: &str, examples: &[Example]) -> treewise_core::Result<Vec<f64>> {
    let kernel = KernelSettings::new(expression).build(examples)?;
    GramMatrix::between(&kernel, examples, examples)?.to_vec(&Progress::new())
}

pub(crate) fn fit(settings: &PredictorSettings, train: &[Example]) -> Predictor {
    settings.fit(train, None, &Progress::new()).unwrap().0
}

/// For classes, the last one's.
pub(crate) fn scores(model: &Predictor, test: &[Example]) -> Vec<f64> {
    let predictions = model.predict(test, &Progress::new()).unwrap();
    predictions.scores().iter().map(|scores| scores[scores.len() - 1]).collect()
}

pub(crate) fn label(example: &Example) -> f64 {
    example.label.as_ref().unwrap().parse().unwrap()
}

#[track_caller]
pub(crate) fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < tolerance),
        "{found:?} for {expected:?}"
    );
}
