//! The steps that can be taken at one position.
//!
//! Many rules differ only in their left child. So the left children's values are first gathered into
//! one number for each join of a target and a right child, and only the joins take vector operations.
//! Whether an item is present is hard to predict, so these loops do not branch on it.

use super::Semiring;
use super::row::Row;

#[derive(Clone, Copy)]
pub(super) struct Move<S> {
    pub(super) weight: S,
    /// Positions in `lefts` and in `joins`.
    pub(super) left: u32,
    pub(super) join: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Join {
    pub(super) target: u32,
    /// The offset of the right child in its row.
    pub(super) source: u32,
    /// That of its rules, if spans have scores.
    pub(super) group: Option<u32>,
    /// Whether it reaches past the first chunk.
    pub(super) is_wide: bool,
}

pub(super) struct Moves<S> {
    pub(super) lefts: Vec<u32>,
    pub(super) moves: Vec<Move<S>>,
    /// The rule of each move.
    pub(super) rules: Vec<u32>,
    pub(super) joins: Vec<Join>,
}

/// What the spans that end at a position bring to its moves. It serves as a buffer for all spans.
pub(super) struct Gathered<S> {
    pub(super) lefts: Vec<S>,
    pub(super) joins: Vec<S>,
    /// The joins that got a value, by whether they are wide.
    pub(super) narrow: Vec<u32>,
    pub(super) wide: Vec<u32>,
}

impl<S: Semiring> Moves<S> {
    pub(super) fn new() -> Self {
        Self { lefts: Vec::new(), moves: Vec::new(), rules: Vec::new(), joins: Vec::new() }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.moves[..])
            + size_of_val(&self.joins[..])
            + 4 * (self.lefts.len() + self.rules.len())
    }
}

impl<S: Semiring> Gathered<S> {
    pub(super) fn new() -> Self {
        Self { lefts: Vec::new(), joins: Vec::new(), narrow: Vec::new(), wide: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, moves: &Moves<S>, row: &Row<S>, end: usize) {
        self.lefts.clear();
        self.lefts.extend(moves.lefts.iter().map(|&left| row.get(left, end)));
        self.joins.clear();
        self.joins.resize(moves.joins.len(), S::NOTHING);
        let (lefts, joins) = (&self.lefts[..], &mut self.joins[..]);
        for step in &moves.moves {
            let own = &mut joins[step.join as usize];
            *own = own.plus(lefts[step.left as usize].times(step.weight));
        }
        self.narrow.resize(joins.len(), 0);
        self.wide.resize(joins.len(), 0);
        let (narrow, wide) = (&mut self.narrow[..], &mut self.wide[..]);
        let (mut narrow_count, mut wide_count) = (0, 0);
        for (number, join) in moves.joins.iter().enumerate() {
            let is_present = joins[number] != S::NOTHING;
            (narrow[narrow_count], wide[wide_count]) = (number as u32, number as u32);
            narrow_count += usize::from(is_present & !join.is_wide);
            wide_count += usize::from(is_present & join.is_wide);
        }
        self.narrow.truncate(narrow_count);
        self.wide.truncate(wide_count);
    }
}
