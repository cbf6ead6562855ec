//! The perceptron on k-best lists, with margin rescaling: the best candidate must lead each rival by a
//! margin that grows with the rival's loss.

use rustc_hash::FxHashMap;
use treewise_core::tree::{Forest, KnownNodes, NodeId};
use treewise_core::{Progress, Result};

use super::hyperplane::{Hyperplane, Weight};
use super::train::UpdateRule;
use super::{Perceptron, PerceptronSettings, Update};
use crate::learn::{CandidateList, first_highest};

/// The margin for each unit of loss, on the scale of the base scores.
const MARGIN: f64 = 1.0;
/// What rounding leaves where the shares of several rivals cancel.
const NO_CHANGE: f32 = 1e-4;
/// Small, so that one mistake does not outweigh the base scores.
const RATE: f64 = 0.02;

fn rescaled_margin(update: Update, list: &CandidateList, of_parts: &[f64]) -> Vec<(usize, f64)> {
    let scores: Vec<f64> =
        list.sums(|part| of_parts[part]).zip(&list.base_scores).map(|(sum, base)| sum + base).collect();
    let if_best = |(&score, &loss): (&f64, &f64)| if loss > 0.0 { f64::NEG_INFINITY } else { score };
    let oracle = first_highest(scores.iter().zip(&list.losses).map(if_best));
    let augmented: Vec<f64> =
        scores.iter().zip(&list.losses).map(|(score, loss)| score + MARGIN * loss).collect();
    let is_violated = |&rival: &usize| list.losses[rival] > 0.0 && augmented[rival] > augmented[oracle];
    let mut rivals: Vec<usize> = (0..scores.len()).filter(is_violated).collect();
    if rivals.is_empty() {
        return Vec::new();
    }
    if update == Update::BestRival {
        rivals = vec![rivals[first_highest(rivals.iter().map(|&rival| augmented[rival]))]];
    }
    let mut changes = vec![0.0; of_parts.len()];
    list.add_difference(oracle, 1.0, &mut changes);
    let share = -(rivals.len() as f32).recip();
    rivals.iter().for_each(|&rival| list.add_difference(rival, share, &mut changes));
    let changed = changes.into_iter().enumerate().filter(|(_, change)| change.abs() > NO_CHANGE);
    changed.map(|(part, change)| (part, change.into())).collect()
}

impl PerceptronSettings {
    #[doc(hidden)]
    pub fn fit_lists(&self, lists: &[&CandidateList], progress: &Progress) -> Result<Perceptron> {
        let untrained = Perceptron::untrained(self.kernel()?, self.normalize);
        let changes =
            &|update, index: usize, _: &Forest, scores: &[f64]| rescaled_margin(update, lists[index], scores);
        let rule = UpdateRule { rate: RATE, is_informative: |_| true, changes };
        Ok(self.run(untrained, rule, &lists, None, progress)?.model)
    }

    /// One perceptron whose scores are the mean of those of `voters`, and which stores no tree twice.
    #[doc(hidden)]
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
                *sums.entry(copies[tree.root.index()]).or_default() += weight.mean(voter.steps);
            }
        }
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_unstable_by_key(|(root, _)| root.index());
        let mut pooled = Perceptron::untrained(self.kernel()?, self.normalize);
        for (root, sum) in sums {
            pooled.add(&trees.tree(root), Weight { latest: sum / voters.len() as f64, accumulator: 0.0 })?;
        }
        Ok(pooled)
    }
}
