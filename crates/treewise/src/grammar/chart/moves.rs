//! The steps that can be taken at one position.
//!
//! Many rules differ only in their left child. So the left children's values are first gathered into
//! one number for each join of a target and a right child, and only the joins take vector operations.
//! Whether an item is present is hard to predict, so these loops do not branch on it.

use super::Semiring;
use super::row::{LANES, Row};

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
}

pub(super) struct Moves<S> {
    pub(super) lefts: Vec<u32>,
    pub(super) moves: Vec<Move<S>>,
    /// The rule of each move.
    pub(super) rules: Vec<u32>,
    pub(super) joins: Vec<Join>,
    /// So many joins come first that stay within one chunk.
    narrow: usize,
}

/// What the spans that end at a position bring to its moves. It serves as a buffer for all spans.
pub(super) struct Gathered<S> {
    pub(super) lefts: Vec<S>,
    pub(super) joins: Vec<S>,
    /// The joins that got a value, and how many of them are narrow.
    present: Vec<u32>,
    narrow: usize,
}

impl<S: Semiring> Moves<S> {
    pub(super) fn new() -> Self {
        Self { lefts: Vec::new(), moves: Vec::new(), rules: Vec::new(), joins: Vec::new(), narrow: 0 }
    }

    /// Puts the narrow joins first, so that the lengths of the vector loops are easy to predict.
    pub(super) fn sort_joins(&mut self, is_wide: &[bool]) {
        self.narrow = is_wide.iter().filter(|&&own| !own).count();
        let (mut next, mut sorted) = ([0, self.narrow as u32], self.joins.clone());
        let renumber = |(join, &is_wide): (&Join, &bool)| {
            let number = next[usize::from(is_wide)];
            next[usize::from(is_wide)] += 1;
            sorted[number as usize] = *join;
            number
        };
        let numbers: Vec<u32> = self.joins.iter().zip(is_wide).map(renumber).collect();
        self.moves.iter_mut().for_each(|step| step.join = numbers[step.join as usize]);
        self.joins = sorted;
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.moves[..])
            + size_of_val(&self.joins[..])
            + 4 * (self.lefts.len() + self.rules.len())
    }
}

impl<S: Semiring> Gathered<S> {
    pub(super) fn new() -> Self {
        Self { lefts: Vec::new(), joins: Vec::new(), present: Vec::new(), narrow: 0 }
    }

    /// The joins that got a value, in two lists, each with its number of chunks in a row of this `width`.
    #[inline(always)]
    pub(super) fn present(&self, width: usize) -> [(&[u32], usize); 2] {
        let (narrow, wide) = self.present.split_at(self.narrow);
        [(narrow, 1), (wide, width)]
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, moves: &Moves<S>, row: &Row<S>, end: usize) {
        self.lefts.resize(moves.lefts.len(), S::NOTHING);
        let (offsets, chunks) = (&row.offsets[..], &row.chunks[row.index(0, end)..]);
        for (value, &left) in self.lefts.iter_mut().zip(&moves.lefts) {
            *value = chunks[offsets[left as usize] as usize].0[end % LANES];
        }
        self.joins.clear();
        self.joins.resize(moves.joins.len(), S::NOTHING);
        let (lefts, joins) = (&self.lefts[..], &mut self.joins[..]);
        for step in &moves.moves {
            let own = &mut joins[step.join as usize];
            *own = own.plus(lefts[step.left as usize].times(step.weight));
        }
        self.present.resize(joins.len(), 0);
        let (present, mut count) = (&mut self.present[..], 0);
        for (number, &value) in joins.iter().enumerate() {
            present[count] = number as u32;
            count += usize::from(value != S::NOTHING);
        }
        self.present.truncate(count);
        self.narrow = self.present.partition_point(|&number| (number as usize) < moves.narrow);
    }
}
