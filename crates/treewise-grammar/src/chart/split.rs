//! The binary steps whose children can meet at one split point.
//!
//! Many rules `A -> B C` differ only in `B`. By distributivity, the sum over `B` of weight × inside(`B`) can
//! be taken once, when the column that ends at the split is complete. Each later span that starts there then
//! costs one multiply-add for each pair of `A` and `C`, however many rules they have.

use std::ops::Range;

use pulp::Simd;

use super::column::{Chunk, Column};
use super::factors::factor_index;
use super::{Chart, Semiring};

/// A step whose left child is present.
#[derive(Clone, Copy, Default)]
pub(super) struct Summand {
    /// The offset of the left child's row.
    pub(super) left: u32,
    pub(super) rule: u32,
    /// The parent, the right child and the group of span factors, which the summands of a sum share.
    key: [u32; 3],
    item: u32,
}

/// One chunk of the summands' rows, each times its rule's weight.
pub(super) struct Sum {
    pub(super) summands: Range<u32>,
    pub(super) chunk: u32,
}

/// One multiply-add: the chunk `source` of the column that ends here, times the value of a right child that
/// starts here, goes to the chunk `target` of the scratch column.
#[derive(Clone, Copy)]
pub(super) struct Join {
    pub(super) source: u32,
    pub(super) target: u32,
    /// A position among the [`Factors`](super::factors::Factors).
    pub(super) factors: u32,
}

/// All that a span which starts at this split point has to do as a right child.
pub(super) struct SplitPlan {
    /// Only for the outside pass. The sums are the last chunks of the column.
    pub(super) summands: Vec<Summand>,
    pub(super) sums: Vec<Sum>,
    joins: Vec<Join>,
    /// Each right child, with its first join; and at last the end of the joins.
    rights: Vec<(u32, u32)>,
    /// How many of the `rights`, from the first, can cover more than one word.
    long_rights: usize,
}

impl SplitPlan {
    /// Plans the `steps` that may split where `column` ends, and appends their sums to that column.
    #[inline(always)]
    pub(super) fn new<S: Semiring>(
        simd: impl Simd,
        chart: &Chart<'_, S>,
        steps: &[u32],
        (column, extents): (&mut Column<S>, &[Range<u32>]),
        (scratch, buffer): (&mut Column<S>, &mut Vec<Summand>),
    ) -> Self {
        let (summands, weights) = (summands(chart, steps, &column.offsets, buffer), &chart.weights.rules[..]);
        let (mut sums, mut joins) = (Vec::new(), Vec::with_capacity(2 * summands.len()));
        let (mut rights, mut first) = (Vec::<(u32, u32)>::with_capacity(64), 0);
        for group in summands.chunk_by(|first, second| first.key == second.key) {
            let Summand { left, rule, key: [parent, right, _], item } = group[0];
            if rights.last().is_none_or(|last| last.0 != right) {
                rights.push((right, joins.len() as u32));
            }
            let (target, range) = (scratch.row_of(parent), first..first + group.len() as u32);
            let join = |source: u32, chunk: u32| {
                let factors = factor_index(chart.spans, rule, chunk as usize) as u32;
                Join { source, target: target + chunk, factors }
            };
            // A step that only extends a prefix has no weight, and needs no sum.
            if rule as usize + 1 == weights.len() {
                extents[item as usize].clone().for_each(|chunk| joins.push(join(left + chunk, chunk)));
            } else {
                let extent = group.iter().map(|summand| &extents[summand.item as usize]);
                let (from, to) =
                    extent.fold((u32::MAX, 0), |(from, to), own| (from.min(own.start), to.max(own.end)));
                for chunk in from..to {
                    let mut sum = Chunk::ZERO;
                    for summand in group {
                        let left = &column.chunks[(summand.left + chunk) as usize];
                        S::add_scaled(simd, &mut sum.0, &left.0, weights[summand.rule as usize]);
                    }
                    joins.push(join(column.chunks.len() as u32, chunk));
                    column.chunks.push(sum);
                    if chart.needs_outside {
                        sums.push(Sum { summands: range.clone(), chunk });
                    }
                }
            }
            first = range.end;
        }
        let long_rights = rights.partition_point(|&(right, _)| !chart.grammar.is_one_word[right as usize]);
        rights.push((0, joins.len() as u32));
        let summands = if chart.needs_outside { summands.to_vec() } else { Vec::new() };
        Self { summands, sums, joins, rights, long_rights }
    }

    /// Each right child that can cover so many `words`, with its joins.
    #[inline(always)]
    pub(super) fn by_right(&self, words: usize) -> impl Iterator<Item = (u32, &[Join])> {
        let rights = if words == 1 { &self.rights } else { &self.rights[..=self.long_rights] };
        rights.windows(2).map(|pair| (pair[0].0, &self.joins[pair[0].1 as usize..pair[1].1 as usize]))
    }

    pub(super) fn bytes(&self) -> usize {
        self.summands.capacity() * size_of::<Summand>()
            + self.sums.capacity() * size_of::<Sum>()
            + self.joins.capacity() * size_of::<Join>()
    }
}

/// The `steps` whose left child is present. That is hard to predict, so the loop writes every step and only
/// counts those that it keeps.
#[inline(always)]
fn summands<'a, S: Semiring>(
    chart: &Chart<'_, S>,
    steps: &[u32],
    offsets: &[u32],
    buffer: &'a mut Vec<Summand>,
) -> &'a [Summand] {
    let (binary, word, spans) = (&chart.grammar.binary[..], chart.grammar.word, chart.spans);
    buffer.resize(buffer.len().max(steps.len()), Summand::default());
    let (summands, mut count) = (&mut buffer[..], 0);
    for &number in steps {
        let step = &binary[number as usize];
        let item = step.left.min(word);
        let left = offsets[item as usize];
        let key = [step.parent, step.right.min(word), factor_index(spans, step.rule, 0) as u32];
        summands[count] = Summand { left, rule: step.rule, key, item };
        count += usize::from(left != 0);
    }
    &summands[..count]
}
