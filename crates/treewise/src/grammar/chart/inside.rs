//! Filling the chart.

use pulp::{Arch, Simd, WithSimd};

use super::moves::{Gathered, Join, Moves};
use super::network::Lift;
use super::planner::Planner;
use super::row::{Chunk, LANES, Row};
use super::weights::MOST_PASSES;
use super::{Network, Semiring, Weights};
use crate::grammar::scores::SpanScores;

/// Why a chart was not finished.
#[derive(Clone, Copy, Debug)]
pub(in crate::grammar) enum Halt {
    TooLarge,
    Cycle,
}

/// The inside value of each item over each span.
///
/// An item that is only ever a left child may fall short where nothing can follow it.
pub(in crate::grammar) struct Chart<'a, S> {
    pub(super) network: &'a Network,
    pub(super) weights: &'a Weights<S>,
    pub(super) spans: Option<&'a SpanScores>,
    pub(super) tokens: &'a [Option<u32>],
    /// By start, from the last word to the first.
    rows: Vec<(Row<S>, Moves<S>)>,
}

/// The factors of the spans with one start: for each group of rules, a run of all the chunks.
pub(super) struct Factors<'a, S> {
    spans: Option<&'a SpanScores>,
    chunks: Vec<Chunk<S>>,
    width: usize,
}

impl<'a, S: Semiring> Factors<'a, S> {
    pub(super) fn new(spans: Option<&'a SpanScores>, start: usize) -> Self {
        let Some(own) = spans else { return Self { spans, chunks: Vec::new(), width: 0 } };
        let width = own.words / LANES + 1;
        let mut chunks = vec![Chunk::NOTHING; own.groups * width];
        for end in start + 1..=own.words {
            for (group, &log) in own.logs(start, end).iter().enumerate() {
                chunks[group * width + end / LANES].0[end % LANES] = S::from_log(log);
            }
        }
        Self { spans, chunks, width }
    }

    #[inline(always)]
    pub(super) fn of_join(&self, join: &Join, first_chunk: usize) -> Option<&[Chunk<S>]> {
        Some(&self.chunks[join.group? as usize * self.width + first_chunk..])
    }

    #[inline(always)]
    pub(super) fn of_rule(&self, rule: u32, end: usize) -> S {
        let group = self.spans.and_then(|spans| spans.group(rule));
        group
            .map_or(S::CERTAIN, |group| self.chunks[group as usize * self.width + end / LANES].0[end % LANES])
    }
}

/// What items have gained within one span, and not yet passed on through their lifts.
struct Agenda<S> {
    gains: Vec<S>,
    /// A bit for each item with a gain.
    marks: Vec<u64>,
}

impl<S: Semiring> Agenda<S> {
    #[inline(always)]
    fn add(&mut self, item: u32, gain: S) {
        self.gains[item as usize].absorb(gain);
        self.marks[item as usize / 64] |= 1 << (item % 64);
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

/// To be compiled for each set of vector instructions.
struct FillRow<'a, S> {
    chart: &'a Chart<'a, S>,
    start: usize,
    row: &'a mut Row<S>,
    agenda: &'a mut Agenda<S>,
}

impl<S: Semiring> WithSimd for FillRow<'_, S> {
    type Output = Result<(), Halt>;

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) -> Self::Output {
        self.chart.fill_row(simd, self.start, self.row, self.agenda)
    }
}

impl<'a, S: Semiring> Chart<'a, S> {
    /// `tokens` are the sentence's terminals, where the grammar has them; `memory` is in bytes.
    pub(in crate::grammar) fn fill(
        network: &'a Network,
        weights: &'a Weights<S>,
        spans: Option<&'a SpanScores>,
        tokens: &'a [Option<u32>],
        mut memory: usize,
    ) -> Result<Self, Halt> {
        let mut chart = Self { network, weights, spans, tokens, rows: Vec::new() };
        let items = network.word as usize;
        let mut agenda = Agenda { gains: vec![S::NOTHING; items], marks: vec![0; items.div_ceil(64)] };
        let mut planner = Planner::new(network, weights, spans, tokens);
        let (arch, mut runs) = (Arch::new(), 0);
        for start in (0..tokens.len()).rev() {
            let mut row = Row::new(items + 1, start, tokens.len(), 2 * runs);
            arch.dispatch(FillRow { chart: &chart, start, row: &mut row, agenda: &mut agenda })?;
            row.compact();
            runs = runs.max(row.live.len());
            let moves = planner.plan(start, &row);
            memory = memory.checked_sub(row.bytes() + moves.bytes()).ok_or(Halt::TooLarge)?;
            chart.rows.push((row, moves));
        }
        Ok(chart)
    }

    #[inline(always)]
    fn fill_row(
        &self,
        simd: impl Simd,
        start: usize,
        row: &mut Row<S>,
        agenda: &mut Agenda<S>,
    ) -> Result<(), Halt> {
        let (network, words) = (self.network, self.tokens.len());
        let Some(terminal) = self.tokens[start] else { return Ok(()) };
        let factors = Factors::new(self.spans, start);
        *row.cell(network.word, start + 1) = self.weights.word;
        for lift in network.lifts.get(terminal) {
            row.cell(lift.target, start + 1)
                .absorb(self.lift_weight(lift, &factors, start + 1).times(self.weights.word));
        }
        let (mut lifting, mut examined, mut gathered) = (Vec::new(), 0, Gathered::new());
        for end in start + 1..=words {
            lifting
                .extend(row.live[examined..].iter().filter(|(item, _)| !network.lifts.get(*item).is_empty()));
            examined = row.live.len();
            for &(item, offset) in &lifting {
                let value = row.at(offset as usize, end);
                if value != S::NOTHING {
                    agenda.add(item, value);
                }
            }
            self.lift_all(row, end, &factors, agenda)?;
            if end < words {
                gathered.gather(self.moves(end), row, end);
                self.join_all(simd, row, end, &gathered, &factors);
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn lift_weight(&self, lift: &Lift, factors: &Factors<'_, S>, end: usize) -> S {
        self.weights.of_lift(lift).times(factors.of_rule(lift.rule, end))
    }

    /// Passes the gains on in the order of the items, again and again while a cycle brings more.
    #[inline(always)]
    fn lift_all(
        &self,
        row: &mut Row<S>,
        end: usize,
        factors: &Factors<'_, S>,
        agenda: &mut Agenda<S>,
    ) -> Result<(), Halt> {
        for _ in 0..MOST_PASSES {
            let (mut from, mut has_cycled) = (0, false);
            while let Some((item, gain)) = agenda.take(from) {
                from = item + 1;
                for lift in self.network.lifts.get(item) {
                    let gain = gain.times(self.lift_weight(lift, factors, end));
                    if row.cell(lift.target, end).absorb(gain) {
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

    /// Joins what ends at `end` with all that starts there.
    #[inline(always)]
    fn join_all(
        &self,
        simd: impl Simd,
        row: &mut Row<S>,
        end: usize,
        gathered: &Gathered<S>,
        factors: &Factors<'_, S>,
    ) {
        let (following, joins) = (self.row(end), &self.moves(end).joins[..]);
        for (numbers, count) in gathered.present(following.width) {
            for &number in numbers {
                let (join, value) = (&joins[number as usize], gathered.joins[number as usize]);
                let first = row.claim(join.target) + following.first - row.first;
                let (targets, rights) =
                    (&mut row.chunks[first..][..count], &following.chunks[join.source as usize..][..count]);
                let spans = factors.of_join(join, following.first);
                for chunk in 0..count {
                    match spans {
                        None => S::add_scaled(simd, &mut targets[chunk].0, &rights[chunk].0, value),
                        Some(own) => S::add_scaled(
                            simd,
                            &mut targets[chunk].0,
                            &rights[chunk].times(own[chunk]).0,
                            value,
                        ),
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn row(&self, start: usize) -> &Row<S> {
        &self.rows[self.tokens.len() - 1 - start].0
    }

    #[inline(always)]
    pub(super) fn moves(&self, position: usize) -> &Moves<S> {
        &self.rows[self.tokens.len() - 1 - position].1
    }

    /// Of an item or a terminal, over any span, even an empty one.
    #[inline]
    pub(super) fn value(&self, symbol: u32, start: usize, end: usize) -> S {
        match symbol {
            _ if start == end => self.weights.of_empty(symbol),
            _ if symbol < self.network.word => self.row(start).get(symbol, end),
            _ if end == start + 1 && self.tokens[start] == Some(symbol) => self.weights.word,
            _ => S::NOTHING,
        }
    }

    /// Of the start symbol over the whole sentence.
    pub(in crate::grammar) fn total(&self) -> S {
        self.value(self.network.start, 0, self.tokens.len())
    }
}
