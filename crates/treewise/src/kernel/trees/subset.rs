//! `sst` and `sst-leaves`: fragments that take all of a node's children or none.

use super::buckets::{Buckets, Edges, Totals};
use super::merged::{Merged, NONE, Sequences, pair};
use super::schedule::{Recurrence, run};
use crate::kernel::{TreeKernel, TreeKind};
use crate::tree::{Node, Tree};
use crate::wide::Real;

/// The positions of a parent and of its child in their buckets.
#[derive(Clone, Copy, Default)]
struct Edge {
    parent: u32,
    child: u32,
}

/// A bucket holds the subtrees of one production; a leaf's production is its label alone.
pub(in crate::kernel) struct SubsetIndex {
    lambda: f64,
    max_height: Option<usize>,
    with_leaves: bool,
    productions: Sequences,
    buckets: Buckets,
    /// By the buckets of parent and child, and the child's position.
    edges: Edges<(u64, u32), Edge>,
}

impl SubsetIndex {
    pub(super) fn new(kernel: &TreeKernel, trees: &[&Tree]) -> Self {
        let merged = Merged::new(trees);
        let with_leaves = kernel.kind == TreeKind::SubsetWithLeaves;
        let mut productions = Sequences::with_capacity(merged.subtrees.len());
        let (mut labels, mut bucket_of) = (Vec::with_capacity(merged.subtrees.len()), Vec::new());
        for subtree in &merged.subtrees {
            let children = merged.children(subtree);
            labels.push(productions.add(subtree.label, []));
            let production =
                productions.add(subtree.label, children.iter().map(|&child| labels[child as usize]));
            bucket_of.push(if children.is_empty() && !with_leaves { NONE } else { production });
        }
        let buckets = Buckets::new(&merged, &bucket_of, productions.count());
        let mut edges = Vec::with_capacity(merged.subtrees.len());
        for (subtree, &(bucket, parent)) in merged.subtrees.iter().zip(&buckets.places) {
            for (&child, position) in merged.children(subtree).iter().zip(0..) {
                if !merged.children(&merged.subtrees[child as usize]).is_empty() {
                    let (child_bucket, child) = buckets.places[child as usize];
                    edges.push(((pair(bucket, child_bucket), position), Edge { parent, child }));
                }
            }
        }
        Self {
            lambda: kernel.lambda,
            max_height: kernel.height,
            with_leaves,
            productions,
            buckets,
            edges: Edges::new(edges),
        }
    }

    pub(super) fn add_row<T: Real>(&self, query: &Tree, row: &mut [T]) {
        let labels =
            query.nodes().map(|node| self.productions.find(node.label(), []).unwrap_or(NONE)).collect();
        let max_height = self.max_height.filter(|&limit| limit < query.height());
        let mut deltas = Deltas { index: self, labels, max_height, totals: Totals::new(query.node_count()) };
        run(query, &mut deltas);
        deltas.totals.add_to_row(&self.buckets, row);
    }
}

struct Deltas<'a, T> {
    index: &'a SubsetIndex,
    labels: Vec<u32>,
    max_height: Option<usize>,
    totals: Totals<T>,
}

struct State<T> {
    bucket: u32,
    is_leaf: bool,
    /// Δ with each member; under a height limit, one such layer for each height from 1.
    values: Vec<T>,
}

impl<T> Default for State<T> {
    fn default() -> Self {
        Self { bucket: NONE, is_leaf: false, values: Vec::new() }
    }
}

impl<T: Real> Recurrence for Deltas<'_, T> {
    type State = State<T>;

    fn begin(&mut self, node: Node<'_>, state: &mut State<T>) {
        let SubsetIndex { productions, buckets, .. } = self.index;
        state.is_leaf = node.is_leaf();
        state.bucket = NONE;
        if state.is_leaf && !self.index.with_leaves {
            return;
        }
        let production =
            productions.find(node.label(), node.children().map(|child| self.labels[child.index()]));
        if let Some(bucket) = production.filter(|&bucket| buckets.size(bucket) > 0) {
            // A subtree is no higher than it has inner nodes.
            let layers = self.max_height.unwrap_or(1).min(node.end() - node.index() - 1).max(1);
            state.bucket = bucket;
            state.values.clear();
            state.values.resize(layers * buckets.size(bucket), self.index.lambda.into());
        }
    }

    fn absorb(&mut self, state: &mut State<T>, position: usize, child: &State<T>) {
        if state.bucket == NONE || child.bucket == NONE || child.is_leaf {
            return;
        }
        let edges = self.index.edges.get(&(pair(state.bucket, child.bucket), position as u32));
        let multiply = |values: &mut [T], below: &[T]| {
            edges.iter().for_each(|edge| values[edge.parent as usize] *= T::ONE + below[edge.child as usize]);
        };
        if self.max_height.is_none() {
            return multiply(&mut state.values, &child.values);
        }
        let size_of = |bucket| self.index.buckets.size(bucket);
        let mut lower_layers = child.values.chunks(size_of(child.bucket));
        let mut below = &child.values[..];
        for layer in state.values.chunks_mut(size_of(state.bucket)).skip(1) {
            below = lower_layers.next().unwrap_or(below);
            multiply(layer, below);
        }
    }

    fn finish(&mut self, state: &mut State<T>) {
        if state.bucket != NONE {
            let top_layer = state.values.len() - self.index.buckets.size(state.bucket);
            self.totals.add(state.bucket, &state.values[top_layer..]);
        }
    }
}
