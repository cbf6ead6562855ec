//! The fragments that weigh most in a sum of trees, by branch and bound.
//!
//! A fragment grows by giving one of its open nodes its children, always further right than the last,
//! so each is met once (rightmost extension). A larger fragment occurs only where the smaller does, which
//! bounds its weight.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use treewise_core::tree::{Label, Tree, TreeBuilder};

use crate::kernel::{Decays, FragmentSpace};

/// The open nodes that a search may copy. Only λ near 1 or very wide trees reach it.
const MAX_WORK: usize = 100_000_000;

/// A part of a tree, and what it does to a score.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fragment {
    pub fragment: Tree,
    /// The view in which it counts.
    pub view: String,
    /// Its tree's position in the view's list, from 1.
    pub slot: usize,
    /// In a model: what one occurrence adds to a score, before the example is normalised. In a
    /// prediction: what all its occurrences add.
    pub contribution: f64,
    /// The example's trees in which it was looked for.
    #[serde(skip)]
    pub(super) hosts: Vec<Tree>,
    /// Whether it counts only where its leaves are the tree's.
    #[serde(skip)]
    pub(super) reaches_leaves: bool,
}

struct Node {
    label: Label,
    children: Vec<u32>,
    /// Equal for nodes that grow alike: by production, or under `st` by whole subtree.
    kind: u32,
    /// What a fragment's weight gains when it grows here.
    decay: f64,
    depth: usize,
    /// Its tree's weight among the support, and in the example; one of them is 0.
    weights: [f64; 2],
}

/// The places at which one fragment occurs.
struct Occurrences {
    /// For each: its root, then the nodes that may still grow, from left to right.
    nodes: Vec<u32>,
    stride: usize,
    /// Which node grew at each step, by its position among those that were then open, from 1.
    growth: Vec<usize>,
    decay: f64,
    bound: f64,
}

pub(super) struct FragmentSearch {
    space: FragmentSpace,
    largest_decay: f64,
    nodes: Vec<Node>,
    has_example: bool,
    top: usize,
    /// From the heaviest down.
    found: BTreeMap<(Reverse<u64>, usize), (Tree, f64)>,
    /// How many have been among those; of equal weights, the first stays.
    admitted: usize,
}

impl FragmentSearch {
    /// Without an `example`, fragments are weighed by `support` alone.
    pub(super) fn new(
        (space, decays): (FragmentSpace, &Decays),
        support: &[(&Tree, f64)],
        example: &[(&Tree, f64)],
        top: usize,
    ) -> Self {
        let (mut nodes, mut kinds) = (Vec::<Node>::new(), FxHashMap::default());
        let mut number = |key| {
            let next = kinds.len() as u32;
            *kinds.entry(key).or_insert(next)
        };
        let trees = support.iter().map(|&(tree, weight)| (tree, [weight, 0.0]));
        for (tree, weights) in trees.chain(example.iter().map(|&(tree, weight)| (tree, [0.0, weight]))) {
            // Backwards, so that children come first.
            let last = nodes.len() + tree.node_count() - 1;
            for node in tree.nodes().rev() {
                let children: Vec<u32> = node.children().map(|child| (last - child.index()) as u32).collect();
                let below = children.iter().map(|&child| &nodes[child as usize]);
                let inner = below.clone().filter(|child| space.complete_only && !child.children.is_empty());
                let decay = decays.of(node.label()) * inner.map(|child| child.decay).product::<f64>();
                let part = |child: &Node| {
                    if space.complete_only { child.kind } else { number((child.label, Vec::new())) }
                };
                let parts = below.map(part).collect();
                let kind = number((node.label(), parts));
                nodes.push(Node { label: node.label(), children, kind, decay, depth: 0, weights });
            }
        }
        for parent in (0..nodes.len()).rev() {
            for child in nodes[parent].children.clone() {
                nodes[child as usize].depth = nodes[parent].depth + 1;
            }
        }
        Self {
            space,
            largest_decay: decays.largest(),
            nodes,
            has_example: !example.is_empty(),
            top,
            found: BTreeMap::new(),
            admitted: 0,
        }
    }

    /// The heaviest fragments with their weights, and whether the search was complete.
    pub(super) fn run(mut self) -> (Vec<(Tree, f64)>, bool) {
        let nodes = (0..self.nodes.len() as u32).rev().flat_map(|node| [node, node]).collect();
        let mut pending =
            vec![Occurrences { nodes, stride: 2, growth: Vec::new(), decay: 1.0, bound: f64::INFINITY }];
        let mut work = 0;
        while let Some(smaller) = pending.pop() {
            let first_new = pending.len();
            for position in 1..smaller.stride {
                if smaller.bound <= self.threshold() {
                    break;
                }
                work += smaller.nodes.len();
                if work > MAX_WORK {
                    return (self.found.into_values().collect(), false);
                }
                for mut larger in self.grow(&smaller, position) {
                    self.weigh(&mut larger);
                    pending.extend((larger.bound > self.threshold()).then_some(larger));
                }
            }
            pending[first_new..].sort_by(|first, second| first.bound.total_cmp(&second.bound));
        }
        (self.found.into_values().collect(), true)
    }

    /// What a fragment must pass to be among the heaviest.
    fn threshold(&self) -> f64 {
        let lightest = self.found.last_key_value().filter(|_| self.found.len() >= self.top);
        lightest.map_or(0.0, |(_, (_, weight))| weight.abs())
    }

    fn grow(&self, smaller: &Occurrences, position: usize) -> Vec<Occurrences> {
        let FragmentSpace { max_height, complete_only, counts_leaves, .. } = self.space;
        let counts_leaves = counts_leaves && smaller.growth.is_empty();
        let mut by_kind: IndexMap<u32, Occurrences, FxBuildHasher> = IndexMap::default();
        for occurrence in smaller.nodes.chunks(smaller.stride) {
            let (root, node) =
                (&self.nodes[occurrence[0] as usize], &self.nodes[occurrence[position] as usize]);
            let is_too_high = max_height.is_some_and(|height| node.depth - root.depth >= height);
            if is_too_high || (node.children.is_empty() && !counts_leaves) {
                continue;
            }
            let opened = if complete_only { &[][..] } else { &node.children[..] };
            let larger = by_kind.entry(node.kind).or_insert_with(|| Occurrences {
                nodes: Vec::new(),
                stride: opened.len() + smaller.stride - position,
                growth: [&smaller.growth[..], &[position]].concat(),
                decay: smaller.decay * node.decay,
                bound: 0.0,
            });
            larger.nodes.extend([occurrence[0]].iter().chain(opened).chain(&occurrence[position + 1..]));
        }
        by_kind.into_values().collect()
    }

    /// Records the fragment if it is heavy enough, and bounds those that contain it.
    fn weigh(&mut self, fragment: &mut Occurrences) {
        let (mut weight, mut bound) = (fragment.decay, fragment.decay * self.largest_decay);
        for side in 0..=usize::from(self.has_example) {
            let roots = fragment.nodes.iter().step_by(fragment.stride);
            let weights = roots.map(|&root| self.nodes[root as usize].weights[side]);
            let (up, down) = weights.fold((0.0, 0.0), |(up, down): (f64, f64), weight| {
                (up + weight.max(0.0), down - weight.min(0.0))
            });
            // Weights that cancel leave only rounding.
            weight *= if (up - down).abs() > 1e-9 * up { up - down } else { 0.0 };
            bound *= up.max(down);
        }
        fragment.bound = bound;
        if weight.abs() > self.threshold() {
            self.admitted += 1;
            self.found
                .insert((Reverse(weight.abs().to_bits()), self.admitted), (self.tree(fragment), weight));
            if self.found.len() > self.top {
                self.found.pop_last();
            }
        }
    }

    fn tree(&self, fragment: &Occurrences) -> Tree {
        let root = &self.nodes[fragment.nodes[0] as usize];
        let (mut builder, mut open) = (TreeBuilder::new(root.label), vec![root.children.iter()]);
        // Each growth passed over the open nodes before its position.
        let turns = |&position: &usize| (1..=position).map(move |turn| turn == position);
        let mut grows = fragment.growth[1..].iter().flat_map(turns);
        while let Some(children) = open.last_mut() {
            match children.next().map(|&child| &self.nodes[child as usize]) {
                Some(child) if self.space.complete_only || grows.next() == Some(true) => {
                    builder.open(child.label);
                    open.push(child.children.iter());
                }
                Some(child) => builder.leaf(child.label),
                None => {
                    builder.close();
                    open.pop();
                }
            }
        }
        builder.finish()
    }
}
