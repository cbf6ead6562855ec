//! Filling the chart.

use pulp::{Arch, Simd, WithSimd};

use super::column::{Chunk, Column, LANES, cell};
use super::factors::Factors;
use super::lifts::Agenda;
use super::moves::{Join, Moves};
use super::outline::{Outline, WINDOW};
use super::{Network, Semiring, Weights};
use crate::scores::SpanScores;

/// Why a chart was not finished.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Halt {
    TooLarge,
    Cycle,
}

/// The inside value of each item over each span.
///
/// An item that is only ever a left child may fall short where nothing can follow it.
pub(crate) struct Chart<'a, S> {
    pub(super) network: &'a Network,
    pub(super) weights: &'a Weights<S>,
    pub(super) spans: Option<&'a SpanScores>,
    pub(super) tokens: &'a [Option<u32>],
    /// By end, from the first word to the last.
    columns: Vec<(Column<S>, Moves)>,
    /// Where each column is made. An item keeps its run here for the whole sentence, so that a join can name
    /// its target's chunk. The runs of the items that are of no use to a column collect rubbish.
    pub(super) bench: Column<S>,
}

/// The working memory of the filling.
struct Scratch<S> {
    bench: Column<S>,
    agenda: Agenda<S>,
    /// Of the items and the word, over the span at hand.
    values: Vec<S>,
}

/// To be compiled for each set of vector instructions.
struct NextColumn<'a, S> {
    chart: &'a Chart<'a, S>,
    outline: &'a Outline,
    scratch: &'a mut Scratch<S>,
}

impl<S: Semiring> WithSimd for NextColumn<'_, S> {
    type Output = Result<(Column<S>, Moves), Halt>;

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) -> Self::Output {
        let Self { chart, outline, scratch } = self;
        let (network, end) = (chart.network, chart.columns.len() + 1);
        let room = chart.columns.last().map_or(0, |(column, _)| 2 * column.chunks.len());
        let mut column = Column::new(network.word as usize + 1, end, room);
        let runs = chart.clear_runs(outline.items(end), end, &mut scratch.bench);
        chart.fill_runs(simd, end, &runs, scratch)?;
        column.live.reserve(runs.len());
        for (item, offset) in runs {
            let run = &scratch.bench.chunks[offset as usize..][..column.width];
            if run.iter().fold(false, |any, chunk| any | chunk.has_value()) {
                column.add_run(item, run.iter().copied());
            }
        }
        let moves = Moves::plan(simd, chart, outline.steps(end), &mut column, &mut scratch.bench);
        column.compact();
        Ok((column, moves))
    }
}

impl<'a, S: Semiring> Chart<'a, S> {
    /// `tokens` are the sentence's terminals, where the grammar has them; `memory` is in bytes.
    pub(crate) fn fill(
        network: &'a Network,
        weights: &'a Weights<S>,
        spans: Option<&'a SpanScores>,
        tokens: &'a [Option<u32>],
        mut memory: usize,
    ) -> Result<Self, Halt> {
        let symbols = network.word as usize + 1;
        // The chart gets the bench at the end, since a column reads the one while it writes the other.
        let mut chart =
            Self { network, weights, spans, tokens, columns: Vec::new(), bench: Column::new(0, 0, 0) };
        let bench = Column::new(symbols, tokens.len(), 0);
        let mut scratch = Scratch { bench, agenda: Agenda::new(symbols), values: vec![S::NOTHING; symbols] };
        let (arch, mut runs) = (Arch::new(), 0);
        for base in (0..tokens.len()).step_by(WINDOW) {
            let outline = &Outline::new(network, tokens, base);
            for done in base..tokens.len().min(base + WINDOW) {
                // So that a hopeless sentence fails early, each column to come counts half the runs of the mean one.
                let to_come = (tokens.len().pow(2) - done.pow(2)) / (2 * LANES) * size_of::<Chunk<S>>();
                memory
                    .checked_sub(to_come.saturating_mul((runs / (2 * done + 1)).max(1)))
                    .ok_or(Halt::TooLarge)?;
                let (column, moves) =
                    arch.dispatch(NextColumn { chart: &chart, outline, scratch: &mut scratch })?;
                memory = memory.checked_sub(column.bytes() + moves.bytes()).ok_or(Halt::TooLarge)?;
                memory.checked_sub(scratch.bench.bytes()).ok_or(Halt::TooLarge)?;
                runs += column.chunks.len() / column.width;
                chart.columns.push((column, moves));
            }
        }
        Ok(Self { bench: scratch.bench, ..chart })
    }

    /// Empties the runs of `items`, of the word before `end` and of what that is lifted to, and lists them.
    #[inline(always)]
    fn clear_runs(&self, items: &[u32], end: usize, bench: &mut Column<S>) -> Vec<(u32, u32)> {
        let lifts = self.tokens[end - 1].map_or(&[][..], |terminal| self.network.lifts.get(terminal));
        let mut others: Vec<u32> = lifts.iter().map(|lift| lift.target).chain([self.network.word]).collect();
        others.sort_unstable();
        others.dedup();
        others.retain(|item| items.binary_search(item).is_err());
        let mut runs = Vec::with_capacity(items.len() + others.len());
        for &item in items.iter().chain(&others) {
            let offset = bench.claim(item);
            bench.chunks[offset as usize..][..end.div_ceil(LANES)].fill(Chunk::NOTHING);
            runs.push((item, offset));
        }
        runs
    }

    /// Computes the spans that stop at `end`, from the shortest.
    #[inline(always)]
    fn fill_runs(
        &self,
        simd: impl Simd,
        end: usize,
        runs: &[(u32, u32)],
        scratch: &mut Scratch<S>,
    ) -> Result<(), Halt> {
        let (network, Scratch { bench, agenda, values }) = (self.network, scratch);
        let Some(terminal) = self.tokens[end - 1] else { return Ok(()) };
        let (factors, values, chunks) =
            (Factors::new(self.spans, end), &mut values[..], &mut bench.chunks[..]);
        *cell(chunks, bench.offsets[network.word as usize], end - 1) = self.weights.word;
        for lift in network.lifts.get(terminal) {
            let gain = self.lift_weight(lift, &factors, end - 1).times(self.weights.word);
            cell(chunks, bench.offsets[lift.target as usize], end - 1).absorb(gain);
        }
        let mut finals = self.finals(runs);
        finals.extend(
            runs.iter().filter(|&&(item, _)| network.is_part(item) && network.is_lifted[item as usize]),
        );
        let lifting: Vec<u32> =
            finals.iter().map(|own| own.0).filter(|&item| !network.lifts.get(item).is_empty()).collect();
        for start in (0..end).rev() {
            finals.iter().for_each(|&(item, offset)| values[item as usize] = *cell(chunks, offset, start));
            lifting.iter().for_each(|&item| agenda.add(item, values[item as usize]));
            self.lift_all(values, start, &factors, agenda)?;
            finals.iter().for_each(|&(item, offset)| *cell(chunks, offset, start) = values[item as usize]);
            if start > 0 {
                let lefts = &self.column(start).chunks[..];
                for (right, joins) in self.moves(start).by_right(end - start) {
                    if values[right as usize] != S::NOTHING {
                        join_all(simd, joins, lefts, factors.of_joins(), values[right as usize], chunks);
                    }
                }
            }
        }
        finals.iter().for_each(|&(item, _)| values[item as usize] = S::NOTHING);
        Ok(())
    }

    /// The runs of the final items and of the word.
    pub(super) fn finals(&self, runs: &[(u32, u32)]) -> Vec<(u32, u32)> {
        runs.iter().copied().filter(|&(item, _)| !self.network.is_part(item)).collect()
    }

    #[inline(always)]
    pub(super) fn column(&self, end: usize) -> &Column<S> {
        &self.columns[end - 1].0
    }

    #[inline(always)]
    pub(super) fn moves(&self, position: usize) -> &Moves {
        &self.columns[position - 1].1
    }

    /// Of an item or a terminal, over any span, even an empty one.
    #[inline]
    pub(super) fn value(&self, symbol: u32, start: usize, end: usize) -> S {
        match symbol {
            _ if start == end => self.weights.of_empty(symbol),
            _ if symbol < self.network.word => self.column(end).get(symbol, start),
            _ if end == start + 1 && self.tokens[start] == Some(symbol) => self.weights.word,
            _ => S::NOTHING,
        }
    }

    /// Of the start symbol over the whole sentence.
    pub(crate) fn total(&self) -> S {
        self.value(self.network.start, 0, self.tokens.len())
    }
}

/// Joins the `lefts` with a right child of this `value`.
#[inline(always)]
fn join_all<S: Semiring>(
    simd: impl Simd,
    joins: &[Join],
    lefts: &[Chunk<S>],
    factors: Option<&[Chunk<S>]>,
    value: S,
    targets: &mut [Chunk<S>],
) {
    let Some(factors) = factors else {
        for join in joins {
            S::add_scaled(simd, &mut targets[join.target as usize].0, &lefts[join.source as usize].0, value);
        }
        return;
    };
    for join in joins {
        let left = lefts[join.source as usize].times(factors[join.factors as usize]);
        S::add_scaled(simd, &mut targets[join.target as usize].0, &left.0, value);
    }
}
