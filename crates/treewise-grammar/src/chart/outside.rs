//! The outside pass, and from it the expected counts. It is reverse-mode differentiation of the inside pass:
//! each stage of that has its adjoint here, and they run in the opposite order.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};
use treewise_core::memory::Claim;
use treewise_core::tree::Label;

use super::column::{Chunk, cell};
use super::factors::Factors;
use super::weights::MAX_PASSES;
use super::{BinarizedGrammar, Chart, Halt, NONE, SumProduct};

/// Nodes that are less likely are not listed.
const MIN_POSTERIOR: f64 = 1e-6;
/// What a listed node takes, and a span, until the best brackets are found.
const BYTES_PER_NODE: usize = 300;
const BYTES_PER_SPAN: usize = 32;

/// Expected counts over all the derivations of a sentence.
#[derive(Default)]
pub(crate) struct Posteriors {
    pub(crate) rules: Vec<f64>,
    /// The largest inside or outside value; infinite if one is undefined.
    pub(crate) peak: f64,
    /// A span, a shown item, and its expected count there. A word's tag is not among them.
    pub(crate) nodes: Vec<(Range<usize>, u32, f64)>,
    /// For each word, the labels that it may be the only child of, with their probabilities.
    pub(crate) tags: Vec<Vec<(Label, f64)>>,
    claim: Claim,
}

struct OutsidePass<'a, S> {
    chart: &'a Chart<'a, S>,
    grammar: &'a BinarizedGrammar,
    /// Each cell's outside value, divided by the sentence's probability; laid out as the columns' chunks.
    outside: Vec<Vec<Chunk<S>>>,
    /// The same for each item where it covers no word, summed over the positions.
    empty_outside: Vec<S>,
    /// The inside values of the passive items and of the word, over the current span.
    values: Vec<S>,
    /// The outside values of the current column, laid out as the chart's scratch column.
    scratch: Vec<Chunk<S>>,
    lists_nodes: bool,
    found: Posteriors,
}

/// The outside pass over one column, as a type that pulp compiles for each set of vector instructions.
struct BackwardColumn<'a, 'b, S> {
    pass: &'b mut OutsidePass<'a, S>,
    end: usize,
}

impl<S: SumProduct> WithSimd for BackwardColumn<'_, '_, S> {
    type Output = Result<(), Halt>;

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) -> Self::Output {
        let Self { pass, end } = self;
        let chart = pass.chart;
        let (column, factors) = (chart.column(end), Factors::new(chart.spans, end));
        let passive = chart.passive_rows(&column.live);
        pass.backward_sums(simd, end);
        pass.swap_with_scratch(end);
        for start in 0..end {
            passive.iter().for_each(|&(item, offset)| pass.values[item as usize] = column.at(offset, start));
            if start > 0 {
                pass.backward_joins(simd, start..end, &factors);
            }
            pass.backward_unary(start..end, &passive, &factors)?;
        }
        pass.swap_with_scratch(end);
        passive.iter().for_each(|&(item, _)| pass.values[item as usize] = S::ZERO);
        Ok(())
    }
}

impl<S: SumProduct> Chart<'_, S> {
    /// The sentence must have a parse. Only the best brackets need it if it `lists_nodes`.
    pub(crate) fn posteriors(&self, lists_nodes: bool) -> Result<Posteriors, Halt> {
        let (grammar, words) = (self.grammar, self.tokens.len());
        let rules = vec![0.0; self.weights.rules.len()];
        let mut pass = OutsidePass {
            chart: self,
            grammar,
            outside: (1..=words).map(|end| vec![Chunk::ZERO; self.column(end).chunks.len()]).collect(),
            empty_outside: vec![S::ZERO; grammar.word as usize],
            values: vec![S::ZERO; grammar.word as usize + 1],
            scratch: vec![Chunk::ZERO; self.scratch.chunks.len()],
            lists_nodes,
            found: Posteriors { rules, tags: vec![Vec::new(); words], ..Posteriors::default() },
        };
        match words {
            0 => pass.empty_outside[grammar.start as usize] = self.total().reciprocal(),
            _ => {
                let offset = self.column(words).offsets[grammar.start as usize];
                *cell(&mut pass.outside[words - 1], offset, 0) = self.total().reciprocal();
            }
        }
        let arch = Arch::new();
        for end in (1..=words).rev() {
            arch.dispatch(BackwardColumn { pass: &mut pass, end })?;
            if lists_nodes {
                let for_spans = BYTES_PER_SPAN * words * words / 2;
                pass.found.claim.grow_to(for_spans + BYTES_PER_NODE * pass.found.nodes.len())?;
            }
        }
        pass.backward_empty()?;
        pass.found.rules.pop();
        let chunks =
            (1..=words).flat_map(|end| &self.column(end).chunks).chain(pass.outside.iter().flatten());
        let sums = chunks.map(|chunk| chunk.sum().narrow());
        pass.found.peak =
            sums.fold(0.0, |peak, sum| if sum.is_nan() { f64::INFINITY } else { sum.max(peak) });
        Ok(pass.found)
    }
}

impl<S: SumProduct> OutsidePass<'_, S> {
    /// An outside value in the current column.
    #[inline(always)]
    fn cell(&mut self, item: u32, start: usize) -> &mut S {
        cell(&mut self.scratch, self.chart.scratch.offsets[item as usize], start)
    }

    /// Moves a column's outside values into the scratch column, which must be all zeros, or moves them back.
    #[inline(always)]
    fn swap_with_scratch(&mut self, end: usize) {
        let column = self.chart.column(end);
        for &(item, offset) in &column.live {
            let in_scratch =
                &mut self.scratch[self.chart.scratch.offsets[item as usize] as usize..][..column.width];
            in_scratch.swap_with_slice(&mut self.outside[end - 1][offset as usize..][..column.width]);
        }
    }

    /// Passes the outside values of a split's sums to the left children, and counts their binary rules.
    #[inline(always)]
    fn backward_sums(&mut self, simd: impl Simd, end: usize) {
        let (column, plan) = (self.chart.column(end), self.chart.plan(end));
        let (of_rows, of_sums) = self.outside[end - 1].split_at_mut(column.chunks.len() - plan.sums.len());
        for (sum, above) in plan.sums.iter().zip(&*of_sums) {
            for summand in &plan.summands[sum.summands.start as usize..sum.summands.end as usize] {
                let (weight, left) =
                    (self.chart.weights.rules[summand.rule as usize], (summand.left + sum.chunk) as usize);
                self.found.rules[summand.rule as usize] +=
                    above.times(column.chunks[left]).sum().times(weight).narrow();
                // At a start where the left child is absent, this is harmless: its inside value is zero.
                S::add_scaled(simd, &mut of_rows[left].0, &above.0, weight);
            }
        }
    }

    /// Passes the parents' outside values to the right children over `span`, and to the sums of their left
    /// siblings.
    #[inline(always)]
    fn backward_joins(&mut self, simd: impl Simd, span: Range<usize>, factors: &Factors<'_, S>) {
        let (chart, start, factors) = (self.chart, span.start, factors.of_joins());
        let (lefts, of_lefts) = (&chart.column(start).chunks[..], &mut self.outside[start - 1][..]);
        for (right, joins) in chart.plan(start).by_right(span.len()) {
            let (value, mut of_right) = (self.values[right as usize], Chunk::ZERO);
            if value == S::ZERO {
                continue;
            }
            for join in joins {
                let (target, source) = (self.scratch[join.target as usize], join.source as usize);
                let above = factors.map_or(target, |factors| target.times(factors[join.factors as usize]));
                S::add_scaled(simd, &mut of_right.0, &above.times(lefts[source]).0, S::ONE);
                S::add_scaled(simd, &mut of_lefts[source].0, &above.0, value);
            }
            cell(&mut self.scratch, chart.scratch.offsets[right as usize], start).accumulate(of_right.sum());
        }
    }

    /// Completes the outside values over `span` by the unary closure, and counts its unary rules, tags and
    /// nodes.
    fn backward_unary(
        &mut self,
        span: Range<usize>,
        passive: &[(u32, u32)],
        factors: &Factors<'_, S>,
    ) -> Result<(), Halt> {
        let Range { start, end } = span;
        let (chart, grammar, column) = (self.chart, self.grammar, self.chart.column(end));
        let items = || passive.iter().copied().filter(|&(item, _)| item < grammar.word);
        let mut present: Vec<(u32, S, S)> = items()
            .map(|(item, offset)| (item, column.at(offset, start)))
            .filter(|(_, value)| *value != S::ZERO)
            .map(|(item, value)| (item, value, *self.cell(item, start)))
            .collect();
        // Only items with a unary child can be on a cycle. They come first, parents before children (`!item`
        // reverses the order), and are iterated to a fixed point. The rest need one pass.
        present.sort_unstable_by_key(|&(item, ..)| (!grammar.has_unary_child[item as usize], !item));
        let cyclic = present.partition_point(|&(item, ..)| grammar.has_unary_child[item as usize]);
        let mut pull = |items: &[(u32, S, S)]| {
            let mut has_changed = false;
            for &(item, _, from_binary) in items {
                let through = grammar.unary_steps.get(item).iter().map(|unary| {
                    chart.unary_weight(unary, factors, start).times(*self.cell(unary.parent, start))
                });
                let outside = through.fold(from_binary, S::plus);
                has_changed |=
                    std::mem::replace(self.cell(item, start), outside) != outside && !outside.is_undefined();
            }
            has_changed
        };
        (0..MAX_PASSES).find(|_| !pull(&present[..cyclic])).ok_or(Halt::Cycle)?;
        pull(&present[cyclic..]);

        let terminal = chart.tokens[start].filter(|_| end == start + 1);
        let mut as_tags = Vec::new();
        for (child, value) in present
            .iter()
            .map(|&(item, value, _)| (item, value))
            .chain(terminal.map(|word| (word, chart.weights.word)))
        {
            for unary in grammar.unary_steps.get(child) {
                let around =
                    self.cell(unary.parent, start).times(value).times(factors.of_rule(unary.rule, start));
                let count = around.times(chart.weights.of_unary(unary)).narrow();
                self.found.rules[unary.rule as usize] += count;
                if unary.empty_sibling != NONE {
                    let gain = around.times(chart.weights.rules[unary.rule as usize]);
                    self.empty_outside[unary.empty_sibling as usize].accumulate(gain);
                }
                if let Some(tag) = grammar.shown[unary.parent as usize].filter(|_| child > grammar.word) {
                    self.found.tags[start].push((tag, count));
                    as_tags.push((unary.parent, count));
                }
            }
        }
        for (item, offset) in items() {
            if self.lists_nodes && grammar.shown[item as usize].is_some() {
                let count = column.at(offset, start).times(*self.cell(item, start)).narrow();
                let as_tag: f64 =
                    as_tags.iter().filter(|(tag, _)| *tag == item).map(|(_, count)| count).sum();
                if count - as_tag > MIN_POSTERIOR {
                    self.found.nodes.push((start..end, item, count - as_tag));
                }
            }
        }
        Ok(())
    }

    /// Counts the rules that are used within empty spans.
    fn backward_empty(&mut self) -> Result<(), Halt> {
        let (weights, steps) = (self.chart.weights, &self.grammar.empty_steps);
        let mut outside = self.empty_outside.clone();
        let mut settle = || {
            let mut next = self.empty_outside.clone();
            for step in steps {
                let above = outside[step.parent as usize].times(weights.rules[step.rule as usize]);
                for (child, sibling) in [(step.left, step.right), (step.right, step.left)] {
                    if let Some(of_child) = next.get_mut(child as usize) {
                        of_child.accumulate(above.times(weights.of_empty(sibling)));
                    }
                }
            }
            let before = std::mem::replace(&mut outside, next);
            before == outside || outside.iter().any(|value| value.is_undefined())
        };
        (0..MAX_PASSES).find(|_| settle()).ok_or(Halt::Cycle)?;
        for step in steps {
            let below = weights.of_empty(step.left).times(weights.of_empty(step.right));
            let above = outside[step.parent as usize].times(weights.rules[step.rule as usize]);
            self.found.rules[step.rule as usize] += above.times(below).narrow();
        }
        Ok(())
    }
}
