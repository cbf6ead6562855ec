//! The index of `sst` and `sst-leaves`: the recursion of Collins and Duffy against many trees at once.

use treewise_core::Result;
use treewise_core::numeric::Real;
use treewise_core::tree::{Node, Tree};

use super::buckets::{BucketSums, Buckets, Edges};
use super::dag::{NONE, SequenceTrie, Subtree, SubtreeDag, pair};
use super::schedule::{Recurrence, run};
use crate::kernel::tree_kernel::IndexedRows;
use crate::kernel::{DecayGradient, Decays};

/// The positions of a parent and of its child in their buckets.
#[derive(Clone, Copy, Default)]
struct Edge {
    parent: u32,
    child: u32,
}

/// A bucket holds the subtrees of one production; a leaf's production is its label alone.
pub(super) struct SubsetIndex {
    decays: Decays,
    max_height: Option<usize>,
    with_leaves: bool,
    productions: SequenceTrie,
    buckets: Buckets,
    /// By the buckets of parent and child, and the child's position.
    edges: Edges<(u64, u32), Edge>,
}

impl SubsetIndex {
    pub(super) fn new(decays: Decays, max_height: Option<usize>, with_leaves: bool, trees: &[&Tree]) -> Self {
        let dag = SubtreeDag::new(trees);
        let mut productions = SequenceTrie::with_capacity(dag.subtrees.len());
        let production = |subtree: &Subtree| match dag.children(subtree) {
            [] if !with_leaves => NONE,
            children => {
                let labels = children.iter().map(|&child| dag.subtrees[child as usize].label.number());
                productions.add(subtree.label, labels)
            }
        };
        let bucket_of: Vec<u32> = dag.subtrees.iter().map(production).collect();
        let buckets = Buckets::new(&dag, &bucket_of, productions.count());
        let mut edges = Vec::with_capacity(dag.subtrees.len());
        for (subtree, &(bucket, parent)) in dag.subtrees.iter().zip(&buckets.places) {
            for (&child, position) in dag.children(subtree).iter().zip(0..) {
                if !dag.children(&dag.subtrees[child as usize]).is_empty() {
                    let (child_bucket, child) = buckets.places[child as usize];
                    edges.push(((pair(bucket, child_bucket), position), Edge { parent, child }));
                }
            }
        }
        Self { decays, max_height, with_leaves, productions, buckets, edges: Edges::new(edges) }
    }

    /// For each node. Each kind of lookup has a loop of its own, in which the cache misses overlap.
    fn matches(&self, query: &Tree) -> Vec<Match<'_>> {
        let production = |node: Node<'_>| {
            let labels = node.children().map(|child| child.label().number());
            let can_match = self.with_leaves || !node.is_leaf();
            let bucket = can_match.then(|| self.productions.find(node.label(), labels)).flatten();
            Match { bucket: bucket.unwrap_or(NONE), size: 0, edges: &[] }
        };
        let mut matches: Vec<Match<'_>> = query.nodes().map(production).collect();
        for matched in matches.iter_mut().filter(|matched| matched.bucket != NONE) {
            matched.size = self.buckets.size(matched.bucket);
        }
        for node in query.nodes() {
            let Match { bucket, size: 1.., .. } = matches[node.index()] else { continue };
            for (child, position) in node.children().zip(0..).filter(|(child, _)| !child.is_leaf()) {
                let matched = &mut matches[child.index()];
                if matched.size > 0 {
                    matched.edges = self.edges.get(&(pair(bucket, matched.bucket), position));
                }
            }
        }
        matches
    }
}

impl<T: Real> IndexedRows<T> for SubsetIndex {
    fn add_row(&self, query: &Tree, row: &mut [T]) -> Result<()> {
        let max_height = self.max_height.filter(|&limit| limit < query.height());
        let matches = self.matches(query);
        let max_deltas = self.buckets.places.len().min(matches.iter().map(|matched| matched.size).sum());
        let sums = BucketSums::new(query.node_count(), max_deltas);
        let mut deltas = Deltas { decays: &self.decays, matches: &matches, max_height, sums };
        run(query, &mut deltas);
        deltas.sums.add_to_row(&self.buckets, row);
        Ok(())
    }

    /// The recursion again with every Δ kept, and then in reverse. Under a height limit, each layer reads the one before.
    fn add_gradient(&self, query: &Tree, weights: &[f64], gradient: &mut DecayGradient) {
        let (matches, limit) = (self.matches(query), self.max_height.filter(|&limit| limit < query.height()));
        let (nodes, layers) = (query.node_count(), limit.unwrap_or(1));
        let below = |layer: usize, child: Node<'_>| {
            Some(layer.checked_sub(limit.is_some().into())? * nodes + child.index())
        };
        let order = || (0..layers).flat_map(|layer| query.nodes().rev().map(move |node| (layer, node)));
        let mut deltas = vec![Vec::new(); layers * nodes];
        for (layer, node) in order() {
            let mut values = vec![self.decays.of(node.label()); matches[node.index()].size];
            for child in node.children() {
                below(layer, child)
                    .inspect(|&at| multiply(matches[child.index()].edges, &mut values, &deltas[at]));
            }
            deltas[layer * nodes + node.index()] = values;
        }
        let adjoint = |at: usize| match matches[at % nodes] {
            Match { bucket, size: 1.., .. } if at / nodes == layers - 1 => {
                self.buckets.gather(bucket, weights)
            }
            Match { size, .. } => vec![0.0; size],
        };
        let mut adjoints = Vec::from_iter((0..deltas.len()).map(adjoint));
        for (layer, node) in order().rev().filter(|(_, node)| matches[node.index()].size > 0) {
            let own = layer * nodes + node.index();
            // Δ is a product, so its adjoint times itself is that of each factor's log.
            let mut of_logs = std::mem::take(&mut adjoints[own]);
            of_logs.iter_mut().zip(&deltas[own]).for_each(|(adjoint, delta)| *adjoint *= delta);
            *gradient.entry(node.label()).or_default() += of_logs.iter().sum::<f64>();
            for (child, at) in node.children().filter_map(|child| Some((child, below(layer, child)?))) {
                for &Edge { parent, child } in matches[child.index()].edges {
                    adjoints[at][child as usize] +=
                        of_logs[parent as usize] / (1.0 + deltas[at][child as usize]);
                }
            }
        }
    }
}

/// The bucket that a node of the query meets, which may be empty, and the edges to it from its parent's.
#[derive(Clone, Copy)]
struct Match<'a> {
    bucket: u32,
    size: usize,
    edges: &'a [Edge],
}

struct Deltas<'a, T> {
    decays: &'a Decays,
    matches: &'a [Match<'a>],
    max_height: Option<usize>,
    sums: BucketSums<T>,
}

fn multiply<T: Real>(edges: &[Edge], values: &mut [T], below: &[T]) {
    edges.iter().for_each(|edge| values[edge.parent as usize] *= T::ONE + below[edge.child as usize]);
}

#[derive(Default)]
struct State<T> {
    node: usize,
    /// Δ with each member; under a height limit, one such layer for each height from 1.
    values: Vec<T>,
}

impl<T: Real> Recurrence for Deltas<'_, T> {
    type State = State<T>;

    fn begin(&mut self, node: Node<'_>, state: &mut State<T>) {
        // A subtree is no higher than it has inner nodes.
        let layers = self.max_height.unwrap_or(1).min(node.end() - node.index() - 1).max(1);
        state.node = node.index();
        state.values.clear();
        state.values.resize(layers * self.matches[state.node].size, self.decays.of(node.label()).into());
    }

    fn absorb(&mut self, state: &mut State<T>, _: usize, child: &State<T>) {
        let Match { size, edges, .. } = self.matches[child.node];
        if self.max_height.is_none() || edges.is_empty() {
            return multiply(edges, &mut state.values, &child.values);
        }
        let (mut lower_layers, mut below) = (child.values.chunks(size), &child.values[..]);
        for layer in state.values.chunks_mut(self.matches[state.node].size).skip(1) {
            below = lower_layers.next().unwrap_or(below);
            multiply(edges, layer, below);
        }
    }

    fn finish(&mut self, state: &mut State<T>) {
        if let Match { bucket, size: size @ 1.., .. } = self.matches[state.node] {
            self.sums.add(bucket, &state.values[state.values.len() - size..]);
        }
    }
}
