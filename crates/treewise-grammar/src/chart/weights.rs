//! The weights of the rules, and of deriving ε, in a semiring.

use std::sync::OnceLock;

use super::binarized::UnaryStep;
use super::unary::Chains;
use super::{BinarizedGrammar, NONE, Semiring};
use crate::Grammar;
use crate::scores::RuleWeights;

/// Sums over cycles are found by iteration. Only a cycle of weight near 1, or above, needs more.
pub(super) const MAX_PASSES: usize = 1_000_000;

#[derive(Clone)]
pub(crate) struct Weights<S> {
    /// For each rule, and last a 1 for the steps that only extend a prefix.
    pub(super) rules: Vec<S>,
    /// For each item, its inside value over an empty span.
    pub(super) empty: Vec<S>,
    /// A factor for every word, which keeps a long sentence within range.
    pub(crate) word: S,
    chains: OnceLock<Option<Chains<S>>>,
}

impl<S: Semiring> Weights<S> {
    /// The `given` weights, or else the probabilities of the `original` rules.
    pub(crate) fn of(grammar: &BinarizedGrammar, original: &Grammar, given: &RuleWeights) -> Self {
        let rules = given.of_rules(original).chain([S::ONE]).collect();
        let mut weights = Self {
            rules,
            empty: vec![S::ZERO; grammar.word as usize],
            word: S::ONE,
            chains: OnceLock::new(),
        };
        // The values of empty spans depend on one another, so iterate to a fixed point.
        for _ in 0..MAX_PASSES {
            let mut next = vec![S::ZERO; weights.empty.len()];
            for step in &grammar.empty_steps {
                let children = weights.of_empty(step.left).times(weights.of_empty(step.right));
                next[step.parent as usize].accumulate(weights.rules[step.rule as usize].times(children));
            }
            if next == weights.empty {
                break;
            }
            weights.empty = next;
        }
        weights
    }

    pub(super) fn chains(&self, grammar: &BinarizedGrammar) -> Option<&Chains<S>> {
        self.chains.get_or_init(|| Chains::new(grammar, self)).as_ref()
    }

    /// The inside value of `symbol` over an empty span; 1 for no child.
    #[inline(always)]
    pub(super) fn of_empty(&self, symbol: u32) -> S {
        if symbol == NONE { S::ONE } else { self.empty.get(symbol as usize).copied().unwrap_or(S::ZERO) }
    }

    #[inline(always)]
    pub(super) fn of_unary(&self, unary: &UnaryStep) -> S {
        let weight = self.rules[unary.rule as usize];
        if unary.empty_sibling == NONE { weight } else { weight.times(self.of_empty(unary.empty_sibling)) }
    }
}
