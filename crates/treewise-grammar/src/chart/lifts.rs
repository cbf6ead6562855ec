//! The steps within one span: unary rules, and those whose other child covers no word.

use super::factors::Factors;
use super::network::Lift;
use super::weights::MAX_PASSES;
use super::{Chart, Halt, Semiring};

/// What items have gained within one span, and not yet passed on through their lifts.
pub(super) struct Agenda<S> {
    gains: Vec<S>,
    /// A bit for each item with a gain.
    marks: Vec<u64>,
}

impl<S: Semiring> Agenda<S> {
    pub(super) fn new(items: usize) -> Self {
        Self { gains: vec![S::NOTHING; items], marks: vec![0; items.div_ceil(64)] }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, item: u32, gain: S) {
        self.gains[item as usize].absorb(gain);
        self.marks[item as usize / 64] |= u64::from(gain != S::NOTHING) << (item % 64);
    }

    /// The first marked item from `from` on, with its gain.
    #[inline(always)]
    fn take(&mut self, from: u32) -> Option<(u32, S)> {
        let mut mask = u64::MAX << (from % 64);
        for index in from as usize / 64..self.marks.len() {
            let bits = self.marks[index] & mask;
            if bits != 0 {
                self.marks[index] ^= 1 << bits.trailing_zeros();
                let item = index * 64 + bits.trailing_zeros() as usize;
                return Some((item as u32, std::mem::replace(&mut self.gains[item], S::NOTHING)));
            }
            mask = u64::MAX;
        }
        None
    }
}

impl<S: Semiring> Chart<'_, S> {
    #[inline(always)]
    pub(super) fn lift_weight(&self, lift: &Lift, factors: &Factors<'_, S>, start: usize) -> S {
        let weight = self.weights.of_lift(lift);
        if self.spans.is_some() { weight.times(factors.of_rule(lift.rule, start)) } else { weight }
    }

    /// Passes the gains on to the `values` of one span in the order of the items, again and again while a cycle brings more.
    #[inline(always)]
    pub(super) fn lift_all(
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
                for lift in self.network.lifts.get(item) {
                    let gain = gain.times(self.lift_weight(lift, factors, start));
                    if values[lift.target as usize].absorb(gain) {
                        agenda.add(lift.target, gain);
                        has_cycled |= lift.target <= item;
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
