//! The DAG's subtrees in buckets, and the way from a bucket's Δ to the trees' kernel values.

use rustc_hash::FxHashMap;
use treewise_core::numeric::{Groups, Real};

use super::dag::{NONE, Posting, SubtreeDag};

pub(super) struct Buckets {
    /// Each subtree's bucket, or `NONE`, and its position among the bucket's members.
    pub(super) places: Vec<(u32, u32)>,
    sizes: Vec<u32>,
    /// Here a posting's `subtree` is that position.
    postings: Groups<Posting>,
}

impl Buckets {
    /// `bucket_of` has a number below `count`, or `NONE`, for each subtree.
    pub(super) fn new(dag: &SubtreeDag, bucket_of: &[u32], count: usize) -> Self {
        let mut sizes = vec![0; count];
        let mut place = |&bucket: &u32| match sizes.get_mut(bucket as usize) {
            Some(size) => (bucket, std::mem::replace(size, *size + 1)),
            None => (NONE, 0),
        };
        let places: Vec<(u32, u32)> = bucket_of.iter().map(&mut place).collect();
        let mut postings = Vec::with_capacity(dag.postings.len());
        for posting in &dag.postings {
            let (bucket, subtree) = places[posting.subtree as usize];
            postings.extend((bucket != NONE).then_some((bucket, Posting { subtree, ..*posting })));
        }
        Self { places, sizes, postings: Groups::new(count, &postings) }
    }

    pub(super) fn size(&self, bucket: u32) -> usize {
        self.sizes[bucket as usize] as usize
    }

    /// Adds each member's value among the `sums` to the trees that hold it.
    #[inline]
    pub(super) fn add_to_row<T: Real>(&self, bucket: u32, sums: &[T], row: &mut [T]) {
        let mut add = |posting: &Posting| {
            row[posting.tree as usize] += sums[posting.subtree as usize] * f64::from(posting.count).into()
        };
        // Neighbours often add to the same tree, and would wait for each other. The halves do not, and as they part between
        // trees, each tree's sum keeps its order.
        let postings = self.postings.get(bucket);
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

    /// For each member, the sum of the `weights` of the trees that hold it. It is the adjoint of adding a bucket to a row.
    pub(super) fn gather(&self, bucket: u32, weights: &[f64]) -> Vec<f64> {
        let mut sums = vec![0.0; self.size(bucket)];
        for posting in self.postings.get(bucket) {
            sums[posting.subtree as usize] += weights[posting.tree as usize] * f64::from(posting.count);
        }
        sums
    }
}

/// For each bucket, Δ summed over the query's nodes, so that its postings are gone through once.
pub(super) struct BucketSums<T> {
    starts: FxHashMap<u32, usize>,
    visited: Vec<u32>,
    values: Vec<T>,
}

impl<T: Real> BucketSums<T> {
    /// With capacity for so many `deltas`.
    pub(super) fn new(query_nodes: usize, deltas: usize) -> Self {
        let starts = FxHashMap::with_capacity_and_hasher(query_nodes, Default::default());
        Self { starts, visited: Vec::with_capacity(query_nodes), values: Vec::with_capacity(deltas) }
    }

    pub(super) fn add(&mut self, bucket: u32, deltas: &[T]) {
        let start = *self.starts.entry(bucket).or_insert(self.values.len());
        if start == self.values.len() {
            self.visited.push(bucket);
            self.values.extend_from_slice(deltas);
        } else {
            self.values[start..].iter_mut().zip(deltas).for_each(|(sum, &delta)| *sum += delta);
        }
    }

    pub(super) fn add_to_row(&self, buckets: &Buckets, row: &mut [T]) {
        let mut rest = &self.values[..];
        for &bucket in &self.visited {
            buckets.add_to_row(bucket, rest, row);
            rest = &rest[buckets.size(bucket)..];
        }
    }
}

/// Lists of edges, each under a key that joins a parent's bucket to a child's.
pub(super) struct Edges<K, E> {
    /// The start and the end of each list, which saves a cache miss against its number.
    lists: FxHashMap<K, [u32; 2]>,
    edges: Groups<E>,
}

impl<K: std::hash::Hash + Eq, E: Copy + Default> Edges<K, E> {
    pub(super) fn new(edges: Vec<(K, E)>) -> Self {
        let mut lists = FxHashMap::with_capacity_and_hasher(edges.len() / 4, Default::default());
        let number = |(key, edge)| {
            let next = lists.len() as u32;
            (lists.entry(key).or_insert([next; 2])[0], edge)
        };
        let numbered: Vec<(u32, E)> = edges.into_iter().map(number).collect();
        let edges = Groups::new(lists.len(), &numbered);
        lists.values_mut().for_each(|list| *list = edges.bounds(list[0]));
        Self { lists, edges }
    }

    #[inline]
    pub(super) fn get(&self, key: &K) -> &[E] {
        self.lists.get(key).map_or(&[], |&bounds| self.edges.within(bounds))
    }
}
