//! `st`: the subtree kernel of Vishwanathan and Smola (2002), which counts complete subtrees.

use std::iter::once;

use treewise_core::Result;
use treewise_core::numeric::Real;
use treewise_core::tree::{Node, Tree};

use super::buckets::Buckets;
use super::dag::{NONE, SubtreeDag};
use super::postings::{BucketSums, Totals};
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{FragmentSpace, Indexed, IndexedRows, Kernel};
use crate::kernel::{DecayGradient, Decays};

pub(in crate::kernel) fn kernel(arguments: &mut Arguments<'_>) -> Result<impl Kernel + use<>> {
    let decays = arguments.decays()?;
    let fragments =
        FragmentSpace { lambda: decays.common, max_height: None, complete_only: true, counts_leaves: false };
    Ok(Indexed(Some(fragments), move |trees| SubtreeIndex::new(decays.clone(), trees)))
}

struct SubtreeIndex {
    decays: Decays,
    dag: SubtreeDag,
    /// With a bucket for each subtree.
    totals: Totals,
}

impl SubtreeIndex {
    fn new(decays: Decays, trees: &[&Tree]) -> Self {
        let mut dag = SubtreeDag::new(trees);
        let bucket_of: Vec<u32> = (0..dag.labels.len() as u32).collect();
        let buckets = Buckets::new(&bucket_of, bucket_of.len());
        let totals = Totals::new(&buckets, &std::mem::take(&mut dag.postings), trees.len());
        Self { decays, dag, totals }
    }

    /// Each node of `query` whose subtree is in the index, from the last, with that subtree and its weight.
    fn matches<'a>(&'a self, query: &'a Tree) -> impl Iterator<Item = (Node<'a>, u32, f64)> {
        let (equals, mut weights) = (self.dag.find(query), vec![1.0; query.node_count()]);
        query.nodes().rev().filter_map(move |node| {
            let equal = Some(equals[node.index()]).filter(|&equal| equal != NONE && !node.is_leaf())?;
            weights[node.index()] = self.decays.of(node.label())
                * node.children().map(|child| weights[child.index()]).product::<f64>();
            Some((node, equal, weights[node.index()]))
        })
    }
}

impl<T: Real> IndexedRows<T> for SubtreeIndex {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let mut sums = BucketSums::with_capacity(query.node_count(), query.node_count());
        self.matches(query).for_each(|(_, subtree, weight)| sums.add(subtree, once(weight.into())));
        sums.iter().for_each(|(subtree, sums)| self.totals.add_to_row(subtree, sums[0], row));
        Ok(())
    }

    /// A production is a factor of its own subtree's weight, and of those above it.
    fn add_gradient(&self, query: &Tree, weights: &[f64], gradient: &mut DecayGradient) {
        let mut above = vec![0.0; query.node_count()];
        for (node, subtree, weight) in Vec::from_iter(self.matches(query)).into_iter().rev() {
            let sum = above[node.index()] + weight * self.totals.gather(subtree, weights);
            *gradient.entry(node.label()).or_default() += sum;
            node.children().for_each(|child| above[child.index()] = sum);
        }
    }
}
