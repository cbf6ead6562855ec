//! Expected counts, by running the filling of the chart backwards.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use treewise_core::tree::Label;

use super::column::{Chunk, cell};
use super::factors::Factors;
use super::weights::MAX_PASSES;
use super::{Chart, Halt, NONE, Network, Summing};

/// Nodes that are less likely are not listed.
const FAINT: f64 = 1e-6;

/// Expected counts over all the derivations of a sentence.
#[derive(Default)]
pub(crate) struct Posteriors {
    pub(crate) rules: Vec<f64>,
    /// The largest inside or outside value; infinite if one is undefined.
    pub(crate) peak: f64,
    /// Of each shown item over each span of words; a word's tag is not among them.
    pub(super) nodes: Vec<(Range<usize>, u32, f64)>,
    /// For each word, of the labels that it is the only child of.
    pub(super) tags: Vec<Vec<(Label, f64)>>,
}

struct Backward<'a, S> {
    chart: &'a Chart<'a, S>,
    network: &'a Network,
    /// Each cell's outside value, divided by the sentence's; laid out as the columns' chunks.
    outside: Vec<Vec<Chunk<S>>>,
    /// The same for each item where it covers no word, summed over the positions.
    empty_outside: Vec<S>,
    /// Of the final items and the word, over the span at hand.
    values: Vec<S>,
    /// Those of the column at hand, laid out as the chart's bench.
    bench: Vec<Chunk<S>>,
    found: Posteriors,
}

/// To be compiled for each set of vector instructions.
struct UndoColumn<'a, 'b, S> {
    backward: &'b mut Backward<'a, S>,
    end: usize,
}

impl<S: Summing> WithSimd for UndoColumn<'_, '_, S> {
    type Output = Result<(), Halt>;

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) -> Self::Output {
        let Self { backward, end } = self;
        let chart = backward.chart;
        let (column, factors) = (chart.column(end), Factors::new(chart.spans, end));
        let finals = chart.finals(&column.live);
        backward.undo_sums(simd, end);
        backward.swap_with_bench(end);
        for start in 0..end {
            finals
                .iter()
                .for_each(|&(item, offset)| backward.values[item as usize] = column.at(offset, start));
            if start > 0 {
                backward.undo_joins(simd, start..end, &factors);
            }
            backward.undo_lifts(start..end, &finals, &factors)?;
        }
        backward.swap_with_bench(end);
        finals.iter().for_each(|&(item, _)| backward.values[item as usize] = S::NOTHING);
        Ok(())
    }
}

impl<S: Summing> Chart<'_, S> {
    /// The sentence must have a parse.
    pub(crate) fn posteriors(&self) -> Result<Posteriors, Halt> {
        let (network, words) = (self.network, self.tokens.len());
        let rules = vec![0.0; self.weights.rules.len()];
        let mut backward = Backward {
            chart: self,
            network,
            outside: (1..=words).map(|end| vec![Chunk::NOTHING; self.column(end).chunks.len()]).collect(),
            empty_outside: vec![S::NOTHING; network.word as usize],
            values: vec![S::NOTHING; network.word as usize + 1],
            bench: vec![Chunk::NOTHING; self.bench.chunks.len()],
            found: Posteriors { rules, peak: 0.0, nodes: Vec::new(), tags: vec![Vec::new(); words] },
        };
        match words {
            0 => backward.empty_outside[network.start as usize] = self.total().reciprocal(),
            _ => {
                let offset = self.column(words).offsets[network.start as usize];
                *cell(&mut backward.outside[words - 1], offset, 0) = self.total().reciprocal();
            }
        }
        let arch = Arch::new();
        for end in (1..=words).rev() {
            arch.dispatch(UndoColumn { backward: &mut backward, end })?;
        }
        backward.undo_empty()?;
        backward.found.rules.pop();
        let chunks =
            (1..=words).flat_map(|end| &self.column(end).chunks).chain(backward.outside.iter().flatten());
        let sums = chunks.map(|chunk| chunk.sum().narrow());
        backward.found.peak =
            sums.fold(0.0, |peak, sum| if sum.is_nan() { f64::INFINITY } else { sum.max(peak) });
        Ok(backward.found)
    }
}

impl<S: Summing> Backward<'_, S> {
    /// Of the column at hand.
    #[inline(always)]
    fn cell(&mut self, item: u32, start: usize) -> &mut S {
        cell(&mut self.bench, self.chart.bench.offsets[item as usize], start)
    }

    /// Brings a column to the bench, which is empty, or takes it back.
    #[inline(always)]
    fn swap_with_bench(&mut self, end: usize) {
        let column = self.chart.column(end);
        for &(item, offset) in &column.live {
            let on_bench =
                &mut self.bench[self.chart.bench.offsets[item as usize] as usize..][..column.width];
            on_bench.swap_with_slice(&mut self.outside[end - 1][offset as usize..][..column.width]);
        }
    }

    #[inline(always)]
    fn undo_sums(&mut self, simd: impl Simd, end: usize) {
        let (column, moves) = (self.chart.column(end), self.chart.moves(end));
        let (of_runs, of_sums) = self.outside[end - 1].split_at_mut(column.chunks.len() - moves.sums.len());
        for (sum, above) in moves.sums.iter().zip(&*of_sums) {
            for summand in &moves.summands[sum.summands.start as usize..sum.summands.end as usize] {
                let (weight, left) =
                    (self.chart.weights.rules[summand.rule as usize], (summand.left + sum.chunk) as usize);
                self.found.rules[summand.rule as usize] +=
                    above.times(column.chunks[left]).sum().times(weight).narrow();
                // Where the left child is absent, this lands beside an inside value of nothing.
                S::add_scaled(simd, &mut of_runs[left].0, &above.0, weight);
            }
        }
    }

    #[inline(always)]
    fn undo_joins(&mut self, simd: impl Simd, span: Range<usize>, factors: &Factors<'_, S>) {
        let (chart, start, factors) = (self.chart, span.start, factors.of_joins());
        let (lefts, of_lefts) = (&chart.column(start).chunks[..], &mut self.outside[start - 1][..]);
        for (right, joins) in chart.moves(start).by_right(span.len()) {
            let (value, mut of_right) = (self.values[right as usize], Chunk::NOTHING);
            if value == S::NOTHING {
                continue;
            }
            for join in joins {
                let (target, source) = (self.bench[join.target as usize], join.source as usize);
                let above = factors.map_or(target, |factors| target.times(factors[join.factors as usize]));
                S::add_scaled(simd, &mut of_right.0, &above.times(lefts[source]).0, S::CERTAIN);
                S::add_scaled(simd, &mut of_lefts[source].0, &above.0, value);
            }
            cell(&mut self.bench, chart.bench.offsets[right as usize], start).absorb(of_right.sum());
        }
    }

    fn undo_lifts(
        &mut self,
        span: Range<usize>,
        finals: &[(u32, u32)],
        factors: &Factors<'_, S>,
    ) -> Result<(), Halt> {
        let Range { start, end } = span;
        let (chart, network, column) = (self.chart, self.network, self.chart.column(end));
        let items = || finals.iter().copied().filter(|&(item, _)| item < network.word);
        let mut present: Vec<(u32, S, S)> = items()
            .map(|(item, offset)| (item, column.at(offset, start)))
            .filter(|(_, value)| *value != S::NOTHING)
            .map(|(item, value)| (item, value, *self.cell(item, start)))
            .collect();
        // Those that others are lifted to come first, from the top down.
        present.sort_unstable_by_key(|&(item, ..)| (!network.is_lifted[item as usize], !item));
        let lifted = present.partition_point(|&(item, ..)| network.is_lifted[item as usize]);
        let mut pull = |items: &[(u32, S, S)]| {
            let mut has_changed = false;
            for &(item, _, from_moves) in items {
                let through = network.lifts.get(item).iter().map(|lift| {
                    chart.lift_weight(lift, factors, start).times(*self.cell(lift.target, start))
                });
                let outside = through.fold(from_moves, S::plus);
                has_changed |=
                    std::mem::replace(self.cell(item, start), outside) != outside && !outside.is_undefined();
            }
            has_changed
        };
        (0..MAX_PASSES).find(|_| !pull(&present[..lifted])).ok_or(Halt::Cycle)?;
        pull(&present[lifted..]);

        let terminal = chart.tokens[start].filter(|_| end == start + 1);
        let mut as_tags = Vec::new();
        for (child, value) in present
            .iter()
            .map(|&(item, value, _)| (item, value))
            .chain(terminal.map(|own| (own, chart.weights.word)))
        {
            for lift in network.lifts.get(child) {
                let around =
                    self.cell(lift.target, start).times(value).times(factors.of_rule(lift.rule, start));
                let count = around.times(chart.weights.of_lift(lift)).narrow();
                self.found.rules[lift.rule as usize] += count;
                if lift.empty_sibling != NONE {
                    let gain = around.times(chart.weights.rules[lift.rule as usize]);
                    self.empty_outside[lift.empty_sibling as usize].absorb(gain);
                }
                if let Some(tag) = network.shown[lift.target as usize].filter(|_| child > network.word) {
                    self.found.tags[start].push((tag, count));
                    as_tags.push((lift.target, count));
                }
            }
        }
        for (item, offset) in items() {
            if network.shown[item as usize].is_some() {
                let count = column.at(offset, start).times(*self.cell(item, start)).narrow();
                let as_tag: f64 =
                    as_tags.iter().filter(|(tag, _)| *tag == item).map(|(_, count)| count).sum();
                if count - as_tag > FAINT {
                    self.found.nodes.push((start..end, item, count - as_tag));
                }
            }
        }
        Ok(())
    }

    fn undo_empty(&mut self) -> Result<(), Halt> {
        let (weights, steps) = (self.chart.weights, &self.network.empty_steps);
        let mut outside = self.empty_outside.clone();
        let mut settle = || {
            let mut next = self.empty_outside.clone();
            for step in steps {
                let above = outside[step.target as usize].times(weights.rules[step.rule as usize]);
                for (child, sibling) in [(step.left, step.right), (step.right, step.left)] {
                    if let Some(own) = next.get_mut(child as usize) {
                        own.absorb(above.times(weights.of_empty(sibling)));
                    }
                }
            }
            let before = std::mem::replace(&mut outside, next);
            before == outside || outside.iter().any(|own| own.is_undefined())
        };
        (0..MAX_PASSES).find(|_| settle()).ok_or(Halt::Cycle)?;
        for step in steps {
            let below = weights.of_empty(step.left).times(weights.of_empty(step.right));
            let above = outside[step.target as usize].times(weights.rules[step.rule as usize]);
            self.found.rules[step.rule as usize] += above.times(below).narrow();
        }
        Ok(())
    }
}
