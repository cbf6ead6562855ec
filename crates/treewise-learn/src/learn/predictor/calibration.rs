//! From scores to probabilities: Platt's scaling, and for more classes its form with one temperature and a bias for each.
//!
//! A prediction still goes by the scores, so in a close case another class may be a little more probable.

use serde::{Deserialize, Serialize};
use treewise_core::score::mean;
use treewise_nn::softmax::softmax_f64;

use super::Targets;

const STEPS: usize = 100;
/// So few parameters need no more examples.
const MAX_EXAMPLES: usize = 50_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Calibration {
    scale: f64,
    /// For each class. Scores are centred, so that the scale and the biases can be fitted in turns.
    centres: Vec<f64>,
    biases: Vec<f64>,
}

impl Calibration {
    /// Maximises the likelihood of the classes of the first `targets`, given their held-out `scores`.
    pub(super) fn of(scores: &[Vec<f64>], targets: &Targets) -> Self {
        let classes = targets.classes.len();
        // An odd step reaches both classes of a file in which they take turns.
        let items = Vec::from_iter((0..scores.len()).step_by(scores.len().div_ceil(MAX_EXAMPLES) | 1));
        let mut sizes = vec![0.0; classes];
        items.iter().for_each(|&item| sizes[targets.class(item)] += 1.0);
        // Platt's targets stop short of 0 and 1, so that classes which are apart still get a finite scale.
        let wanted = |item: usize, class: usize| {
            let doubt = 1.0 / (sizes[targets.class(item)] + 2.0);
            if class == targets.class(item) { 1.0 - doubt } else { doubt / (classes - 1) as f64 }
        };
        let centres = (0..classes).map(|class| mean(items.iter().map(|&item| scores[item][class]))).collect();
        let mut fitted = Self { scale: 0.0, centres, biases: vec![0.0; classes] };
        for step in 0..2 * STEPS {
            let (mut slope, mut curvature, mut masses) = (0.0, 0.0, vec![[1e-300; 2]; classes]);
            for &item in &items {
                let (weight, mut shares) = (targets.example_weights[item], scores[item].clone());
                fitted.apply(&mut shares);
                let centred = |class: usize| scores[item][class] - fitted.centres[class];
                let expected: f64 = (0..classes).map(|class| shares[class] * centred(class)).sum();
                for (class, (share, [given, found])) in shares.iter().zip(&mut masses).enumerate() {
                    slope += weight * (wanted(item, class) - share) * centred(class);
                    curvature += weight * share * (centred(class) - expected).powi(2);
                    (*given, *found) = (*given + weight * wanted(item, class), *found + weight * share);
                }
            }
            // Iterative scaling for the biases, and then a damped Newton step for the scale.
            if step % 2 == 0 {
                fitted
                    .biases
                    .iter_mut()
                    .zip(masses)
                    .for_each(|(bias, [given, found])| *bias += (given / found).ln());
            } else if curvature > 0.0 {
                fitted.scale = (fitted.scale + 0.5 * slope / curvature).clamp(0.0, 1e100);
            }
        }
        fitted
    }

    pub(super) fn apply(&self, scores: &mut [f64]) {
        for ((score, centre), bias) in scores.iter_mut().zip(&self.centres).zip(&self.biases) {
            *score = (self.scale * (*score - centre) + bias).clamp(-1e300, 1e300);
        }
        softmax_f64(scores);
    }

    pub(super) fn is_sound(&self, classes: usize) -> bool {
        self.centres.len() == classes
            && self.biases.len() == classes
            && self
                .centres
                .iter()
                .chain(&self.biases)
                .chain([&self.scale])
                .all(|number| number.abs() <= 1e100)
    }
}
