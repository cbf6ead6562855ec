//! The softmax over each word's choices, by AdaGrad with averaged weights.

use rand::seq::SliceRandom;
use rayon::prelude::*;
use treewise_core::numeric::seeded;
use treewise_core::score::{Standing, Tally};
use treewise_core::{Progress, Result};
use treewise_learn::learn::{Forests, Trained};

use super::{Contextual, ContextualSettings, Features};
use crate::attach::WordForests;

const LEARNING_RATE: f32 = 0.05;
/// The squared slope that a weight starts with, which keeps its first steps small.
const DAMPING: f32 = 0.3;
/// A choice whose probability is this near its target teaches nothing.
const SETTLED: f64 = 2e-3;
const SLOTS_PER_WORD: usize = 128;
const MAX_SLOTS: usize = 1 << 24;

/// A weight in training.
#[derive(Clone, Copy)]
struct Weight {
    value: f32,
    /// The sum of its squared slopes.
    squares: f32,
    /// The sum of its changes, each times the share of the training that came before it.
    lateness: f32,
}

impl ContextualSettings {
    /// `dev` is only measured.
    pub(in crate::attach) fn fit(
        &self,
        train: &WordForests<'_>,
        dev: Option<&WordForests<'_>>,
        progress: &Progress,
    ) -> Result<Trained<Contextual>> {
        let slots = (SLOTS_PER_WORD * (train.count() + 100)).min(MAX_SLOTS);
        let mut model = Contextual::new(self, train.inventory, vec![0.0; slots]);
        let mut weights = vec![Weight { value: 0.0, squares: DAMPING, lateness: 0.0 }; slots];
        let (mut order, mut random) = (Vec::from_iter(0..train.count()), seeded(self.seed));
        let (mut choices, mut features, mut slopes) = (Vec::new(), Features::default(), Vec::new());
        let mut dev_curve = Vec::new();
        progress.plan(self.epochs * order.len());
        for epoch in 0..self.epochs {
            order.shuffle(&mut random);
            for (step, &index) in order.iter().enumerate() {
                progress.advance(1)?;
                let Some(gold) = train.list_choices(index, &mut choices).filter(|_| choices.len() > 1) else {
                    continue;
                };
                model.describe(&train.sites[index], &choices, &mut features);
                features.sum(&choices, &mut slopes, |slot| weights[slot as usize].value);
                into_slopes(&mut slopes, gold);
                let time = epoch as f32 + step as f32 / order.len() as f32;
                for (slots, slope) in
                    features.with_slopes(&choices, &slopes).filter(|(_, slope)| slope.abs() > SETTLED)
                {
                    for &slot in slots {
                        let (weight, slope) = (&mut weights[slot as usize], slope as f32);
                        weight.squares += slope * slope;
                        let change = -LEARNING_RATE * slope / weight.squares.sqrt();
                        (weight.value, weight.lateness) =
                            (weight.value + change, weight.lateness + change * time);
                    }
                }
            }
            for (mean, weight) in model.weights.iter_mut().zip(&weights) {
                *mean = weight.value - weight.lateness / (epoch + 1) as f32;
            }
            dev_curve.extend(dev.map(|dev| model.tally(dev)));
        }
        Ok(Trained { model, dev_curve, kept_epoch: self.epochs })
    }
}

/// From scores to the derivatives of −log P(gold).
fn into_slopes(scores: &mut [f64], gold: usize) {
    let top = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - top).exp());
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    scores[gold] -= 1.0;
}

impl Contextual {
    fn tally(&self, forests: &WordForests<'_>) -> Tally {
        let judge = |(choices, features, scores): &mut (Vec<_>, Features, Vec<f64>), index: usize| {
            let gold = forests.list_choices(index, choices)?;
            self.score(forests, index, choices, features, scores);
            Some(Tally::one(Standing::new(scores, gold).rivals_ahead == 0))
        };
        (0..forests.count()).into_par_iter().map_init(Default::default, judge).flatten().sum()
    }
}
