//! The hand-written gradient against finite differences.

use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_nn::simd::{floats, floats_mut};

use super::{ParserSettings, Training};
use crate::incremental::TrainingTrees;

#[test]
fn the_gradient_is_the_slope_of_the_loss() {
    let (trees, _) = TrainingTrees::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap();
    // Three copies, so that every word is listed and the common tags have clusters.
    let trees = trees.clone().with_background(trees.clone()).with_background(trees);
    for dropout in [0.0, 0.3] {
        let settings =
            ParserSettings { hidden: 96, embedding: 32, epochs: 2, dropout, ..ParserSettings::default() };
        let mut training = Training::new(&settings, &trees).unwrap();
        training.run_epoch(&Progress::new()).unwrap();
        let Training { model, lessons, gradients: [gradient, spare], .. } = &mut training;
        let lessons: Vec<_> = lessons.iter().step_by(150).collect();
        gradient.add(model, &lessons, 7);
        let own = model.layout;
        let inputs = [own.features, own.embeddings, own.roles, own.word_shapes, own.word_tags];
        let outputs = [own.outputs, own.shapes, own.tops, own.anchors, own.path_biases, own.entry_biases];
        for (number, table) in inputs.into_iter().chain(outputs).enumerate() {
            let slopes = floats(&gradient.slopes[table.tiles()]);
            let length = slopes.iter().map(|slope| slope * slope).sum::<f32>().sqrt();
            let mut loss_at = |step: f32| {
                let mut moved = model.clone();
                let weights = &mut moved.weights[table.tiles()];
                floats_mut(weights)
                    .iter_mut()
                    .zip(slopes)
                    .for_each(|(weight, slope)| *weight += step * slope / length);
                spare.add(&moved, &lessons, 7)
            };
            let measured = (loss_at(0.004) - loss_at(-0.004)) / 0.008;
            assert!(
                (measured / f64::from(length) - 1.0).abs() < 0.02,
                "table {number}: {measured}, not {length}"
            );
        }
    }
}
