//! The network's loss for each task.

use treewise_core::score::mean;
use treewise_core::tree::Forest;
use treewise_core::{Progress, Result, parallel};
use treewise_nn::softmax::softmax;

use super::header::Scale;
use super::targets::ordered_pairs;
use super::{Order, Targets, Task};
use crate::learn::recursive::Objective;
use crate::learn::{Forests, RecursiveNetwork, Utility};

pub(super) struct Loss<'a> {
    pub(super) targets: &'a Targets,
    pub(super) order: Order,
    pub(super) weights: &'a [f64],
    pub(super) scale: Scale,
}

#[derive(Default)]
pub(super) struct Errors {
    pub(super) loss: f64,
    /// Wrong classes, first places or pairs, as a share; for regression, the loss again.
    pub(super) mistakes: f64,
}

impl Errors {
    /// The mean of `all`, and the score that early stopping maximises.
    pub(super) fn mean_of(all: &[Self]) -> (Self, f64) {
        let loss = mean(all.iter().map(|group| group.loss));
        let mistakes = mean(all.iter().map(|group| group.mistakes));
        // The loss only breaks ties, since it rises with overconfidence while the mistakes still fall.
        (Self { loss, mistakes }, -(mistakes + 1e-4 * loss))
    }
}

impl Loss<'_> {
    /// Replaces the outputs for a group with the loss's gradient in them.
    pub(super) fn differentiate(&self, group: usize, outputs: &mut [f32]) -> Errors {
        let (targets, group) = (self.targets, &self.targets.groups[group]);
        match (targets.task, self.order) {
            (Task::Classify | Task::Regress, _) => {
                self.of_value(targets.values[group[0]], targets.example_weights[group[0]], outputs)
            }
            (Task::Rank, Order::Best) => {
                let grades = targets.grades(group, Order::Best);
                softmax_loss(outputs, |candidate| grades[candidate] > 0.0, 1.0)
            }
            (Task::Rank, Order::Full) => pairwise_loss(outputs, &targets.grades(group, Order::Full)),
        }
    }

    fn measure(
        &self,
        network: &RecursiveNetwork,
        forests: &dyn Forests,
        progress: &Progress,
    ) -> Result<(Errors, f64)> {
        let all = parallel::try_map(0..forests.count(), |group| {
            let scores = network.scores(forests.forest(group, &mut Forest::new()))?;
            let mut outputs = Vec::from_iter(scores.iter().map(|&score| score as f32));
            progress.advance(1).map(|()| self.differentiate(group, &mut outputs))
        })?;
        Ok(Errors::mean_of(&all))
    }

    /// As [`differentiate`](Self::differentiate), for a label or the position of a class.
    pub(super) fn of_value(&self, value: f64, weight: f64, outputs: &mut [f32]) -> Errors {
        if self.targets.task == Task::Classify {
            return softmax_loss(
                outputs,
                |output| output == value as usize,
                weight * self.weights[value as usize],
            );
        }
        let error = outputs[0] - self.scale.standardize(value) as f32;
        outputs[0] = weight as f32 * error;
        let loss = 0.5 * weight * f64::from(error).powi(2);
        Errors { loss, mistakes: loss }
    }
}

/// Cross-entropy: `−weight · log` of the total probability that the softmax gives to the right outputs.
fn softmax_loss(outputs: &mut [f32], is_right: impl Fn(usize) -> bool, weight: f64) -> Errors {
    softmax(outputs);
    let probabilities =
        |right: bool| (0..outputs.len()).filter(|&at| is_right(at) == right).map(|at| outputs[at]).collect();
    let (right, wrong): (Vec<f32>, Vec<f32>) = (probabilities(true), probabilities(false));
    let (right_mass, best) = (right.iter().sum::<f32>(), right.into_iter().fold(0.0, f32::max));
    for (at, output) in outputs.iter_mut().enumerate() {
        *output = weight as f32 * (*output - if is_right(at) { *output / right_mass } else { 0.0 });
    }
    let mistakes = weight * f64::from(wrong.iter().any(|&rival| rival >= best));
    Errors { loss: -weight * f64::from(right_mass.ln()), mistakes }
}

/// RankNet's loss: the mean cross-entropy over all pairs of candidates with different grades.
fn pairwise_loss(outputs: &mut [f32], grades: &[f64]) -> Errors {
    let (scores, share) = (outputs.to_vec(), (ordered_pairs(grades).count().max(1) as f64).recip());
    let mut total = Errors::default();
    outputs.fill(0.0);
    for (better, worse) in ordered_pairs(grades) {
        let mut pair = [scores[better], scores[worse]];
        softmax(&mut pair);
        outputs[better] -= share as f32 * pair[1];
        outputs[worse] += share as f32 * pair[1];
        total.loss -= share * f64::from(pair[0].ln());
        total.mistakes += share * f64::from(pair[0] <= pair[1]);
    }
    total
}

pub(super) struct Supervised<'a> {
    pub(super) initial_base_weight: f32,
    pub(super) train: Loss<'a>,
    pub(super) dev: Option<(Loss<'a>, Vec<Forest>)>,
}

impl Objective for Supervised<'_> {
    type Measure = Errors;

    fn differentiate(&self, index: usize, _: &Forest, outputs: &mut [f32]) {
        self.train.differentiate(index, outputs);
    }

    fn initial_base_weight(&self) -> f32 {
        self.initial_base_weight
    }

    fn dev_size(&self) -> usize {
        self.dev.as_ref().map_or(0, |(_, forests)| forests.len())
    }

    fn measure(&self, network: &RecursiveNetwork, progress: &Progress) -> Result<(Errors, f64)> {
        self.dev
            .as_ref()
            .map_or(Ok(Default::default()), |(loss, forests)| loss.measure(network, forests, progress))
    }

    fn training_score(&self, network: &RecursiveNetwork, train: &dyn Forests) -> Result<f64> {
        Ok(self.train.measure(network, train, &Progress::new())?.1)
    }
}
