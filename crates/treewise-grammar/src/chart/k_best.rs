//! The filled Viterbi chart as a set of derivations.

use super::binarized::Step;
use super::{Chart, Halt, NONE, Semiring, Viterbi};
use crate::derivations::{Choices, Derivation, UNIT, best_derivations, loss};

/// An item that is to cover the words from a start to an end.
type Goal = (u32, usize, usize);

impl Choices for Chart<'_, Viterbi> {
    type Goal = Goal;
    /// With its split point.
    type Way = (Step, usize);

    fn ways(&self, (item, start, end): Goal, only_best: bool) -> Vec<(u64, Self::Way)> {
        let (best, mut choices) = (self.value(item, start, end).0, Vec::new());
        let min_score = if only_best { best - UNIT / 2.0 - best.abs() * 1e-14 } else { f64::NEG_INFINITY };
        for &step in self.grammar.by_parent.get(item) {
            for split in self.splits(&step, start, end) {
                let below = match (step.left, step.right) {
                    (NONE, _) => Viterbi::ONE,
                    (only, NONE) => self.value(only, start, end),
                    (left, right) => self.value(left, start, split).times(self.value(right, split, end)),
                };
                if below == Viterbi::ZERO {
                    continue;
                }
                let score = below.0 + self.step_score(&step, start, end);
                if score > min_score {
                    choices.push((loss(best, score), (step, split)));
                    if only_best {
                        return choices;
                    }
                }
            }
        }
        choices.sort_by_key(|choice| choice.0);
        choices
    }

    fn follow(
        &self,
        (_, start, end): Goal,
        (step, split): Self::Way,
        goals: &mut Vec<Goal>,
        rules: &mut Vec<usize>,
    ) -> f64 {
        rules.extend(Some(step.rule as usize).filter(|rule| rule + 1 < self.weights.rules.len()));
        let children = [(step.right, split, end), (step.left, start, split)];
        goals.extend(children.into_iter().filter(|child| child.0 < self.grammar.word));
        self.step_score(&step, start, end)
    }
}

impl Chart<'_, Viterbi> {
    /// The [best derivations](best_derivations) of the sentence, or of the phrase `top` in it.
    pub(crate) fn best(
        &self,
        top: Option<Goal>,
        count: usize,
        keep: &mut dyn FnMut(Derivation) -> usize,
    ) -> Result<(), Halt> {
        let words = self.tokens.len();
        best_derivations(self, (top.unwrap_or((self.grammar.start, 0, words)), words), count, keep)
    }

    fn step_score(&self, step: &Step, start: usize, end: usize) -> f64 {
        self.weights.rules[step.rule as usize].0
            + self.spans.and_then(|spans| spans.log_of(step.rule, start, end)).unwrap_or(0.0)
    }

    /// Where the left child of `step` might end.
    fn splits(&self, step: &Step, start: usize, end: usize) -> std::ops::Range<usize> {
        let word = self.grammar.word;
        match (step.left, step.right) {
            (NONE, _) if start < end => 0..0,
            (_, NONE) => end..end + 1,
            (left, _) if left > word => start + 1..(start + 2).min(end + 1),
            (_, right) if right > word => end.saturating_sub(1).max(start)..end,
            (_, right) if start < end && self.column(end).offsets[right as usize] == 0 => end..end + 1,
            _ => start..end + 1,
        }
    }
}
