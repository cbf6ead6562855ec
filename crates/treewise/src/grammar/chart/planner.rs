//! Which steps are worth taking at each position, given all that starts there and later.

use super::moves::{Join, Move, Moves};
use super::network::Step;
use super::outline::{Positions, possible_ends};
use super::row::{LANES, Row};
use super::{NONE, Network, Semiring, Weights};
use crate::grammar::scores::SpanScores;

/// The first and the last of some ends.
#[derive(Clone, Copy)]
struct Extent(u32, u32);

const NOWHERE: Extent = Extent(NONE, 0);

/// Finds the moves of each position, from the last to the first.
pub(super) struct Planner<'a, S> {
    network: &'a Network,
    weights: &'a Weights<S>,
    spans: Option<&'a SpanScores>,
    tokens: &'a [Option<u32>],
    /// The steps that may occur in this sentence, in the order of their left children.
    steps: Vec<Step>,
    /// For each of them, the positions at which it may.
    positions: Vec<Positions>,
    /// For each item, the ends at which it is of use, of those planned so far.
    useful: Vec<Extent>,
    /// For each symbol, its ends in the row at hand.
    present: Vec<Extent>,
    /// For each pair of a target and a right child: the last position with its join, and which that is.
    joins: Vec<(u32, u32)>,
    chosen: Vec<u32>,
}

impl<'a, S: Semiring> Planner<'a, S> {
    pub(super) fn new(
        network: &'a Network,
        weights: &'a Weights<S>,
        spans: Option<&'a SpanScores>,
        tokens: &'a [Option<u32>],
    ) -> Self {
        let ends = possible_ends(network, tokens);
        let (mut steps, mut positions) = (Vec::new(), Vec::new());
        for left in (0..ends.len()).filter(|&left| !ends[left].is_empty()) {
            for step in network.by_left.get(left as u32) {
                let right = ends[step.right as usize];
                let own = ends[left].before(right, network.is_one_word[step.right as usize]);
                if !own.is_empty() {
                    steps.push(*step);
                    positions.push(own);
                }
            }
        }
        let extent = |&is_final: &bool| if is_final { Extent(0, NONE) } else { NOWHERE };
        Self {
            network,
            weights,
            spans,
            tokens,
            useful: network.is_final.iter().map(extent).collect(),
            present: vec![NOWHERE; ends.len()],
            joins: vec![(NONE, 0); network.pairs],
            chosen: vec![0; steps.len()],
            steps,
            positions,
        }
    }

    /// The moves at `position`, whose `row` is complete.
    pub(super) fn plan(&mut self, position: usize, row: &Row<S>) -> Moves<S> {
        let (network, tokens, mut found) = (self.network, self.tokens, Moves::new());
        let Some(word_before) = position.checked_sub(1).and_then(|before| tokens[before]) else {
            return found;
        };
        let symbol_of =
            |item: u32| if item == network.word { tokens[position].unwrap_or(item) } else { item };
        let rights =
            || row.live.iter().filter(|(item, _)| network.is_final.get(*item as usize) != Some(&false));
        for &(item, offset) in rights() {
            let mut ends =
                (position + 1..tokens.len() + 1).filter(|&end| row.at(offset as usize, end) != S::NOTHING);
            if let Some(first) = ends.next() {
                self.present[symbol_of(item) as usize] =
                    Extent(first as u32, ends.next_back().unwrap_or(first) as u32);
            }
        }
        let count = self.choose(position);
        let mut is_wide = Vec::with_capacity(count);
        found.joins.reserve_exact(count);
        found.moves.reserve_exact(count);
        found.rules.reserve_exact(count);
        for &number in &self.chosen[..count] {
            let step = &self.steps[number as usize];
            // Far into a long sentence, positions do not tell one terminal from another.
            if step.left > network.word && step.left != word_before {
                continue;
            }
            let left = step.left.min(network.word);
            if found.lefts.last() != Some(&left) {
                found.lefts.push(left);
            }
            let group = self.spans.and_then(|spans| spans.group(step.rule));
            let known = &mut self.joins[step.pair as usize];
            if known.0 != position as u32 || found.joins[known.1 as usize].group != group {
                *known = (position as u32, found.joins.len() as u32);
                let last = self.present[step.right as usize].1.min(self.useful[step.target as usize].1);
                let source = row.offsets[step.right.min(network.word) as usize];
                found.joins.push(Join { target: step.target, source, group });
                is_wide.push(last as usize / LANES > row.first);
            }
            let weight = self.weights.rules[step.rule as usize];
            found.moves.push(Move { weight, left: found.lefts.len() as u32 - 1, join: known.1 });
            found.rules.push(step.rule);
        }
        found.sort_joins(&is_wide);
        for &left in &found.lefts {
            if let Some(Extent(first, last)) = self.useful.get_mut(left as usize) {
                (*first, *last) = ((*first).min(position as u32), (*last).max(position as u32));
            }
        }
        rights().for_each(|&(item, _)| self.present[symbol_of(item) as usize] = NOWHERE);
        found
    }

    /// Lists the steps whose right child ends where their target is of use, and counts them.
    fn choose(&mut self, position: usize) -> usize {
        let (chosen, mut possible, mut count) = (&mut self.chosen[..], 0, 0);
        for (number, positions) in self.positions.iter().enumerate() {
            chosen[possible] = number as u32;
            possible += usize::from(positions.has(position));
        }
        for index in 0..possible {
            let step = &self.steps[chosen[index] as usize];
            let (right, target) = (self.present[step.right as usize], self.useful[step.target as usize]);
            chosen[count] = chosen[index];
            count += usize::from(right.0.max(target.0) <= right.1.min(target.1));
        }
        count
    }
}
