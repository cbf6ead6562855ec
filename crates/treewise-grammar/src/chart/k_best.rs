//! The k best derivations, by top-down A* search with the Viterbi chart as an exact heuristic.
//!
//! The chart tells exactly what each choice loses against the best one. So a derivation is completed by
//! always taking the best choice, and the next best at each point waits in a queue, ranked by the loss so
//! far. Cycles and ε-rules need no special care.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::binarized::Step;
use super::{Chart, Halt, NONE, Semiring, Viterbi};
use crate::scores::SpanScores;

/// Losses are counted in these units, so that choices which differ only by rounding tie. A tie goes
/// to the earlier rule, and then to the earlier split.
const UNIT: f64 = 1e-9;
/// A derivation with more steps for each word goes round a cycle that costs nothing.
const MAX_STEPS_PER_WORD: usize = 10_000;

/// An item that is to cover the words from a start to an end.
type Goal = (u32, usize, usize);

/// A step and a split point for a goal, and how far their log score falls short of the best.
#[derive(Clone, Copy)]
struct Choice {
    loss: u64,
    step: Step,
    split: usize,
}

/// The rules of a leftmost derivation, and its log score.
pub(crate) type Derivation = (Vec<usize>, f64);

/// Linked lists that share their tails; a list is the index of its first link, or [`NONE`].
struct Lists<T>(Vec<(T, u32)>);

impl<T> Lists<T> {
    fn push(&mut self, head: T, tail: u32) -> u32 {
        self.0.push((head, tail));
        self.0.len() as u32 - 1
    }
}

/// A derivation in the making, which is to take the choice of this `rank` for its first goal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct PartialDerivation {
    loss: u64,
    /// Of two that tie, the later one is closer to its end.
    made: Reverse<usize>,
    /// Lists of the goals that are left, and of the steps that were taken.
    goals: u32,
    rules: u32,
    rank: usize,
}

impl Chart<'_, Viterbi> {
    /// Up to `count` derivations of the sentence, or of the phrase `top` in it, from the best.
    pub(crate) fn best(&self, top: Option<Goal>, count: usize) -> Result<Vec<Derivation>, Halt> {
        let top = top.unwrap_or((self.grammar.start, 0, self.tokens.len()));
        let (mut goals, mut rules) = (Lists::<Goal>(Vec::new()), Lists::<(u32, f64)>(Vec::new()));
        let mut known = FxHashMap::<Goal, Rc<[Choice]>>::default();
        let first = PartialDerivation { goals: goals.push(top, NONE), rules: NONE, ..Default::default() };
        let (mut queue, mut found) = (BinaryHeap::from([Reverse(first)]), Vec::new());
        while let Some(Reverse(mut partial)) = queue.pop().filter(|_| found.len() < count) {
            let max_links = goals.0.len() + MAX_STEPS_PER_WORD * (self.tokens.len() + 1);
            while let Some(&(goal @ (_, start, end), later)) = goals.0.get(partial.goals as usize) {
                let choices = known.entry(goal).or_insert_with(|| self.choices(goal, count == 1).into());
                let Some(&Choice { loss, step, split }) = choices.get(partial.rank) else { return Ok(found) };
                if let Some(next) = choices.get(partial.rank + 1) {
                    let loss = partial.loss.saturating_add(next.loss - loss);
                    let (made, rank) = (Reverse(rules.0.len()), partial.rank + 1);
                    queue.push(Reverse(PartialDerivation { loss, made, rank, ..partial }));
                }
                partial.rules = rules.push((step.rule, self.step_score(&step, start, end)), partial.rules);
                (partial.goals, partial.rank) = (later, 0);
                for child in [(step.right, split, end), (step.left, start, split)] {
                    if child.0 < self.grammar.word {
                        partial.goals = goals.push(child, partial.goals);
                    }
                }
                if goals.0.len() > max_links {
                    return Err(Halt::Cycle);
                }
            }
            let link = |list: u32| rules.0.get(list as usize);
            let mut steps: Vec<_> =
                std::iter::successors(link(partial.rules), |(_, tail)| link(*tail)).collect();
            steps.reverse();
            let numbers = steps.iter().map(|((rule, _), _)| *rule as usize);
            let score = steps.iter().map(|((_, score), _)| score).sum();
            found.push((numbers.filter(|rule| rule + 1 < self.weights.rules.len()).collect(), score));
        }
        Ok(found)
    }

    fn step_score(&self, step: &Step, start: usize, end: usize) -> f64 {
        let factor = |spans: &SpanScores| Some(spans.logs(start, end)[spans.group(step.rule)? as usize]);
        self.weights.rules[step.rule as usize].0
            + self.spans.filter(|_| start < end).and_then(factor).unwrap_or(0.0)
    }

    /// The ways to meet a goal, from the best.
    fn choices(&self, (item, start, end): Goal, only_best: bool) -> Vec<Choice> {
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
                    choices.push(Choice { loss: ((best - score) / UNIT).round() as u64, step, split });
                    if only_best {
                        return choices;
                    }
                }
            }
        }
        choices.sort_by_key(|choice| choice.loss);
        choices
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
