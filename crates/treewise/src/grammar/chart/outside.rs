//! Expected counts, by running the filling of the chart backwards.

use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::inside::Factors;
use super::moves::Gathered;
use super::row::{Chunk, LANES};
use super::weights::MOST_PASSES;
use super::{Chart, Halt, NONE, Network, Summing};
use crate::tree::Label;

/// Nodes that are less likely are not listed.
const FAINT: f64 = 1e-6;

/// Expected counts over all the derivations of a sentence.
#[derive(Default)]
pub(in crate::grammar) struct Posteriors {
    pub(in crate::grammar) rules: Vec<f64>,
    /// The largest inside or outside value; infinite if one is undefined.
    pub(in crate::grammar) peak: f64,
    /// Of each shown item over each span of words; a word's tag is not among them.
    pub(super) nodes: Vec<(Range<usize>, u32, f64)>,
    /// For each word, of the labels that it is the only child of.
    pub(super) tags: Vec<Vec<(Label, f64)>>,
}

struct Backward<'a, S> {
    chart: &'a Chart<'a, S>,
    network: &'a Network,
    /// Each cell's outside value, divided by the sentence's; laid out as the rows' chunks.
    outside: Vec<Vec<Chunk<S>>>,
    /// The same for each item where it covers no word, summed over the positions.
    empty_outside: Vec<S>,
    gathered: Gathered<S>,
    found: Posteriors,
}

/// To be compiled for each set of vector instructions.
struct UndoMoves<'a, 'b, S> {
    backward: &'b mut Backward<'a, S>,
    start: usize,
    end: usize,
    factors: &'b Factors<'a, S>,
}

impl<S: Summing> WithSimd for UndoMoves<'_, '_, S> {
    type Output = ();

    #[inline(always)]
    fn with_simd<V: Simd>(self, simd: V) {
        self.backward.undo_moves(simd, self.start, self.end, self.factors);
    }
}

impl<S: Summing> Chart<'_, S> {
    /// The sentence must have a parse.
    pub(in crate::grammar) fn posteriors(&self) -> Result<Posteriors, Halt> {
        let (network, words) = (self.network, self.tokens.len());
        let rules = vec![0.0; self.weights.rules.len()];
        let mut backward = Backward {
            chart: self,
            network,
            outside: (0..words).map(|start| vec![Chunk::NOTHING; self.row(start).chunks.len()]).collect(),
            empty_outside: vec![S::NOTHING; network.word as usize],
            gathered: Gathered::new(),
            found: Posteriors { rules, peak: 0.0, nodes: Vec::new(), tags: vec![Vec::new(); words] },
        };
        match words {
            0 => backward.empty_outside[network.start as usize] = self.total().reciprocal(),
            _ => *backward.cell(network.start, 0, words) = self.total().reciprocal(),
        }
        let arch = Arch::new();
        for start in 0..words {
            let factors = Factors::new(self.spans, start);
            for end in (start + 1..=words).rev() {
                if end < words {
                    arch.dispatch(UndoMoves { backward: &mut backward, start, end, factors: &factors });
                }
                backward.undo_lifts(start, end, &factors)?;
            }
        }
        backward.undo_empty()?;
        backward.found.rules.pop();
        let chunks =
            (0..words).flat_map(|start| &self.row(start).chunks).chain(backward.outside.iter().flatten());
        let sums = chunks.map(|chunk| chunk.sum().narrow());
        backward.found.peak =
            sums.fold(0.0, |peak, sum| if sum.is_nan() { f64::INFINITY } else { sum.max(peak) });
        Ok(backward.found)
    }
}

impl<S: Summing> Backward<'_, S> {
    /// The item must be in the row.
    #[inline(always)]
    fn cell(&mut self, item: u32, start: usize, end: usize) -> &mut S {
        let row = self.chart.row(start);
        &mut self.outside[start][row.index(row.offsets[item as usize] as usize, end)].0[end % LANES]
    }

    #[inline(always)]
    fn undo_moves(&mut self, simd: impl Simd, start: usize, end: usize, factors: &Factors<'_, S>) {
        let (row, following, moves) = (self.chart.row(start), self.chart.row(end), self.chart.moves(end));
        let (earlier, later) = self.outside.split_at_mut(end);
        let (own, of_following) = (&mut earlier[start], &mut later[0]);
        self.gathered.gather(moves, row, end);
        let (Gathered { lefts, joins, .. }, mut of_joins) =
            (&self.gathered, vec![S::NOTHING; moves.joins.len()]);
        for (numbers, count) in self.gathered.present(following.width) {
            for &number in numbers {
                let (join, value) = (&moves.joins[number as usize], joins[number as usize]);
                let first = row.offsets[join.target as usize] as usize + following.first - row.first;
                let (spans, mut outside) = (factors.of_join(join, following.first), Chunk::NOTHING);
                for chunk in 0..count {
                    let above =
                        spans.map_or(own[first + chunk], |spans| own[first + chunk].times(spans[chunk]));
                    let right = join.source as usize + chunk;
                    S::add_scaled(simd, &mut outside.0, &above.times(following.chunks[right]).0, S::CERTAIN);
                    S::add_scaled(simd, &mut of_following[right].0, &above.0, value);
                }
                of_joins[number as usize] = outside.sum();
            }
        }
        for (step, &rule) in moves.moves.iter().zip(&moves.rules) {
            let (left, gain) = (step.left as usize, of_joins[step.join as usize].times(step.weight));
            self.found.rules[rule as usize] += gain.times(lefts[left]).narrow();
            // That of an absent item lands in the empty run, or beside an inside value of nothing.
            let cell =
                &mut own[row.index(row.offsets[moves.lefts[left] as usize] as usize, end)].0[end % LANES];
            *cell = cell.plus(gain);
        }
    }

    fn undo_lifts(&mut self, start: usize, end: usize, factors: &Factors<'_, S>) -> Result<(), Halt> {
        let (chart, network, row) = (self.chart, self.network, self.chart.row(start));
        let is_relevant = |item: u32| item < network.word && network.is_final[item as usize];
        let values = row.live.iter().filter(|(item, _)| is_relevant(*item));
        let mut present: Vec<(u32, S, S)> = values
            .map(|&(item, offset)| (item, row.at(offset as usize, end)))
            .filter(|(_, value)| *value != S::NOTHING)
            .map(|(item, value)| (item, value, *self.cell(item, start, end)))
            .collect();
        // Those that others are lifted to come first, from the top down.
        present.sort_unstable_by_key(|&(item, ..)| (!network.is_lifted[item as usize], !item));
        let lifted = present.partition_point(|&(item, ..)| network.is_lifted[item as usize]);
        let mut pull = |items: &[(u32, S, S)]| {
            let mut has_changed = false;
            for &(item, _, from_moves) in items {
                let through = network.lifts.get(item).iter().map(|lift| {
                    chart.lift_weight(lift, factors, end).times(*self.cell(lift.target, start, end))
                });
                let outside = through.fold(from_moves, S::plus);
                has_changed |= std::mem::replace(self.cell(item, start, end), outside) != outside
                    && !outside.is_undefined();
            }
            has_changed
        };
        (0..MOST_PASSES).find(|_| !pull(&present[..lifted])).ok_or(Halt::Cycle)?;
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
                    self.cell(lift.target, start, end).times(value).times(factors.of_rule(lift.rule, end));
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
        for &(item, offset) in &row.live {
            if item < network.word && network.shown[item as usize].is_some() {
                let count = row.at(offset as usize, end).times(*self.cell(item, start, end)).narrow();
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
        (0..MOST_PASSES).find(|_| settle()).ok_or(Halt::Cycle)?;
        for step in steps {
            let below = weights.of_empty(step.left).times(weights.of_empty(step.right));
            let above = outside[step.target as usize].times(weights.rules[step.rule as usize]);
            self.found.rules[step.rule as usize] += above.times(below).narrow();
        }
        Ok(())
    }
}
