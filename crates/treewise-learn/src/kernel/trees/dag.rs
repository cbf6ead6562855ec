//! Many trees as their minimal DAG, in which equal subtrees are one node (hash consing).

use std::ops::Range;

use rustc_hash::FxHashMap;
use treewise_core::tree::{Label, Node, Tree};

pub(super) const NONE: u32 = u32::MAX;

/// Two numbers as one key, which hashes in one step.
pub(super) fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

/// A trie that numbers sequences, each of a label and then numbers, and all their prefixes.
pub(super) struct SequenceTrie {
    first: FxHashMap<Label, u32>,
    longer: FxHashMap<u64, u32>,
}

impl SequenceTrie {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        let first = FxHashMap::with_capacity_and_hasher(capacity / 4, Default::default());
        Self { first, longer: FxHashMap::with_capacity_and_hasher(capacity / 2, Default::default()) }
    }

    /// Above every number given so far.
    pub(super) fn count(&self) -> usize {
        self.first.len() + self.longer.len()
    }

    pub(super) fn add(&mut self, label: Label, rest: impl IntoIterator<Item = u32>) -> u32 {
        let next = self.count() as u32;
        let start = *self.first.entry(label).or_insert(next);
        rest.into_iter().fold(start, |number, item| {
            let next = self.count() as u32;
            *self.longer.entry(pair(number, item)).or_insert(next)
        })
    }

    pub(super) fn find(&self, label: Label, rest: impl IntoIterator<Item = u32>) -> Option<u32> {
        rest.into_iter().try_fold(*self.first.get(&label)?, |number, item| {
            (item != NONE).then(|| self.longer.get(&pair(number, item)).copied())?
        })
    }
}

pub(super) struct Subtree {
    pub(super) label: Label,
    children: Range<u32>,
}

/// An entry of the inverted index: how often a tree holds a subtree.
#[derive(Clone, Copy, Default)]
pub(super) struct Posting {
    pub(super) tree: u32,
    pub(super) subtree: u32,
    pub(super) count: f32,
}

pub(super) struct SubtreeDag {
    /// Each after its children.
    pub(super) subtrees: Vec<Subtree>,
    children: Vec<u32>,
    /// In the order of the trees.
    pub(super) postings: Vec<Posting>,
    shapes: SequenceTrie,
    /// The subtree with each shape, if the shape is not only the start of a wider one.
    by_shape: Vec<u32>,
}

impl SubtreeDag {
    pub(super) fn new(trees: &[&Tree]) -> Self {
        let nodes = trees.iter().map(|tree| tree.node_count()).sum();
        let mut dag = Self {
            subtrees: Vec::with_capacity(nodes),
            children: Vec::with_capacity(nodes),
            postings: Vec::with_capacity(nodes),
            shapes: SequenceTrie::with_capacity(nodes),
            by_shape: Vec::with_capacity(2 * nodes),
        };
        let (mut numbers, mut last_posting) = (Vec::new(), Vec::with_capacity(nodes));
        for (tree, owner) in trees.iter().zip(0..) {
            numbers.resize(tree.node_count(), NONE);
            for node in tree.nodes().rev() {
                let subtree = dag.add(node, &numbers);
                numbers[node.index()] = subtree;
                last_posting.resize(dag.subtrees.len(), usize::MAX);
                match dag.postings.get_mut(last_posting[subtree as usize]) {
                    // Past 2^24, single precision would stop counting.
                    Some(posting) if posting.tree == owner && posting.count < 1e7 => posting.count += 1.0,
                    _ => {
                        last_posting[subtree as usize] = dag.postings.len();
                        dag.postings.push(Posting { tree: owner, subtree, count: 1.0 });
                    }
                }
            }
        }
        dag
    }

    fn add(&mut self, node: Node<'_>, numbers: &[u32]) -> u32 {
        let children = || node.children().map(|child| numbers[child.index()]);
        let shape = self.shapes.add(node.label(), children()) as usize;
        self.by_shape.resize(self.shapes.count(), NONE);
        if self.by_shape[shape] == NONE {
            self.by_shape[shape] = self.subtrees.len() as u32;
            let first = self.children.len() as u32;
            self.children.extend(children());
            self.subtrees.push(Subtree { label: node.label(), children: first..self.children.len() as u32 });
        }
        self.by_shape[shape]
    }

    pub(super) fn children(&self, subtree: &Subtree) -> &[u32] {
        &self.children[subtree.children.start as usize..subtree.children.end as usize]
    }

    /// For each node of `tree`, the equal subtree or `NONE`.
    pub(super) fn find(&self, tree: &Tree) -> Vec<u32> {
        let mut numbers = vec![NONE; tree.node_count()];
        for node in tree.nodes().rev() {
            let shape = self.shapes.find(node.label(), node.children().map(|child| numbers[child.index()]));
            numbers[node.index()] = shape.map_or(NONE, |shape| self.by_shape[shape as usize]);
        }
        numbers
    }
}
