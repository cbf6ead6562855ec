//! The steps that can be taken at one position.
//!
//! Many rules differ only in their left child. So the left children's runs are summed once, when their
//! column is complete, and each later span that starts there only joins the sums.

use std::ops::Range;

use pulp::Simd;

use super::column::{Chunk, Column};
use super::factors::place;
use super::{Chart, Semiring};

/// A step whose left child is present, at this offset in the column.
#[derive(Clone, Copy, Default)]
pub(super) struct Summand {
    pub(super) left: u32,
    pub(super) rule: u32,
    /// The target, the right child and the group of factors, which the summands of a sum share.
    key: [u32; 3],
}

/// One chunk of the summands' runs, each times its rule's weight.
pub(super) struct Sum {
    pub(super) summands: Range<u32>,
    pub(super) chunk: u32,
}

/// A chunk of this column, times a right child that starts here, is added to a chunk of the bench.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub(super) source: u32,
    pub(super) target: u32,
    /// A position among the [`Factors`](super::factors::Factors).
    pub(super) factors: u32,
}

pub(super) struct Moves {
    pub(super) summands: Vec<Summand>,
    /// These are the last chunks of the column.
    pub(super) sums: Vec<Sum>,
    joins: Vec<Join>,
    /// Each right child, with its first join; and at last the end of the joins.
    rights: Vec<(u32, u32)>,
    /// So many right children come first that can be longer than a word.
    long_rights: usize,
}

impl Moves {
    /// Of `steps`, after a `column` that is complete but for the sums, which this adds.
    #[inline(always)]
    pub(super) fn plan<S: Semiring>(
        simd: impl Simd,
        chart: &Chart<'_, S>,
        steps: &[u32],
        column: &mut Column<S>,
        bench: &mut Column<S>,
    ) -> Self {
        let (summands, weights) = (summands(chart, steps, &column.offsets), &chart.weights.rules[..]);
        let (mut sums, mut joins) = (Vec::with_capacity(steps.len()), Vec::with_capacity(2 * steps.len()));
        let (mut rights, mut first) = (Vec::<(u32, u32)>::with_capacity(64), 0);
        for alike in summands.chunk_by(|one, other| one.key == other.key) {
            let Summand { left, rule, key: [target, right, _] } = alike[0];
            if rights.last().is_none_or(|last| last.0 != right) {
                rights.push((right, joins.len() as u32));
            }
            let (target, range) = (bench.claim(target), first..first + alike.len() as u32);
            for chunk in 0..column.width as u32 {
                let mut source = left + chunk;
                // A step that only extends a prefix has no weight, and needs no sum.
                if rule as usize + 1 < weights.len() {
                    let mut sum = Chunk::NOTHING;
                    for summand in alike {
                        let left = &column.chunks[(summand.left + chunk) as usize];
                        S::add_scaled(simd, &mut sum.0, &left.0, weights[summand.rule as usize]);
                    }
                    if !sum.has_value() {
                        continue;
                    }
                    source = column.chunks.len() as u32;
                    column.chunks.push(sum);
                    sums.push(Sum { summands: range.clone(), chunk });
                } else if !column.chunks[source as usize].has_value() {
                    continue;
                }
                let factors = place(chart.spans, rule, chunk as usize) as u32;
                joins.push(Join { source, target: target + chunk, factors });
            }
            first = range.end;
        }
        let long_rights = rights.partition_point(|&(right, _)| !chart.network.is_one_word[right as usize]);
        rights.push((0, joins.len() as u32));
        Self { summands, sums, joins, rights, long_rights }
    }

    /// Each right child that can cover so many `words`, with its joins.
    #[inline(always)]
    pub(super) fn by_right(&self, words: usize) -> impl Iterator<Item = (u32, &[Join])> {
        let rights = if words == 1 { &self.rights } else { &self.rights[..=self.long_rights] };
        rights.windows(2).map(|two| (two[0].0, &self.joins[two[0].1 as usize..two[1].1 as usize]))
    }

    pub(super) fn bytes(&self) -> usize {
        self.summands.capacity() * size_of::<Summand>()
            + self.sums.capacity() * size_of::<Sum>()
            + self.joins.capacity() * size_of::<Join>()
    }
}

/// Whether a left child is present is hard to predict, so the loop does not branch on it.
#[inline(always)]
fn summands<S: Semiring>(chart: &Chart<'_, S>, steps: &[u32], offsets: &[u32]) -> Vec<Summand> {
    let (binary, word, spans) = (&chart.network.binary[..], chart.network.word, chart.spans);
    let (mut summands, mut count) = (vec![Summand::default(); steps.len()], 0);
    for &number in steps {
        let step = &binary[number as usize];
        let left = offsets[step.left.min(word) as usize];
        let key = [step.target, step.right.min(word), place(spans, step.rule, 0) as u32];
        summands[count] = Summand { left, rule: step.rule, key };
        count += usize::from(left != 0);
    }
    summands.truncate(count);
    summands
}
