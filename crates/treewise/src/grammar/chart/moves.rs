//! The steps that can be taken at one position, given all that starts there.

use std::ops::Range;

use super::network::Step;
use super::outline::{Positions, possible_ends};
use super::row::{LANES, Row};
use super::{NONE, Network, Semiring, Weights};

/// A step whose right child starts here, over the chunks in which its target is of use.
#[derive(Clone, Copy)]
pub(super) struct Move<S> {
    pub(super) weight: S,
    pub(super) target: u32,
    pub(super) rule: u32,
    /// The index of the right child's first chunk in its row.
    pub(super) source: u32,
    pub(super) first_chunk: u16,
    pub(super) chunks: u16,
}

pub(super) struct Moves<S> {
    /// Each left child, with the range of its moves.
    lefts: Vec<(u32, Range<u32>)>,
    moves: Vec<Move<S>>,
}

impl<S: Semiring> Moves<S> {
    #[inline(always)]
    pub(super) fn lefts(&self) -> &[(u32, Range<u32>)] {
        &self.lefts
    }

    #[inline(always)]
    pub(super) fn within(&self, range: &Range<u32>) -> &[Move<S>] {
        &self.moves[range.start as usize..range.end as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.lefts[..]) + size_of_val(&self.moves[..])
    }
}

/// The first and the last of some ends.
#[derive(Clone, Copy)]
struct Extent(u32, u32);

const NOWHERE: Extent = Extent(NONE, 0);

/// Finds the moves of each position, from the last to the first.
pub(super) struct Planner<'a, S> {
    network: &'a Network,
    weights: &'a Weights<S>,
    tokens: &'a [Option<u32>],
    /// The items that may occur as a left child, where they may end, and their steps that may be taken.
    lefts: Vec<(u32, Positions, Range<usize>)>,
    steps: Vec<Step>,
    /// For each item, the ends at which it is of use, of those planned so far.
    useful: Vec<Extent>,
    /// For each symbol, its ends in the row at hand, and its offset there.
    present: Vec<(Extent, u32)>,
}

impl<'a, S: Semiring> Planner<'a, S> {
    pub(super) fn new(network: &'a Network, weights: &'a Weights<S>, tokens: &'a [Option<u32>]) -> Self {
        let ends = possible_ends(network, tokens);
        let (mut lefts, mut steps) = (Vec::new(), Vec::new());
        for left in (0..network.word).filter(|&left| !ends[left as usize].is_empty()) {
            let first = steps.len();
            let can_occur = |symbol: u32| !ends[symbol as usize].is_empty();
            steps.extend(
                network
                    .by_left
                    .get(left)
                    .iter()
                    .filter(|step| can_occur(step.right) && can_occur(step.target)),
            );
            lefts.extend((steps.len() > first).then(|| (left, ends[left as usize], first..steps.len())));
        }
        let extent = |&is_final: &bool| if is_final { Extent(0, NONE) } else { NOWHERE };
        let useful = network.is_final.iter().map(extent).collect();
        Self { network, weights, tokens, lefts, steps, useful, present: vec![(NOWHERE, 0); ends.len()] }
    }

    /// The moves at `position`, whose `row` is complete.
    pub(super) fn plan(&mut self, position: usize, row: &Row<S>) -> Moves<S> {
        let (network, tokens) = (self.network, self.tokens);
        let mut found = Moves { lefts: Vec::new(), moves: Vec::new() };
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
                let extent = Extent(first as u32, ends.next_back().unwrap_or(first) as u32);
                self.present[symbol_of(item) as usize] = (extent, offset);
            }
        }
        let possible = self.lefts.iter().filter(|(_, ends, _)| ends.has(position));
        let possible = possible.map(|(left, _, range)| (*left, &self.steps[range.clone()]));
        for (left, steps) in possible.chain([(network.word, network.by_left.get(word_before))]) {
            let before = found.moves.len() as u32;
            for step in steps {
                let ((right, offset), target) =
                    (self.present[step.right as usize], self.useful[step.target as usize]);
                let (first, last) = (right.0.max(target.0) as usize, right.1.min(target.1) as usize);
                if first <= last {
                    found.moves.push(Move {
                        weight: self.weights.rules[step.rule as usize],
                        target: step.target,
                        rule: step.rule,
                        source: row.index(offset as usize, first) as u32,
                        first_chunk: (first / LANES) as u16,
                        chunks: (last / LANES - first / LANES + 1) as u16,
                    });
                }
            }
            if found.moves.len() as u32 > before {
                found.lefts.push((left, before..found.moves.len() as u32));
            }
        }
        for (left, _) in &found.lefts {
            if let Some(Extent(first, last)) = self.useful.get_mut(*left as usize) {
                (*first, *last) = ((*first).min(position as u32), (*last).max(position as u32));
            }
        }
        rights().for_each(|&(item, _)| self.present[symbol_of(item) as usize].0 = NOWHERE);
        found
    }
}
