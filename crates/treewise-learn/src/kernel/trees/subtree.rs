//! `st`: the subtree kernel of Vishwanathan and Smola (2002), which counts complete subtrees.

use treewise_core::Result;
use treewise_core::numeric::Real;
use treewise_core::tree::Tree;

use super::buckets::{BucketSums, Buckets};
use super::dag::{NONE, SubtreeDag};
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{FragmentSpace, Indexed, IndexedRows, Kernel};

pub(in crate::kernel) fn kernel(arguments: &mut Arguments<'_>) -> Result<impl Kernel + use<>> {
    let lambda = arguments.decay("lambda")?;
    let fragments = FragmentSpace { lambda, max_height: None, complete_only: true, counts_leaves: false };
    Ok(Indexed(Some(fragments), move |trees| SubtreeIndex::new(lambda, trees)))
}

struct SubtreeIndex {
    lambda: f64,
    dag: SubtreeDag,
    /// One for each subtree.
    buckets: Buckets,
}

impl SubtreeIndex {
    fn new(lambda: f64, trees: &[&Tree]) -> Self {
        let mut dag = SubtreeDag::new(trees);
        let bucket_of: Vec<u32> = (0..dag.subtrees.len() as u32).collect();
        let buckets = Buckets::new(&dag, &bucket_of, bucket_of.len());
        dag.postings = Vec::new();
        Self { lambda, dag, buckets }
    }
}

impl<T: Real> IndexedRows<T> for SubtreeIndex {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let equals = self.dag.find(query);
        let mut weights = vec![1.0; query.node_count()];
        let mut sums = BucketSums::new(query.node_count(), query.node_count());
        for node in query.nodes().rev().filter(|node| !node.is_leaf() && equals[node.index()] != NONE) {
            let weight = self.lambda * node.children().map(|child| weights[child.index()]).product::<f64>();
            weights[node.index()] = weight;
            sums.add(equals[node.index()], &[weight.into()]);
        }
        sums.add_to_row(&self.buckets, row);
        Ok(())
    }
}
