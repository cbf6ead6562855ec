//! The unary closure of one span: unary rules, and binary ones whose other child derives ε.

use super::binarized::UnaryStep;
use super::factors::Factors;
use super::weights::MAX_PASSES;
use super::{Chart, Halt, Semiring};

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

impl<S: Semiring> Chart<'_, S> {
    #[inline(always)]
    pub(super) fn unary_weight(&self, unary: &UnaryStep, factors: &Factors<'_, S>, start: usize) -> S {
        let weight = self.weights.of_unary(unary);
        if self.spans.is_some() { weight.times(factors.of_rule(unary.rule, start)) } else { weight }
    }

    /// Passes the agenda's gains up into the `values` of one span. The items are in topological order, so one
    /// pass suffices without cycles. With them, passes repeat until no value changes.
    #[inline(always)]
    pub(super) fn unary_closure(
        &self,
        values: &mut [S],
        start: usize,
        factors: &Factors<'_, S>,
        agenda: &mut Agenda<S>,
    ) -> Result<(), Halt> {
        for _ in 0..MAX_PASSES {
            let (mut from, mut has_cycled) = (0, false);
            while let Some((item, gain)) = agenda.take(from) {
                from = item + 1;
                for unary in self.grammar.unary_steps.get(item) {
                    let gain = gain.times(self.unary_weight(unary, factors, start));
                    if values[unary.parent as usize].accumulate(gain) {
                        agenda.add(unary.parent, gain);
                        has_cycled |= unary.parent <= item;
                    }
                }
            }
            if !has_cycled {
                return Ok(());
            }
        }
        Err(Halt::Cycle)
    }
}
