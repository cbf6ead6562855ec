//! The unary closure of one span: unary rules, and binary ones whose other child derives ε.

use pulp::Simd;

use super::binarized::UnaryStep;
use super::column::{Chunk, LANES, cell};
use super::factors::Factors;
use super::{BinarizedGrammar, Chart, Semiring, Weights};

/// The limits of [`Chains`].
const MAX_PARENTS: usize = 64;
const MAX_CHILDREN: usize = 256;
const FEW_PASSES: usize = 200;

/// What items have gained over one span, and not yet passed on to their unary parents.
pub(super) struct Agenda<S> {
    gains: Vec<S>,
    /// A bit set of the items with a gain, so that the next one is found 64 items at a time.
    marks: Vec<u64>,
}

impl<S: Semiring> Agenda<S> {
    pub(super) fn new(items: usize) -> Self {
        Self { gains: vec![S::ZERO; items], marks: vec![0; items.div_ceil(64)] }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, item: u32, gain: S) {
        self.gains[item as usize].accumulate(gain);
        self.marks[item as usize / 64] |= u64::from(gain != S::ZERO) << (item % 64);
    }

    /// Removes the first marked item from `from` on, and returns it with its gain.
    #[inline(always)]
    fn take(&mut self, from: u32) -> Option<(u32, S)> {
        // Hides the bits below `from` in the first word of the set.
        let mut mask = u64::MAX << (from % 64);
        for index in from as usize / 64..self.marks.len() {
            let bits = self.marks[index] & mask;
            if bits != 0 {
                self.marks[index] ^= 1 << bits.trailing_zeros();
                let item = index * 64 + bits.trailing_zeros() as usize;
                return Some((item as u32, std::mem::replace(&mut self.gains[item], S::ZERO)));
            }
            mask = u64::MAX;
        }
        None
    }
}

impl<S: Semiring> Agenda<S> {
    /// Passes the gains up into the `values` of one span, and says whether they have settled. The items are in
    /// topological order, so one pass suffices without cycles. With them, passes repeat until no value changes.
    #[inline(always)]
    pub(super) fn settle(
        &mut self,
        grammar: &BinarizedGrammar,
        weight: impl Fn(&UnaryStep) -> S,
        values: &mut [S],
        max_passes: usize,
    ) -> bool {
        for _ in 0..max_passes {
            let (mut from, mut has_cycled) = (0, false);
            while let Some((item, gain)) = self.take(from) {
                from = item + 1;
                for unary in grammar.unary_steps.get(item) {
                    let gain = gain.times(weight(unary));
                    if values[unary.parent as usize].accumulate(gain) {
                        self.add(unary.parent, gain);
                        has_cycled |= unary.parent <= item;
                    }
                }
            }
            if !has_cycled {
                return true;
            }
        }
        false
    }
}

/// The sum over all unary chains from each item to each other, as a dense matrix. It closes a span without a branch.
#[derive(Clone)]
pub(super) struct Chains<S> {
    /// The items that a chain leads to.
    parents: Vec<u32>,
    /// For each item that one starts from, the sums by parent.
    sums: Vec<Vec<Chunk<S>>>,
}

impl<S: Semiring> Chains<S> {
    /// `None` if the agenda is likely to be faster, or must find out whether a sentence meets a cycle that diverges.
    pub(super) fn new(grammar: &BinarizedGrammar, weights: &Weights<S>) -> Option<Self> {
        let items = grammar.word as usize;
        let parents =
            Vec::from_iter((0..grammar.word).filter(|&item| grammar.has_unary_child[item as usize]));
        let children =
            Vec::from_iter((0..grammar.word).filter(|&item| !grammar.unary_steps.get(item).is_empty()));
        if parents.len() > MAX_PARENTS || children.len() > MAX_CHILDREN {
            return None;
        }
        let (mut agenda, mut values, mut sums) =
            (Agenda::new(items), vec![S::ZERO; items], vec![Vec::new(); items]);
        for child in children {
            agenda.add(child, S::ONE);
            agenda.settle(grammar, |unary| weights.of_unary(unary), &mut values, FEW_PASSES).then_some(())?;
            let row = &mut sums[child as usize];
            row.resize(parents.len().div_ceil(LANES), Chunk::ZERO);
            for (place, &parent) in parents.iter().enumerate() {
                *cell(row, 0, place) = std::mem::replace(&mut values[parent as usize], S::ZERO);
            }
        }
        Some(Self { parents, sums })
    }

    /// Adds to the parents' `values` what the chains from the `children` give them.
    #[inline(always)]
    pub(super) fn close(&self, simd: impl Simd, children: &[u32], values: &mut [S]) {
        let mut gains = [Chunk::<S>::ZERO; MAX_PARENTS / LANES];
        for &child in children {
            let value = values[child as usize];
            for (gain, sums) in gains.iter_mut().zip(&self.sums[child as usize]) {
                S::add_scaled(simd, &mut gain.0, &sums.0, value);
            }
        }
        for (place, &parent) in self.parents.iter().enumerate() {
            values[parent as usize] = values[parent as usize].plus(*cell(&mut gains, 0, place));
        }
    }
}

impl<S: Semiring> Chart<'_, S> {
    #[inline(always)]
    pub(super) fn unary_weight(&self, unary: &UnaryStep, factors: &Factors<'_, S>, start: usize) -> S {
        let weight = self.weights.of_unary(unary);
        if self.spans.is_some() { weight.times(factors.of_rule(unary.rule, start)) } else { weight }
    }
}
