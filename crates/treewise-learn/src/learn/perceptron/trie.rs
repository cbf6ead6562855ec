//! The primal form: a weight for every fragment of the stored trees.
//!
//! A fragment is a label, or a smaller fragment with one more child, which is itself a fragment. So
//! one table of pairs names them all, and a node's fragments follow from those of its two parts.
//! Scoring visits only the fragments of the forest, however many trees are stored.

use rustc_hash::FxHashMap;
use treewise_core::tree::{Forest, Label, Tree};

use super::hyperplane::Weight;
use crate::kernel::SubsetTreeKernel;

/// A chain that forks once stays far below this; a bushy tree passes it and would fill the memory.
const MAX_FRAGMENTS_PER_NODE: f64 = 32.0;

type FragmentId = u32;
const UNKNOWN: FragmentId = FragmentId::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Pair([FragmentId; 2]);

impl std::hash::Hash for Pair {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(bytemuck::cast(self.0));
    }
}

#[derive(Clone, Default)]
pub(super) struct FragmentTrie {
    labels: FxHashMap<Label, FragmentId>,
    /// The weight lies beside the id, which saves a cache miss once the table is large.
    pairs: FxHashMap<Pair, (FragmentId, Weight)>,
}

#[derive(Clone, Copy)]
struct Fragment {
    id: FragmentId,
    height: usize,
    /// The product of its productions' decays.
    decay: f64,
}

/// What a forest's node matches: its label, and a range of `Matches::fragments`.
#[derive(Clone, Copy)]
struct Matched {
    label: FragmentId,
    start: u32,
    end: u32,
}

/// A known fragment of a node. Those that follow it with a greater `depth` contain it.
#[derive(Clone, Copy)]
struct Match {
    id: FragmentId,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Matches {
    nodes: Vec<Matched>,
    fragments: Vec<Match>,
}

impl FragmentTrie {
    /// Whether the fragments of `tree` are few enough to list.
    pub(super) fn can_hold(&self, kernel: &SubsetTreeKernel, tree: &Tree) -> bool {
        let limit = kernel.binding_height(tree.height());
        let mut rooted = vec![0.0; tree.node_count()];
        let mut listed = 0.0;
        for _ in 0..limit.unwrap_or(1) {
            let lower = limit.map(|_| rooted.clone());
            listed = 0.0;
            for node in tree.nodes().rev().filter(|node| !node.is_leaf()) {
                let mut count = 1.0;
                for child in node.children() {
                    count *= 1.0 + lower.as_ref().unwrap_or(&rooted)[child.index()];
                    listed += count;
                }
                rooted[node.index()] = count;
            }
        }
        listed <= MAX_FRAGMENTS_PER_NODE * tree.node_count() as f64
            && listed + ((self.next_id() as usize + tree.node_count()) as f64) < f64::from(UNKNOWN)
    }

    fn next_id(&self) -> FragmentId {
        (self.labels.len() + self.pairs.len()) as FragmentId
    }

    pub(super) fn add(&mut self, kernel: &SubsetTreeKernel, tree: &Tree, weight: Weight) {
        let max_height = kernel.binding_height(tree.height()).unwrap_or(usize::MAX);
        // Each node's bare label first, then the fragments rooted at it.
        let mut fragments: Vec<Fragment> = Vec::new();
        let mut ranges = vec![0..0; tree.node_count()];
        let (mut prefixes, mut longer) = (Vec::new(), Vec::new());
        for node in tree.nodes().rev() {
            let next_id = self.next_id();
            let label = *self.labels.entry(node.label()).or_insert(next_id);
            prefixes.clear();
            prefixes.push(Fragment { id: label, height: 1, decay: kernel.decays.of(node.label()) });
            for child in node.children() {
                longer.clear();
                for prefix in &prefixes {
                    let parts = &fragments[ranges[child.index()].clone()];
                    for part in parts.iter().filter(|part| part.height < max_height) {
                        let unknown = (self.next_id(), Weight::default());
                        let (id, sum) = self.pairs.entry(Pair([prefix.id, part.id])).or_insert(unknown);
                        let decay = prefix.decay * part.decay;
                        if child.end() == node.end() {
                            *sum += weight * decay;
                        }
                        longer.push(Fragment { id: *id, height: prefix.height.max(part.height + 1), decay });
                    }
                }
                std::mem::swap(&mut prefixes, &mut longer);
            }
            let start = fragments.len();
            fragments.push(Fragment { id: label, height: 0, decay: 1.0 });
            if !node.is_leaf() {
                fragments.extend_from_slice(&prefixes);
            }
            ranges[node.index()] = start..fragments.len();
        }
    }

    /// Adds to each entry of `rooted` the weights of the fragments rooted at that node.
    pub(super) fn weigh(&self, forest: &Forest, matches: &mut Matches, rooted: &mut [Weight]) {
        let Matches { nodes, fragments } = matches;
        nodes.clear();
        fragments.clear();
        for (node, sum) in forest.nodes().iter().zip(rooted) {
            let start = fragments.len() as u32;
            if node.arity == 0 {
                let label = self.labels.get(&node.label).copied().unwrap_or(UNKNOWN);
                nodes.push(Matched { label, start, end: start });
                continue;
            }
            let (prefix, child) = (nodes[node.prefix.index()], nodes[node.child.index()]);
            let mut extend = |prefix: FragmentId, fragments: &mut Vec<Match>| {
                // Whatever holds a fragment also holds the smaller ones within it, down to the bare
                // label. So after a miss, the larger ones need no look.
                let Some(&(id, weight)) = self.pairs.get(&Pair([prefix, child.label])) else { return };
                fragments.push(Match { id, depth: 0 });
                *sum += weight;
                let mut missed_at = u32::MAX;
                for part in child.start..child.end {
                    let part = fragments[part as usize];
                    if part.depth > missed_at {
                        continue;
                    }
                    missed_at = part.depth;
                    if let Some(&(id, weight)) = self.pairs.get(&Pair([prefix, part.id])) {
                        fragments.push(Match { id, depth: part.depth + 1 });
                        *sum += weight;
                        missed_at = u32::MAX;
                    }
                }
            };
            if node.arity == 1 {
                extend(prefix.label, fragments);
            }
            for index in prefix.start..prefix.end {
                extend(fragments[index as usize].id, fragments);
            }
            nodes.push(Matched { label: prefix.label, start, end: fragments.len() as u32 });
        }
    }
}
