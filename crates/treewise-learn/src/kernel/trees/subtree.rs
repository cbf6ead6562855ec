//! `st`: the subtree kernel of Vishwanathan and Smola (2002), which counts complete subtrees.

use treewise_core::Result;
use treewise_core::numeric::Real;
use treewise_core::tree::Tree;

use super::buckets::{BucketSums, Buckets};
use super::dag::{NONE, SubtreeDag};
use crate::kernel::arguments::Arguments;
use crate::kernel::tree_kernel::{FragmentSpace, IndexedRows, Kernel, TreeIndex, evaluate_by};

pub(in crate::kernel) struct SubtreeKernel {
    lambda: f64,
}

pub(in crate::kernel) fn kernel(arguments: &mut Arguments<'_>) -> Result<SubtreeKernel> {
    Ok(SubtreeKernel { lambda: arguments.decay("lambda")? })
}

impl Kernel for SubtreeKernel {
    type Prepared = Tree;

    fn prepare(&self, tree: &Tree) -> Tree {
        tree.clone()
    }

    fn evaluate(&self, first: &Tree, second: &Tree) -> Result<f64> {
        evaluate_by(&SubtreeIndex::new(self.lambda, &[second]), first)
    }

    fn fragments(&self) -> Option<FragmentSpace> {
        Some(FragmentSpace {
            lambda: self.lambda,
            max_height: None,
            complete_only: true,
            counts_leaves: false,
        })
    }

    fn index(&self, trees: &[&Tree]) -> Option<Box<dyn TreeIndex>> {
        Some(Box::new(SubtreeIndex::new(self.lambda, trees)))
    }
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

impl IndexedRows for SubtreeIndex {
    fn add_row<T: Real>(&self, query: &Tree, row: &mut [T]) -> Result<()> {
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
