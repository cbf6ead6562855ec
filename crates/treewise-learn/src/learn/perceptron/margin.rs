//! The perceptron on contests: the best candidate must lead each rival by a margin for its loss.

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Forest, KnownNodes, NodeId};
use treewise_core::{Progress, Result};

use super::train::{Hyperplane, Vote, Weight};
use super::{Perceptron, PerceptronSettings, Update};
use crate::learn::{CandidateList, first_highest};

/// The weight of a mistake's parts, and the lead asked for each unit of loss, on the scale of the head starts.
const STEP: f64 = 0.02;
const MARGIN: f64 = 1.0;
/// What rounding leaves where the shares of several rivals cancel.
const NO_CHANGE: f32 = 1e-4;

impl PerceptronSettings {
    pub fn fit_lists(&self, contests: &[&CandidateList], progress: &Progress) -> Result<Perceptron> {
        let mut model = Perceptron::untrained(self.kernel()?, self.normalize);
        progress.plan(self.epochs * contests.len());
        let (mut order, mut random) = (contests.to_vec(), seeded(self.seed));
        let (mut scratch, mut of_parts, mut changes) = (Default::default(), Vec::new(), Vec::new());
        for _ in 0..self.epochs {
            order.shuffle(&mut random);
            for contest in &order {
                model.score_with(Vote::LATEST, &contest.parts, &mut scratch, &mut of_parts)?;
                let sums = contest.sums(|part| of_parts[part]);
                let scores: Vec<f64> =
                    sums.zip(&contest.base_scores).map(|(sum, start)| sum + start).collect();
                changes.clear();
                changes.resize(of_parts.len(), 0.0);
                self.correct_contest(contest, &scores, &mut changes);
                let unit = Weight { latest: STEP, missed: STEP * model.steps as f64 };
                for (part, &change) in contest.parts.candidates().iter().zip(&changes) {
                    if change.abs() > NO_CHANGE {
                        model.add(&contest.parts.tree(part.root), unit * f64::from(change))?;
                    }
                }
                model.steps += 1;
                progress.advance(1)?;
            }
        }
        Ok(model)
    }

    /// Sets how much of each part to add.
    fn correct_contest(&self, contest: &CandidateList, scores: &[f64], changes: &mut [f32]) {
        let if_best = |(&score, &loss): (&f64, &f64)| if loss > 0.0 { f64::NEG_INFINITY } else { score };
        let target = first_highest(scores.iter().zip(&contest.losses).map(if_best));
        let demands: Vec<f64> =
            scores.iter().zip(&contest.losses).map(|(score, loss)| score + MARGIN * loss).collect();
        let is_violated = |&rival: &usize| contest.losses[rival] > 0.0 && demands[rival] > demands[target];
        let mut rivals: Vec<usize> = (0..scores.len()).filter(is_violated).collect();
        if rivals.is_empty() {
            return;
        }
        if self.update == Update::BestRival {
            rivals = vec![rivals[first_highest(rivals.iter().map(|&rival| demands[rival]))]];
        }
        contest.add_difference(target, 1.0, changes);
        rivals
            .iter()
            .for_each(|&rival| contest.add_difference(rival, -(rivals.len() as f32).recip(), changes));
    }

    /// One perceptron whose scores are the mean of those of `voters`, and which stores no tree twice.
    pub fn pool(&self, voters: &[Perceptron]) -> Result<Perceptron> {
        let (mut trees, mut known) = (Forest::new(), KnownNodes::default());
        let mut sums = FxHashMap::<NodeId, f64>::default();
        for voter in voters {
            let mut copies: Vec<NodeId> = Vec::new();
            for node in voter.support.nodes() {
                copies.push(match node.arity {
                    0 => trees.leaf(node.label),
                    _ => {
                        trees.extend_once(copies[node.prefix.index()], copies[node.child.index()], &mut known)
                    }
                });
            }
            for (tree, &weight) in voter.support.candidates().iter().zip(&voter.weights) {
                *sums.entry(copies[tree.root.index()]).or_default() += Vote::mean_of(voter.steps).of(weight);
            }
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_unstable_by_key(|(root, _)| root.index());
        let mut pooled = Perceptron::untrained(self.kernel()?, self.normalize);
        for (root, sum) in sums {
            pooled.add(&trees.tree(root), Weight { latest: sum / voters.len() as f64, missed: 0.0 })?;
        }
        Ok(pooled)
    }
}
