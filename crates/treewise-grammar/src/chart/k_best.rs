//! The k best derivations, by top-down A* search with the Viterbi chart as an exact heuristic.
//!
//! The chart tells exactly what each choice loses against the best one. So a derivation is completed by
//! always taking the best choice, and the next best at each point waits in a queue, ranked by the loss so
//! far. Cycles and ε-rules need no special care. As in Eppstein's k shortest paths, a derivation is kept as its
//! few departures from the best choices, so the search's memory does not grow with the length of derivations.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use treewise_core::memory::Claim;

use super::binarized::Step;
use super::{Chart, Halt, NONE, Semiring, Viterbi};
use crate::scores::SpanScores;

/// Losses are counted in these units, so that choices which differ only by rounding tie. A tie goes
/// to the earlier rule, and then to the earlier split.
const UNIT: f64 = 1e-9;
/// A derivation with more steps for each word goes round a cycle that costs nothing.
const MAX_STEPS_PER_WORD: usize = 10_000;
/// What a derivation takes besides its rules and nodes: its place in the lists, here and in a front end.
const BYTES_PER_DERIVATION: usize = 400;
/// For a goal's entry in a hash table that may double.
const BYTES_PER_GOAL: usize = 160;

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

/// A derivation that follows an `earlier` one up to the step at `position`, takes the choice of this `rank`
/// there, and the best ones from then on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Departure {
    loss: u64,
    /// Of two that tie, the later one is closer to its end.
    made: Reverse<usize>,
    /// A position among those found, or [`NONE`].
    earlier: u32,
    position: usize,
    rank: u32,
}

impl Chart<'_, Viterbi> {
    /// Hands up to `count` derivations of the sentence, or of the phrase `top` in it, to `keep`, from the
    /// best. That returns the bytes that it has kept.
    pub(crate) fn best(
        &self,
        top: Option<Goal>,
        count: usize,
        keep: &mut dyn FnMut(Derivation) -> usize,
    ) -> Result<(), Halt> {
        let top = top.unwrap_or((self.grammar.start, 0, self.tokens.len()));
        let first = Departure { loss: 0, made: Reverse(0), earlier: NONE, position: 0, rank: 0 };
        let (mut queue, mut found) = (BinaryHeap::from([Reverse(first)]), Vec::<Departure>::new());
        let (mut known, mut made) = (FxHashMap::<Goal, Box<[Choice]>>::default(), 0);
        let (mut claim, mut bytes) = (Claim::default(), 0);
        while let Some(Reverse(own)) = queue.pop().filter(|_| found.len() < count) {
            let mut departures: Vec<&Departure> =
                std::iter::successors(Some(&own), |later| found.get(later.earlier as usize)).collect();
            let (mut goals, mut rules, mut score, mut position) = (vec![top], Vec::new(), 0.0, 0);
            while let Some(goal @ (_, start, end)) = goals.pop() {
                let mut rank = 0;
                while let Some(departure) = departures.pop_if(|departure| departure.position == position) {
                    rank = departure.rank;
                }
                let choices = known.entry(goal).or_insert_with(|| {
                    let choices: Box<[Choice]> = self.choices(goal, count == 1).into();
                    bytes += BYTES_PER_GOAL + size_of_val(&*choices);
                    choices
                });
                let Some(&Choice { loss, step, split }) = choices.get(rank as usize) else { return Ok(()) };
                if let Some(next) = choices.get(rank as usize + 1).filter(|_| position >= own.position) {
                    made += 1;
                    let (loss, made) = (own.loss.saturating_add(next.loss - loss), Reverse(made));
                    let earlier = if position == own.position { own.earlier } else { found.len() as u32 };
                    queue.push(Reverse(Departure { loss, made, earlier, position, rank: rank + 1 }));
                }
                score += self.step_score(&step, start, end);
                rules.extend(Some(step.rule as usize).filter(|rule| rule + 1 < self.weights.rules.len()));
                let children = [(step.right, split, end), (step.left, start, split)];
                goals.extend(children.into_iter().filter(|child| child.0 < self.grammar.word));
                position += 1;
                if position > own.position + MAX_STEPS_PER_WORD * (self.tokens.len() + 1) {
                    return Err(Halt::Cycle);
                }
            }
            found.push(own);
            bytes += BYTES_PER_DERIVATION + keep((rules, score));
            claim.grow_to(bytes + 3 * size_of::<Departure>() * queue.len())?;
            keep_best(&mut queue, count - found.len());
        }
        Ok(())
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

/// Drops what cannot be among the next `count`, once that is half of the queue.
fn keep_best(queue: &mut BinaryHeap<Reverse<Departure>>, count: usize) {
    if queue.len() / 2 > count {
        let mut waiting = std::mem::take(queue).into_vec();
        waiting.select_nth_unstable_by_key(count, |departure| departure.0);
        waiting.truncate(count);
        *queue = waiting.into();
    }
}
