//! Inverted indexes: the way from the values of a bucket's members to the kernel values of the trees that hold them.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::FxBuildHasher;
use treewise_core::numeric::{Groups, Real};

use super::buckets::Buckets;
use super::dag::NONE;
use crate::kernel::widest;

/// A bucket with members in one of so many trees has a count for every tree, if each fits in a byte.
const DENSE: usize = 16;

/// How often a tree holds a member.
#[derive(Clone, Copy, Default)]
pub(super) struct Posting {
    pub(super) tree: u32,
    pub(super) member: u32,
    pub(super) count: f32,
}

/// By bucket and in the order of the trees. A member is given by its position in its bucket.
pub(super) struct Postings(Groups<Posting>);

impl Postings {
    pub(super) fn new(buckets: &Buckets, postings: impl Iterator<Item = Posting>) -> Self {
        let mut placed = Vec::with_capacity(2 * buckets.places.len());
        postings.for_each(|posting| {
            let (bucket, member) = buckets.places[posting.member as usize];
            placed.push((bucket, Posting { member, ..posting }));
        });
        Self(Groups::new(buckets.count(), &placed))
    }

    /// Adds each member's value among the `sums` to the trees that hold it.
    #[inline]
    pub(super) fn add_to_row<T: Real>(&self, bucket: u32, sums: &[T], row: &mut [T]) {
        let mut add = |posting: &Posting| {
            row[posting.tree as usize] += sums[posting.member as usize] * f64::from(posting.count).into()
        };
        // Neighbours often add to the same tree, and would wait for each other. The halves do not, and as they part between
        // trees, each tree's sum keeps its order.
        let postings = self.0.get(bucket);
        let mut middle = postings.len() / 2;
        while middle > 0 && postings[middle - 1].tree == postings[middle].tree {
            middle -= 1;
        }
        let (first, second) = postings.split_at(middle);
        first.iter().zip(second).for_each(|(first, second)| {
            add(first);
            add(second);
        });
        second[first.len()..].iter().for_each(add);
    }

    /// For each of the bucket's `members`, the sum of the `weights` of the trees that hold it. It is the adjoint of adding to a row.
    pub(super) fn gather(&self, bucket: u32, members: usize, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; members];
        for posting in self.0.get(bucket) {
            sums[posting.member as usize] += weights[posting.tree as usize] * f64::from(posting.count);
        }
        sums
    }
}

/// How often each tree holds any member of a bucket.
pub(super) struct Totals {
    /// The trees and their counts.
    sparse: Groups<(u32, i32)>,
    /// For each bucket, the number of its row in `dense`, or `NONE`.
    rows: Vec<u32>,
    dense: Vec<Vec<u8>>,
}

impl Totals {
    pub(super) fn new(buckets: &Buckets, postings: &[Posting], trees: usize) -> Self {
        let (mut totals, mut last) =
            (Vec::<(u32, (u32, i32))>::with_capacity(postings.len()), vec![NONE; buckets.count()]);
        for &Posting { tree, member, count } in postings {
            let (bucket, _) = buckets.places[member as usize];
            let Some(last) = last.get_mut(bucket as usize) else { continue };
            match totals.get_mut(*last as usize) {
                Some((_, (latest, total))) if *latest == tree => *total += count as i32,
                _ => {
                    *last = totals.len() as u32;
                    totals.push((bucket, (tree, count as i32)));
                }
            }
        }
        let (sparse, mut dense) = (Groups::new(buckets.count(), &totals), Vec::new());
        let row = |bucket: u32| {
            let own = sparse.get(bucket);
            if own.len() <= (trees / DENSE).max(DENSE) || own.iter().any(|&(_, total)| total > u8::MAX.into())
            {
                return NONE;
            }
            let mut row = vec![0; trees];
            own.iter().for_each(|&(tree, total)| row[tree as usize] = total as u8);
            dense.push(row);
            dense.len() as u32 - 1
        };
        Self { rows: (0..buckets.count() as u32).map(row).collect(), sparse, dense }
    }

    /// Adds one `value` for every member to the trees that hold it.
    #[inline]
    pub(super) fn add_to_row<T: Real>(&self, bucket: u32, value: T, row: &mut [T]) {
        let times = move |total: i32| value * f64::from(total).into();
        match self.dense.get(self.rows[bucket as usize] as usize) {
            Some(totals) => widest(
                #[inline(always)]
                || row.iter_mut().zip(totals).for_each(move |(sum, &total)| *sum += times(total.into())),
            ),
            None => {
                self.sparse.get(bucket).iter().for_each(|&(tree, total)| row[tree as usize] += times(total))
            }
        }
    }

    /// The adjoint of that: the sum of the trees' `weights`, each times its count.
    pub(super) fn gather(&self, bucket: u32, weights: &[f64]) -> f64 {
        self.sparse.get(bucket).iter().map(|&(tree, total)| weights[tree as usize] * f64::from(total)).sum()
    }
}

/// For each bucket, its members' values summed over the query's nodes, so that its postings are gone through once.
pub(super) struct BucketSums<T> {
    /// In the order of the query, so that no bit of a tree's sum depends on the other trees.
    starts: IndexMap<u32, usize, FxBuildHasher>,
    values: Vec<T>,
}

impl<T: Real> BucketSums<T> {
    pub(super) fn with_capacity(buckets: usize, values: usize) -> Self {
        Self {
            starts: IndexMap::with_capacity_and_hasher(buckets, FxBuildHasher),
            values: Vec::with_capacity(values),
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, bucket: u32, values: impl Iterator<Item = T>) {
        match self.starts.entry(bucket) {
            Entry::Occupied(start) => {
                self.values[*start.get()..].iter_mut().zip(values).for_each(|(sum, value)| *sum += value)
            }
            Entry::Vacant(start) => {
                start.insert(self.values.len());
                self.values.extend(values);
            }
        }
    }

    /// Each bucket, and the values from its first on.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, &[T])> {
        self.starts.iter().map(|(&bucket, &start)| (bucket, &self.values[start..]))
    }
}

/// Replaces `values` with so many copies of one, in the widest registers.
#[inline]
pub(super) fn refill<T: Real>(values: &mut Vec<T>, count: usize, value: T) {
    values.clear();
    if count < 32 {
        return values.resize(count, value);
    }
    widest(
        #[inline(always)]
        || values.extend((0..count).map(move |_| value)),
    );
}
