//! The inside pass: CKY, a column at a time.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use treewise_core::memory::{Claim, Shortage};

use super::column::{Chunk, Column, LANES, cell};
use super::factors::Factors;
use super::reachability::{ReachabilityFilter, WINDOW};
use super::split::{Join, SplitPlan, Summand};
use super::unary::Agenda;
use super::weights::MAX_PASSES;
use super::{BinarizedGrammar, Semiring, Weights};
use crate::scores::SpanScores;

/// Why a chart was not finished.
#[derive(Debug)]
pub(crate) enum Halt {
    /// It would pass the budget of memory.
    TooLarge(Box<Shortage>),
    /// A cycle of unary or ε-rules did not converge.
    Cycle,
    /// A clause of a program cannot go on, for this cause.
    Clause(usize, &'static str),
}

impl From<Shortage> for Halt {
    fn from(shortage: Shortage) -> Self {
        Self::TooLarge(shortage.into())
    }
}

/// The inside value of each item over each span.
///
/// The value of an active item may be too low where the reachability filter found that nothing can follow it.
pub(crate) struct Chart<'a, S> {
    pub(super) grammar: &'a BinarizedGrammar,
    pub(super) weights: &'a Weights<S>,
    pub(super) spans: Option<&'a SpanScores>,
    pub(super) tokens: &'a [Option<u32>],
    /// By end, from the first word to the last.
    columns: Vec<(Column<S>, SplitPlan)>,
    /// The column in which each new one is computed, before its non-zero rows are copied out. An item keeps
    /// its row here for the whole sentence, so a join can name its target chunk in advance. Joins also write
    /// to the rows of items that the filter rules out for a column. Those are never read, and are cleared
    /// before their next use.
    pub(super) scratch: Column<S>,
    pub(super) needs_outside: bool,
    claim: Claim,
}

/// The working memory of the inside pass.
struct Workspace<S> {
    scratch: Column<S>,
    agenda: Agenda<S>,
    /// The values of the passive items and of the word, over the current span.
    values: Vec<S>,
    /// For each item of the last column, the chunks from its first value to its last.
    extents: Vec<Range<u32>>,
    summands: Vec<Summand>,
}

/// The computation of one column, as a type that pulp compiles for each set of vector instructions.
struct NextColumn<'a, S> {
    chart: &'a Chart<'a, S>,
    filter: &'a ReachabilityFilter,
    workspace: &'a mut Workspace<S>,
}

impl<S: Semiring> WithSimd for NextColumn<'_, S> {
    type Output = Result<(Column<S>, SplitPlan), Halt>;

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) -> Self::Output {
        let Self { chart, filter, workspace } = self;
        let (grammar, end) = (chart.grammar, chart.columns.len() + 1);
        let capacity = chart.columns.last().map_or(0, |(column, _)| 2 * column.chunks.len());
        let mut column = Column::new(grammar.word as usize + 1, end, capacity);
        let rows = chart.clear_rows(filter.items(end), end, &mut workspace.scratch);
        chart.fill_rows(simd, end, &rows, workspace)?;
        column.live.reserve(rows.len());
        for (item, offset) in rows {
            let row = &workspace.scratch.chunks[offset as usize..][..column.width];
            let (mut first, mut stop) = (u32::MAX, 0);
            for (chunk, number) in row.iter().zip(0..) {
                let has_value = chunk.has_value();
                first = first.min(if has_value { number } else { u32::MAX });
                stop = if has_value { number + 1 } else { stop };
            }
            if stop > 0 {
                column.add_row(item, row);
                workspace.extents[item as usize] = first..stop;
            }
        }
        let Workspace { scratch, extents, summands, .. } = workspace;
        let plan =
            SplitPlan::new(simd, chart, filter.steps(end), (&mut column, extents), (scratch, summands));
        column.compact();
        Ok((column, plan))
    }
}

impl<'a, S: Semiring> Chart<'a, S> {
    /// `tokens` are the sentence's terminals, where the grammar has them. The outside pass takes as much
    /// memory again, which is claimed at once if the chart `needs_outside`.
    pub(crate) fn fill(
        grammar: &'a BinarizedGrammar,
        weights: &'a Weights<S>,
        spans: Option<&'a SpanScores>,
        tokens: &'a [Option<u32>],
        needs_outside: bool,
    ) -> Result<Self, Halt> {
        let symbols = grammar.word as usize + 1;
        // The chart takes the scratch column only at the end, since it is borrowed while that is written.
        let (columns, scratch, claim) = (Vec::new(), Column::new(0, 0, 0), Claim::default());
        let mut chart = Self { grammar, weights, spans, tokens, columns, scratch, needs_outside, claim };
        let scratch = Column::new(symbols, tokens.len(), 0);
        let (values, extents) = (vec![S::ZERO; symbols], vec![0..0; symbols]);
        let mut workspace =
            Workspace { scratch, agenda: Agenda::new(symbols), values, extents, summands: Vec::new() };
        let (arch, mut rows, mut taken, mut last) = (Arch::new(), 0, 0, 0);
        let chunk_bytes = size_of::<Chunk<S>>() * if needs_outside { 2 } else { 1 };
        for base in (0..tokens.len()).step_by(WINDOW) {
            let filter = &ReachabilityFilter::new(grammar, tokens, base);
            for done in base..tokens.len().min(base + WINDOW) {
                // So that a hopeless sentence fails early, the columns to come are charged for half the mean
                // number of rows so far.
                let to_come = (tokens.len().pow(2) - done.pow(2)) / (2 * LANES);
                let to_come = to_come.saturating_mul(chunk_bytes * (rows / (2 * done + 1)).max(1));
                // The next column is built at twice the size of the last, and the scratch column may double.
                let at_work = 3 * (last + workspace.scratch.bytes());
                chart.claim.grow_to(to_come.saturating_add(taken + at_work))?;
                let (column, plan) =
                    arch.dispatch(NextColumn { chart: &chart, filter, workspace: &mut workspace })?;
                last = column.bytes() + plan.bytes();
                taken += last + if needs_outside { size_of_val(&column.chunks[..]) } else { 0 };
                rows += column.chunks.len() / column.width;
                chart.columns.push((column, plan));
            }
        }
        Ok(Self { scratch: workspace.scratch, ..chart })
    }

    /// Zeroes the scratch rows of `items`, of the word before `end` and of its tags, and lists them with
    /// their offsets.
    #[inline(always)]
    fn clear_rows(&self, items: &[u32], end: usize, scratch: &mut Column<S>) -> Vec<(u32, u32)> {
        let unary_steps =
            self.tokens[end - 1].map_or(&[][..], |terminal| self.grammar.unary_steps.get(terminal));
        let mut unlisted: Vec<u32> =
            unary_steps.iter().map(|unary| unary.parent).chain([self.grammar.word]).collect();
        unlisted.sort_unstable();
        unlisted.dedup();
        unlisted.retain(|item| items.binary_search(item).is_err());
        let mut rows = Vec::with_capacity(items.len() + unlisted.len());
        for &item in items.iter().chain(&unlisted) {
            let offset = scratch.row_of(item);
            scratch.chunks[offset as usize..][..end.div_ceil(LANES)].fill(Chunk::ZERO);
            rows.push((item, offset));
        }
        rows
    }

    /// Computes the spans that stop at `end`, from the shortest. Once a span's unary closure is taken its
    /// values are final, and it is joined as a right child into all the longer spans.
    #[inline(always)]
    fn fill_rows(
        &self,
        simd: impl Simd,
        end: usize,
        rows: &[(u32, u32)],
        workspace: &mut Workspace<S>,
    ) -> Result<(), Halt> {
        let (grammar, Workspace { scratch, agenda, values, .. }) = (self.grammar, workspace);
        let Some(terminal) = self.tokens[end - 1] else { return Ok(()) };
        let (factors, values, chunks) =
            (Factors::new(self.spans, end), &mut values[..], &mut scratch.chunks[..]);
        *cell(chunks, scratch.offsets[grammar.word as usize], end - 1) = self.weights.word;
        for unary in grammar.unary_steps.get(terminal) {
            let gain = self.unary_weight(unary, &factors, end - 1).times(self.weights.word);
            cell(chunks, scratch.offsets[unary.parent as usize], end - 1).accumulate(gain);
        }
        // The rows that take part in the unary closure, and the items among them that have unary parents.
        let mut closing = self.passive_rows(rows);
        closing.extend(
            rows.iter()
                .filter(|&&(item, _)| grammar.is_active(item) && grammar.has_unary_child[item as usize]),
        );
        let children: Vec<u32> = closing
            .iter()
            .map(|row| row.0)
            .filter(|&item| !grammar.unary_steps.get(item).is_empty())
            .collect();
        let parents = Vec::from_iter(
            closing
                .iter()
                .copied()
                .filter(|&(item, _)| grammar.has_unary_child.get(item as usize) == Some(&true)),
        );
        // The factors of spans give each its own chains.
        let chains = if self.spans.is_none() { self.weights.chains(grammar) } else { None };
        for start in (0..end).rev() {
            closing.iter().for_each(|&(item, offset)| values[item as usize] = *cell(chunks, offset, start));
            if let Some(chains) = chains {
                chains.close(simd, &children, values);
            } else {
                children.iter().for_each(|&item| agenda.add(item, values[item as usize]));
                let weight = |unary: &_| self.unary_weight(unary, &factors, start);
                agenda.settle(grammar, weight, values, MAX_PASSES).then_some(()).ok_or(Halt::Cycle)?;
            }
            parents.iter().for_each(|&(item, offset)| *cell(chunks, offset, start) = values[item as usize]);
            if start > 0 {
                let lefts = &self.column(start).chunks[..];
                for (right, joins) in self.plan(start).by_right(end - start) {
                    if values[right as usize] != S::ZERO {
                        join_all(simd, joins, lefts, factors.of_joins(), values[right as usize], chunks);
                    }
                }
            }
        }
        closing.iter().for_each(|&(item, _)| values[item as usize] = S::ZERO);
        Ok(())
    }

    /// The rows of the passive items and of the word.
    pub(super) fn passive_rows(&self, rows: &[(u32, u32)]) -> Vec<(u32, u32)> {
        rows.iter().copied().filter(|&(item, _)| !self.grammar.is_active(item)).collect()
    }

    #[inline(always)]
    pub(super) fn column(&self, end: usize) -> &Column<S> {
        &self.columns[end - 1].0
    }

    #[inline(always)]
    pub(super) fn plan(&self, position: usize) -> &SplitPlan {
        &self.columns[position - 1].1
    }

    /// The inside value of an item or a terminal over any span, even an empty one.
    #[inline(always)]
    pub(super) fn value(&self, symbol: u32, start: usize, end: usize) -> S {
        match symbol {
            _ if start == end => self.weights.of_empty(symbol),
            _ if symbol < self.grammar.word => self.column(end).get(symbol, start),
            _ if end == start + 1 && self.tokens[start] == Some(symbol) => self.weights.word,
            _ => S::ZERO,
        }
    }

    /// The inside value of the start symbol over the whole sentence.
    pub(crate) fn total(&self) -> S {
        self.value(self.grammar.start, 0, self.tokens.len())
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
