//! Learning the perceptron's decays on held-out forests.
//!
//! Each step trains a perceptron, and follows the gradient of the held-out softmax loss through the kernel between its stored
//! trees and the candidates. Under another kernel it would store other trees, and ignoring that drives every decay to 0. So, as
//! for an SVM (Chapelle and others, 2002), the weights of its updates are taken to move so that their margins stay the same.

use std::convert::identity;
use std::sync::Arc;

use faer::linalg::solvers::Solve;
use faer::{ColRef, Mat, Side};
use treewise_core::score::mean;
use treewise_core::tree::{Forest, Tree};
use treewise_core::{Error, Progress, Result, parallel};
use treewise_nn::softmax::softmax_f64;

use super::train::AGAINST_GOLD;
use super::{Perceptron, PerceptronSettings};
use crate::kernel::{AnyKernel, DecayGradient, SubsetTreeKernel, decay_gradient};
use crate::learn::decay_descent::{Descent, Logits, STEPS, rounded};
use crate::learn::preference::contested_gold;
use crate::learn::{Forests, Trained, Utility};

/// A step looks at so many held-out forests at most.
const MAX_FORESTS: usize = 4000;
/// A candidate whose probability is so near its target is left out of the gradient.
const NEGLIGIBLE: f64 = 0.02;
/// So many stored trees at most stand for all in the response, whose penalty is this share of an update's squared length.
const MAX_TREES: usize = 4000;
const PENALTY: f64 = 1.0;

impl PerceptronSettings {
    /// As [`fit`](Self::fit), after learning a decay for each symbol on `dev`. They start from `lambda`.
    pub fn fit_with_decays(
        &self,
        train: &dyn Forests,
        dev: &dyn Forests,
        progress: &Progress,
    ) -> Result<Trained<Perceptron>> {
        let start = self.kernel()?;
        let mut labels = Vec::new();
        for index in 0..dev.count().min(MAX_FORESTS) {
            labels.extend(
                dev.forest(index, &mut Forest::new())
                    .nodes()
                    .iter()
                    .filter(|node| node.arity == 1)
                    .map(|node| node.label),
            );
        }
        let logits = Logits::new(start.decays.clone(), labels.into_iter());
        let untrained = |shifts: &[f64], shown: fn(f64) -> f64| {
            Perceptron::untrained(
                SubsetTreeKernel { decays: logits.decays(shifts, shown), ..start.clone() },
                self.normalize,
            )
        };
        if logits.count() == 1 {
            return self.fit(train, Some(dev), progress);
        }
        let (mut descent, stride) = (Descent::new(logits.count()), dev.count().div_ceil(MAX_FORESTS));
        progress.plan(STEPS * self.epochs * train.count());
        for step in 0..STEPS {
            progress.unplan(self.epochs * train.count());
            // A new order each time, so that the decays do not fit the mistakes of one.
            let settings = Self { seed: self.seed.wrapping_add(1 + step as u64), ..self.clone() };
            let model = settings
                .run(untrained(&descent.values, identity), AGAINST_GOLD, train, None, progress)?
                .model;
            let gradient =
                self.held_out_gradient(&model, dev, (step % stride..dev.count()).step_by(stride))?;
            descent.step(logits.slopes(&model.kernel.decays, &gradient));
        }
        self.run(untrained(&descent.values, rounded), AGAINST_GOLD, train, Some(dev), progress)
    }

    fn held_out_gradient(
        &self,
        model: &Perceptron,
        dev: &dyn Forests,
        chosen: impl Iterator<Item = usize>,
    ) -> Result<DecayGradient> {
        let scored = parallel::try_map(chosen, |index| {
            let mut buffer = Forest::new();
            let forest = dev.forest(index, &mut buffer);
            contested_gold(forest)
                .map(|gold| model.scores(forest).map(|scores| (index, gold, scores)))
                .transpose()
        })?;
        let scored = Vec::from_iter(scored.into_iter().flatten());
        let sharpness = sharpness(&scored);
        let of_forest = |(index, gold, scores): &(usize, usize, Vec<f64>)| {
            let mut errors = probabilities(scores, sharpness);
            errors.iter_mut().for_each(|error| *error *= f64::from(*error > NEGLIGIBLE));
            // The errors must sum to 0, or what all candidates share would count.
            errors[*gold] -= errors.iter().sum::<f64>();
            let mut buffer = Forest::new();
            let forest = dev.forest(*index, &mut buffer);
            let erring = forest.candidates().iter().zip(errors).filter(|(_, error)| *error != 0.0);
            Vec::from_iter(erring.map(|(candidate, error)| (forest.tree(candidate.root), sharpness * error)))
        };
        let mut rows = parallel::map(&scored, of_forest).concat();
        let stored =
            Vec::from_iter(model.support.candidates().iter().map(|tree| model.support.tree(tree.root)));
        let weights = Vec::from_iter(model.weights.iter().map(|weight| weight.mean(model.steps)));
        let kernel: Arc<dyn AnyKernel> = Arc::new(model.kernel.clone());
        rows.extend(self.response(&kernel, (&stored, &weights), &rows)?);
        let trees = [Vec::from_iter(rows.iter().map(|row| &row.0)), Vec::from_iter(&stored)];
        decay_gradient((&kernel, self.normalize), [&trees[0], &trees[1]], &|row, column| {
            rows[row].1 * weights[column]
        })
    }

    /// Stored trees with the errors that stand for the change in the weights, by implicit differentiation of ridge regression on the updates.
    fn response(
        &self,
        kernel: &Arc<dyn AnyKernel>,
        (stored, weights): (&[Tree], &[f64]),
        errors: &[(Tree, f64)],
    ) -> Result<Vec<(Tree, f64)>> {
        // An update is a gold tree, and then its rivals.
        let numbers = Vec::from_iter(0..stored.len());
        let updates = Vec::from_iter(
            numbers.chunk_by(|_, &next| weights[next] < 0.0).filter(|update| weights[update[0]] > 0.0),
        );
        let mut members = Vec::new();
        for (number, update) in updates.iter().step_by(stored.len().div_ceil(MAX_TREES).max(1)).enumerate() {
            members.extend(
                update.iter().map(|&tree| (number, &stored[tree], weights[tree] / weights[update[0]])),
            );
        }
        let Some(count) = members.last().map(|member| member.0 + 1) else { return Ok(Vec::new()) };
        let scale = |tree: &Tree| kernel.clone().factor(tree, self.normalize);
        let scales = parallel::try_map(&members, |member| scale(member.1).map(|scale| scale * member.2))?;
        let index = kernel.clone().index_of(&Vec::from_iter(members.iter().map(|member| member.1)));
        // The inner product of a sum of trees with each update.
        let with_updates = |trees: &mut dyn Iterator<Item = (&Tree, f64)>| {
            let (mut sums, mut row) = (vec![0.0; count], vec![0.0f64; members.len()]);
            for (tree, weight) in trees {
                row.fill(0.0);
                index.add_row(tree, &mut row[..])?;
                let weight = weight * scale(tree)?;
                members
                    .iter()
                    .zip(&scales)
                    .zip(&row)
                    .for_each(|((member, scale), value)| sums[member.0] += weight * scale * value);
            }
            Ok::<_, Error>(sums)
        };
        let by_update = Vec::from_iter(members.chunk_by(|first, second| first.0 == second.0));
        let gram = parallel::try_map(by_update, |update| {
            with_updates(&mut update.iter().map(|member| (member.1, member.2)))
        })?;
        let across = with_updates(&mut errors.iter().map(|(tree, error)| (tree, *error)))?;
        let penalty = PENALTY * mean((0..count).map(|update| gram[update][update]));
        let gram = Mat::from_fn(count, count, |row, column| {
            gram[column][row] + if row == column { penalty } else { 0.0 }
        });
        let Ok(factor) = gram.llt(Side::Lower) else { return Ok(Vec::new()) };
        let pulled = factor.solve(ColRef::from_slice(&across));
        Ok(members.into_iter().map(|(update, tree, share)| (tree.clone(), -pulled[update] * share)).collect())
    }
}

fn probabilities(scores: &[f64], sharpness: f64) -> Vec<f64> {
    let mut scaled = Vec::from_iter(scores.iter().map(|score| sharpness * score));
    softmax_f64(&mut scaled);
    scaled
}

/// The factor of the scores that gives the gold trees their highest likelihood, by bisection on its log.
fn sharpness(scored: &[(usize, usize, Vec<f64>)]) -> f64 {
    let (mut low, mut high) = (-12.0f64, 8.0);
    for _ in 0..10 {
        let middle = (low + high) / 2.0;
        let excess = |(_, gold, scores): &(usize, usize, Vec<f64>)| {
            probabilities(scores, middle.exp())
                .iter()
                .zip(scores)
                .map(|(share, score)| share * (score - scores[*gold]))
                .sum::<f64>()
        };
        *(if scored.iter().map(excess).sum::<f64>() > 0.0 { &mut high } else { &mut low }) = middle;
    }
    ((low + high) / 2.0).exp()
}
