//! What the preterminals of a query add to a row of `pt`, without a pass over their buckets.
//!
//! A word's Δ is μλ² with every node of its label. So its tag's Δ with a member is μλ², and μ times that again for
//! each child that has the word's label. Both terms are counts, of labels and of pairs of them.

use std::iter::once;

use treewise_core::numeric::Real;

use super::buckets::{Buckets, Edges};
use super::dag::{SubtreeDag, pair};
use super::postings::{BucketSums, Posting, Totals};

pub(super) struct Tags {
    labels: Totals,
    /// Numbers the pairs of a parent's bucket and a child's.
    lists: Edges<u64, ()>,
    pairs: Totals,
}

impl Tags {
    pub(super) fn new(dag: &SubtreeDag, buckets: &Buckets, trees: usize) -> Self {
        let bucket = |subtree: u32| buckets.places[subtree as usize].0;
        let (mut keys, mut postings) =
            (Vec::with_capacity(dag.postings.len()), Vec::with_capacity(dag.postings.len()));
        for &posting in &dag.postings {
            for &child in dag.children(posting.member) {
                postings.push(Posting { member: keys.len() as u32, ..posting });
                keys.push((pair(bucket(posting.member), bucket(child)), ()));
            }
        }
        let (lists, pairs) = Edges::new(keys);
        Self {
            labels: Totals::new(buckets, &dag.postings, trees),
            lists,
            pairs: Totals::new(&pairs, &postings, trees),
        }
    }

    /// Takes the buckets of each tag and, if it has one, of its word.
    pub(super) fn add_to_row<T: Real>(
        &self,
        tags: impl Iterator<Item = (u32, Option<u32>)>,
        alone: T,
        mu: T,
        row: &mut [T],
    ) {
        let [mut labels, mut pairs] = [(); 2].map(|()| BucketSums::with_capacity(32, 32));
        for (tag, word) in tags {
            labels.add(tag, once(alone));
            if let Some((list, [_, ..])) = word.map(|word| self.lists.get(&pair(tag, word))) {
                pairs.add(list, once(alone * mu));
            }
        }
        labels.iter().for_each(|(tag, sums)| self.labels.add_to_row(tag, sums[0], row));
        pairs.iter().for_each(|(list, sums)| self.pairs.add_to_row(list, sums[0], row));
    }
}
