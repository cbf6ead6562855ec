//! Minimises the cross-entropy of a softmax over each word's choices, by AdaGrad with averaged weights.

use std::sync::Arc;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use treewise_core::numeric::seeded;
use treewise_core::score::{Standing, Tally};
use treewise_core::{Progress, Result};
use treewise_learn::learn::{Fitted, Forests};
use treewise_nn::log_linear::{Averaged, LogLinear};
use treewise_nn::optimizer::AdaGrad;
use treewise_nn::softmax::softmax_f64;

use super::{Contextual, Features, Informed};
use crate::attach::scorer::{ScoreForest, Scorer, Task};
use crate::attach::{History, Settings};

const LEARNING_RATE: f32 = 0.05;
const ADAGRAD: AdaGrad = AdaGrad { initial_accumulator: 0.3 };
/// Features with a smaller gradient are not updated, which spares most updates.
const MIN_GRADIENT: f64 = 2e-3;
const BUCKETS_PER_WORD: usize = 128;
const MAX_BUCKETS: usize = 1 << 24;

/// The dev set is only measured.
pub(super) fn fit(all: &Settings, task: &Task<'_>, progress: &Progress) -> Fitted<Settings> {
    let (train, settings) = (&task.train, &all.contextual);
    let buckets = (BUCKETS_PER_WORD * (train.count() + 100)).min(MAX_BUCKETS);
    let mut contextual = Contextual::new(settings, train.inventory, LogLinear::filled(0.0, buckets, 1));
    let mut latest = LogLinear::filled(Averaged::zero(&ADAGRAD), buckets, 1);
    let (mut order, mut random) = (Vec::from_iter(0..train.count()), seeded(settings.seed));
    let (mut choices, mut features, mut scores) = (Vec::new(), Features::default(), Vec::new());
    let mut history = History::default();
    progress.plan(settings.epochs * order.len());
    for epoch in 0..settings.epochs {
        order.shuffle(&mut random);
        for (step, &index) in order.iter().enumerate() {
            progress.advance(1)?;
            let Some(gold) = train.list_choices(index, &mut choices).filter(|_| choices.len() > 1) else {
                continue;
            };
            contextual.extract(&train.sites[index], &choices, &mut features);
            features.sum(&choices, &mut scores, &latest);
            // The gradient of the cross-entropy in the scores is the softmax less the one-hot target.
            softmax_f64(&mut scores);
            scores[gold] -= 1.0;
            let time = epoch as f32 + step as f32 / order.len() as f32;
            let gradients = features.with_gradients(&choices, &scores);
            for (rows, gradient) in gradients.filter(|(_, gradient)| gradient.abs() > MIN_GRADIENT) {
                latest.update(&ADAGRAD, LEARNING_RATE, rows, gradient as f32, time);
            }
        }
        latest.write_mean((epoch + 1) as f32, &mut contextual.model);
        history.dev_accuracy.extend(accuracy(&contextual, task)?);
    }
    if let Some(encoder) = &all.encoder {
        let mut network = all.network.clone();
        network.seed = settings.seed;
        contextual.informed =
            Some(Informed::fit(encoder.clone(), &network, (train, &contextual.paths), progress)?);
        history.dev_accuracy.extend(accuracy(&contextual, task)?);
    }
    Ok((Arc::new(contextual), history))
}

fn accuracy(contextual: &Contextual, task: &Task<'_>) -> Result<Option<f64>> {
    let Some(forests) = &task.dev else { return Ok(None) };
    let evaluate = |(choices, score, scores): &mut (Vec<_>, ScoreForest<'_>, Vec<f64>), index: usize| {
        let Some(gold) = forests.list_choices(index, choices) else { return Ok(Tally::default()) };
        score(index, 0, choices, scores).map(|()| Tally::one(Standing::new(scores, gold).is_correct()))
    };
    let tallies = (0..forests.count())
        .into_par_iter()
        .map_init(|| (Vec::new(), contextual.on(forests), Vec::new()), evaluate);
    Ok(tallies.sum::<Result<Tally>>()?.accuracy())
}
