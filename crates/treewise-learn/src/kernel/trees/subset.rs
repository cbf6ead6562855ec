//! The index of `sst` and `sst-leaves`: the recursion of Collins and Duffy against many trees at once.
//!
//! Most members of a bucket share only their production with a node, and their Δ is λ. So a row gets λ for
//! every member from the trees' counts of the production, and the rest along the edges to children that match too.

use std::iter::once;

use treewise_core::Result;
use treewise_core::numeric::Real;
use treewise_core::tree::{Node, Tree};

use super::buckets::{Buckets, Edges};
use super::dag::{NONE, SubtreeDag, pair};
use super::postings::{BucketSums, Posting, Postings, Totals, refill};
use super::schedule::{Recurrence, run};
use super::sequences::Sequences;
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
    productions: Sequences,
    buckets: Buckets,
    totals: Totals,
    /// By the buckets of parent and child, and the child's position.
    edges: Edges<(u64, u32), Edge>,
    /// Of each list of edges.
    postings: Postings,
}

impl SubsetIndex {
    pub(super) fn new(decays: Decays, max_height: Option<usize>, with_leaves: bool, trees: &[&Tree]) -> Self {
        let dag = SubtreeDag::new(trees);
        let mut productions = Sequences::with_capacity(dag.labels.len() / 3);
        let production = |(label, children): (_, &[u32])| match children {
            [] if !with_leaves => NONE,
            _ => productions.add(label, children.iter().map(|&child| dag.labels[child as usize].number())),
        };
        let bucket_of: Vec<u32> = dag.subtrees().map(production).collect();
        let buckets = Buckets::new(&bucket_of, productions.count());
        let (mut edges, mut first_edges) = (Vec::with_capacity(2 * bucket_of.len()), vec![0]);
        for ((_, children), &(bucket, parent)) in dag.subtrees().zip(&buckets.places) {
            for (&child, position) in
                children.iter().zip(0..).filter(|(child, _)| !dag.children(**child).is_empty())
            {
                let (child_bucket, child) = buckets.places[child as usize];
                edges.push(((pair(bucket, child_bucket), position), Edge { parent, child }));
            }
            first_edges.push(edges.len() as u32);
        }
        let (edges, lists) = Edges::new(edges);
        let of_edges = |&posting: &Posting| {
            let own = first_edges[posting.member as usize]..first_edges[posting.member as usize + 1];
            own.map(move |member| Posting { member, ..posting })
        };
        let postings = Postings::new(&lists, dag.postings.iter().flat_map(of_edges));
        let totals = Totals::new(&buckets, &dag.postings, trees.len());
        Self { decays, max_height, with_leaves, productions, buckets, totals, edges, postings }
    }

    /// For each node. Each kind of lookup has a loop of its own, in which the cache misses overlap.
    fn matches(&self, query: &Tree) -> Vec<Match<'_>> {
        let production = |node: Node<'_>| {
            let labels = node.children().map(|child| child.label().number());
            let can_match = self.with_leaves || !node.is_leaf();
            let bucket = can_match.then(|| self.productions.find(node.label(), labels)).flatten();
            Match { bucket: bucket.unwrap_or(NONE), size: 0, list: NONE, edges: &[] }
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
                    (matched.list, matched.edges) = self.edges.get(&(pair(bucket, matched.bucket), position));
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
        let (nodes, edges) =
            (matches.len(), matches.iter().map(|matched| matched.edges.len()).sum::<usize>());
        let mut alone = BucketSums::with_capacity(nodes, nodes);
        for (node, matched) in query.nodes().zip(&matches).filter(|(_, matched)| matched.size > 0) {
            alone.add(matched.bucket, once(self.decays.of(node.label()).into()));
        }
        alone.iter().for_each(|(bucket, sums)| self.totals.add_to_row(bucket, sums[0], row));
        let gains = BucketSums::with_capacity(nodes, edges.min(self.buckets.places.len()));
        let mut deltas = Deltas { decays: &self.decays, matches: &matches, max_height, gains };
        run(query, &mut deltas);
        deltas.gains.iter().for_each(|(list, gains)| self.postings.add_to_row(list, gains, row));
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
        let mut adjoints = Vec::from_iter(deltas.iter().map(|values| vec![0.0; values.len()]));
        for (node, adjoints) in
            query.nodes().zip(&mut adjoints[(layers - 1) * nodes..]).filter(|(_, own)| !own.is_empty())
        {
            for Match { list, edges, .. } in
                node.children().map(|child| matches[child.index()]).filter(|child| child.list != NONE)
            {
                let held = self.postings.gather(list, edges.len(), weights);
                edges.iter().zip(held).for_each(|(edge, held)| adjoints[edge.parent as usize] = held);
            }
            // The members that no edge has reached have a Δ of λ.
            let others =
                self.totals.gather(matches[node.index()].bucket, weights) - adjoints.iter().sum::<f64>();
            *gradient.entry(node.label()).or_default() += self.decays.of(node.label()) * others;
        }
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
    list: u32,
    edges: &'a [Edge],
}

struct Deltas<'a, T> {
    decays: &'a Decays,
    matches: &'a [Match<'a>],
    max_height: Option<usize>,
    /// For each list, what Δ has gained along its edges.
    gains: BucketSums<T>,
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
    const NEEDS_LEAVES: bool = false;

    fn begin(&mut self, node: Node<'_>, state: &mut State<T>) {
        // A subtree is no higher than it has inner nodes.
        let layers = self.max_height.unwrap_or(1).min(node.end() - node.index() - 1).max(1);
        state.node = node.index();
        refill(
            &mut state.values,
            layers * self.matches[state.node].size,
            self.decays.of(node.label()).into(),
        );
    }

    fn absorb(&mut self, state: &mut State<T>, _: usize, child: &State<T>) {
        let Match { size, list, edges: edges @ [_, ..], .. } = self.matches[child.node] else { return };
        let (mut top, mut below) = (&mut state.values[..], &child.values[..]);
        if self.max_height.is_some() {
            let (mut layers, mut lower_layers) =
                (top.chunks_mut(self.matches[state.node].size).skip(1), below.chunks(size));
            let Some(last) = layers.next_back() else { return };
            for layer in layers {
                below = lower_layers.next().unwrap_or(below);
                multiply(edges, layer, below);
            }
            (top, below) = (last, lower_layers.next().unwrap_or(below));
        }
        let gain = move |edge: &Edge| {
            let value = &mut top[edge.parent as usize];
            let gain = *value * below[edge.child as usize];
            *value += gain;
            gain
        };
        self.gains.add(list, edges.iter().map(gain));
    }
}
