//! Merged subtrees in buckets, and the way from a bucket's Δ to the trees' kernel values.

use rustc_hash::FxHashMap;

use super::merged::{Holding, Merged, NONE};
use crate::groups::Groups;
use crate::wide::Real;

pub(super) struct Buckets {
    /// Each subtree's bucket, or `NONE`, and its position among the bucket's members.
    pub(super) places: Vec<(u32, u32)>,
    sizes: Vec<u32>,
    /// Here a holding's `subtree` is that position.
    holdings: Groups<Holding>,
}

impl Buckets {
    /// `bucket_of` has a number below `count`, or `NONE`, for each subtree.
    pub(super) fn new(merged: &Merged, bucket_of: &[u32], count: usize) -> Self {
        let mut sizes = vec![0; count];
        let mut place = |&bucket: &u32| match sizes.get_mut(bucket as usize) {
            Some(size) => (bucket, std::mem::replace(size, *size + 1)),
            None => (NONE, 0),
        };
        let places: Vec<(u32, u32)> = bucket_of.iter().map(&mut place).collect();
        let mut holdings = Vec::with_capacity(merged.holdings.len());
        for holding in &merged.holdings {
            let (bucket, subtree) = places[holding.subtree as usize];
            holdings.extend((bucket != NONE).then_some((bucket, Holding { subtree, ..*holding })));
        }
        Self { places, sizes, holdings: Groups::new(count, &holdings) }
    }

    pub(super) fn size(&self, bucket: u32) -> usize {
        self.sizes[bucket as usize] as usize
    }
}

/// For each bucket, Δ summed over the query's nodes, so that its holdings are gone through once.
pub(super) struct Totals<T> {
    starts: FxHashMap<u32, usize>,
    met: Vec<u32>,
    values: Vec<T>,
}

impl<T: Real> Totals<T> {
    pub(super) fn new(query_nodes: usize) -> Self {
        let starts = FxHashMap::with_capacity_and_hasher(query_nodes, Default::default());
        Self { starts, met: Vec::with_capacity(query_nodes), values: Vec::with_capacity(8 * query_nodes) }
    }

    pub(super) fn add(&mut self, bucket: u32, deltas: &[T]) {
        let start = *self.starts.entry(bucket).or_insert(self.values.len());
        if start == self.values.len() {
            self.met.push(bucket);
            self.values.extend_from_slice(deltas);
        } else {
            self.values[start..].iter_mut().zip(deltas).for_each(|(total, &delta)| *total += delta);
        }
    }

    pub(super) fn add_to_row(&self, buckets: &Buckets, row: &mut [T]) {
        let mut rest = &self.values[..];
        for &bucket in &self.met {
            let totals;
            (totals, rest) = rest.split_at(buckets.size(bucket));
            for holding in buckets.holdings.get(bucket) {
                row[holding.tree as usize] +=
                    totals[holding.subtree as usize] * f64::from(holding.count).into();
            }
        }
    }
}

/// Lists of edges, each under a key that joins a parent's bucket to a child's.
pub(super) struct Edges<K, E> {
    numbers: FxHashMap<K, u32>,
    lists: Groups<E>,
}

impl<K: std::hash::Hash + Eq, E: Copy + Default> Edges<K, E> {
    pub(super) fn new(edges: Vec<(K, E)>) -> Self {
        let mut numbers = FxHashMap::with_capacity_and_hasher(edges.len() / 2, Default::default());
        let number = |(key, edge)| {
            let next = numbers.len() as u32;
            (*numbers.entry(key).or_insert(next), edge)
        };
        let numbered: Vec<(u32, E)> = edges.into_iter().map(number).collect();
        Self { lists: Groups::new(numbers.len(), &numbered), numbers }
    }

    pub(super) fn get(&self, key: &K) -> &[E] {
        self.numbers.get(key).map_or(&[], |&number| self.lists.get(number))
    }
}
