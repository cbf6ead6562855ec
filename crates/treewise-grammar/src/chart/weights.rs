//! What the rules, and the empty string, weigh in a semiring.

use super::network::Lift;
use super::{NONE, Network, Semiring};

/// Sums over cycles are found by iteration. Only a cycle of weight near 1, or above, needs more.
pub(super) const MAX_PASSES: usize = 1_000_000;

#[derive(Clone)]
pub(crate) struct Weights<S> {
    /// For each rule, and last for no rule.
    pub(super) rules: Vec<S>,
    /// For each item, the weight of its deriving no word.
    pub(super) empty: Vec<S>,
    /// A factor for every word, which keeps a long sentence within range.
    pub(crate) word: S,
}

impl<S: Semiring> Weights<S> {
    pub(crate) fn new(network: &Network, weights: impl Iterator<Item = f64>) -> Self {
        let rules: Vec<S> = weights.map(S::from_weight).chain([S::CERTAIN]).collect();
        let mut own = Self { rules, empty: vec![S::NOTHING; network.word as usize], word: S::CERTAIN };
        for _ in 0..MAX_PASSES {
            let mut next = vec![S::NOTHING; own.empty.len()];
            for step in &network.empty_steps {
                let children = own.of_empty(step.left).times(own.of_empty(step.right));
                next[step.target as usize].absorb(own.rules[step.rule as usize].times(children));
            }
            if next == own.empty {
                break;
            }
            own.empty = next;
        }
        own
    }

    /// Of an item, or of no child.
    #[inline(always)]
    pub(super) fn of_empty(&self, symbol: u32) -> S {
        if symbol == NONE {
            S::CERTAIN
        } else {
            self.empty.get(symbol as usize).copied().unwrap_or(S::NOTHING)
        }
    }

    #[inline(always)]
    pub(super) fn of_lift(&self, lift: &Lift) -> S {
        let weight = self.rules[lift.rule as usize];
        if lift.empty_sibling == NONE { weight } else { weight.times(self.of_empty(lift.empty_sibling)) }
    }
}
