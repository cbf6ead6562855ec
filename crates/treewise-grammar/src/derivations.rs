//! The k best derivations, by top-down A* search with the Viterbi scores as an exact heuristic.
//!
//! Those tell exactly what each choice loses against the best one. So a derivation is completed by
//! always taking the best choice, and the next best at each point waits in a queue, ranked by the loss so
//! far. Cycles and ε-rules need no special care. As in Eppstein's k shortest paths, a derivation is kept as its
//! few departures from the best choices, so the search's memory does not grow with the length of derivations.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use treewise_core::memory::Claim;

use crate::chart::Halt;

const NONE: u32 = u32::MAX;
/// Losses are counted in these units, so that choices which differ only by rounding tie. A tie goes
/// to the earlier rule, and then to the earlier split.
pub(crate) const UNIT: f64 = 1e-9;
/// A derivation with more steps for each word goes round a cycle that costs nothing.
const MAX_STEPS_PER_WORD: usize = 10_000;
/// What a derivation takes besides its rules and nodes: its place in the lists, here and in a front end.
const BYTES_PER_DERIVATION: usize = 400;
/// For a goal's entry in a hash table that may double.
const BYTES_PER_GOAL: usize = 160;

/// A packed set of derivations, with the best score of each goal in it.
pub(crate) trait Choices {
    type Goal: Copy + Eq + std::hash::Hash;
    type Way: Copy;

    /// The ways to meet a goal, from the best, each with its [`loss`].
    fn ways(&self, goal: Self::Goal, only_best: bool) -> Vec<(u64, Self::Way)>;

    /// Adds the way's rule and its subgoals, of which the leftmost comes last, and gives its own log score.
    fn follow(
        &self,
        goal: Self::Goal,
        way: Self::Way,
        goals: &mut Vec<Self::Goal>,
        rules: &mut Vec<usize>,
    ) -> f64;
}

/// How far a log `score` falls short of the `best`.
pub(crate) fn loss(best: f64, score: f64) -> u64 {
    ((best - score) / UNIT).round() as u64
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

/// Hands up to `count` derivations of `top`, which covers at most so many `words`, to `keep`, from the best. That
/// returns the bytes that it has kept.
pub(crate) fn best_derivations<C: Choices>(
    space: &C,
    (top, words): (C::Goal, usize),
    count: usize,
    keep: &mut dyn FnMut(Derivation) -> usize,
) -> Result<(), Halt> {
    let first = Departure { loss: 0, made: Reverse(0), earlier: NONE, position: 0, rank: 0 };
    let (mut queue, mut found) = (BinaryHeap::from([Reverse(first)]), Vec::<Departure>::new());
    let (mut known, mut made) = (FxHashMap::<C::Goal, Box<[(u64, C::Way)]>>::default(), 0);
    let (mut claim, mut bytes) = (Claim::default(), 0);
    while let Some(Reverse(own)) = queue.pop().filter(|_| found.len() < count) {
        let mut departures: Vec<&Departure> =
            std::iter::successors(Some(&own), |later| found.get(later.earlier as usize)).collect();
        let (mut goals, mut rules, mut score, mut position) = (vec![top], Vec::new(), 0.0, 0);
        while let Some(goal) = goals.pop() {
            let mut rank = 0;
            while let Some(departure) = departures.pop_if(|departure| departure.position == position) {
                rank = departure.rank;
            }
            let choices = known.entry(goal).or_insert_with(|| {
                let choices = space.ways(goal, count == 1).into_boxed_slice();
                bytes += BYTES_PER_GOAL + size_of_val(&*choices);
                choices
            });
            let Some(&(loss, way)) = choices.get(rank as usize) else { return Ok(()) };
            if let Some(next) = choices.get(rank as usize + 1).filter(|_| position >= own.position) {
                made += 1;
                let (loss, made) = (own.loss.saturating_add(next.0 - loss), Reverse(made));
                let earlier = if position == own.position { own.earlier } else { found.len() as u32 };
                queue.push(Reverse(Departure { loss, made, earlier, position, rank: rank + 1 }));
            }
            score += space.follow(goal, way, &mut goals, &mut rules);
            position += 1;
            if position > own.position + MAX_STEPS_PER_WORD * (words + 1) {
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

/// Drops what cannot be among the next `count`, once that is half of the queue.
fn keep_best(queue: &mut BinaryHeap<Reverse<Departure>>, count: usize) {
    if queue.len() / 2 > count {
        let mut waiting = std::mem::take(queue).into_vec();
        waiting.select_nth_unstable_by_key(count, |departure| departure.0);
        waiting.truncate(count);
        *queue = waiting.into();
    }
}
