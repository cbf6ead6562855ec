//! The parser's hand-written gradient against finite differences.

use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_parse::incremental::{ParserSettings, Training, TrainingTrees};
use treewise_testing::check_gradient;

#[test]
fn the_gradient_of_each_layer_equals_finite_differences() {
    let (trees, _) = TrainingTrees::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap();
    // Three copies, so that every word is listed and the common tags have clusters.
    let trees = trees.clone().with_background(trees.clone()).with_background(trees);
    for dropout in [0.0, 0.3] {
        let mut settings = ParserSettings::default();
        (settings.hidden, settings.embedding, settings.epochs, settings.dropout) = (96, 32, 2, dropout);
        let mut training = Training::new(&settings, &trees).unwrap();
        training.run_epoch(&Progress::new()).unwrap();
        for (layer, gradient) in training.probe(150, |_, _| {}).1.iter().enumerate() {
            // Along the layer's own gradient, the derivative is that gradient's norm.
            let norm = f64::from(gradient.iter().map(|part| part * part).sum::<f32>().sqrt());
            check_gradient(&format!("layer {layer}"), &[norm], 0.004, 0.02 * norm, |distance| {
                let shift = |number: usize, weights: &mut [f32]| {
                    let parts = weights.iter_mut().zip(gradient).filter(|_| number == layer);
                    parts.for_each(|(weight, part)| *weight += (distance / norm) as f32 * part);
                };
                training.probe(150, shift).0
            });
        }
    }
}
