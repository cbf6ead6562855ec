//! Incremental trees, as a persistent data structure. Each shares all but a few nodes with the one before it,
//! so every word's left context stays at hand.

use treewise_core::lexical::KeyWordScan;
use treewise_core::tree::{Forest, Label, NodeId, Tree};

use super::ConnectionPath;

/// A subtree that no later word can change.
#[derive(Clone, Copy, Debug)]
struct Closed {
    label: Label,
    last_child: Option<u32>,
    left_sibling: Option<u32>,
}

/// A phrase on the right frontier. Its last child is the next node of the frontier.
#[derive(Clone, Copy, Debug)]
pub(super) struct Open {
    pub(super) label: Label,
    last_closed_child: Option<u32>,
    parent: Option<u32>,
    /// The position of its first word.
    pub(super) start: u32,
    /// The position of the key word among its closed children.
    key: u32,
    key_scan: KeyWordScan,
}

impl Open {
    /// The position of the phrase's key word, given that of its last child.
    pub(super) fn key_word(mut self, of_last_child: u32, last_is_tag: bool) -> u32 {
        if self.key_scan.advance(last_is_tag) { of_last_child } else { self.key }
    }
}

/// The incremental tree over a prefix of the sentence.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    lowest: Option<u32>,
    pub(super) last_tag: Label,
    pub(super) words: u32,
}

/// The arena of nodes for all the incremental trees of one sentence.
#[derive(Clone, Debug, Default)]
pub(super) struct Prefixes {
    closed: Vec<Closed>,
    open: Vec<Open>,
}

/// Working memory of [`Prefixes::copy_prefix`]: nodes being copied, and the children still to copy.
#[derive(Default)]
pub(super) struct Copying {
    parents: Vec<NodeId>,
    pending: Vec<Option<u32>>,
}

impl Prefixes {
    pub(super) fn start(&mut self, phrases: &[Label], tag: Label) -> Prefix {
        Prefix { lowest: self.open_chain(None, phrases, 0), last_tag: tag, words: 1 }
    }

    /// The phrases of the right frontier, from the lowest to the root.
    pub(super) fn frontier(&self, prefix: Prefix) -> impl Iterator<Item = Open> + Clone {
        let at = |index: Option<u32>| index.map(|index| self.open[index as usize]);
        std::iter::successors(at(prefix.lowest), move |open| at(open.parent))
    }

    /// The labels of a phrase's children but the last, from right to left.
    pub(super) fn closed_children(&self, open: Open) -> impl Iterator<Item = Label> {
        self.siblings(open.last_closed_child).map(|index| self.closed[index as usize].label)
    }

    fn siblings(&self, last: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(last, |&index| self.closed[index as usize].left_sibling)
    }

    /// Joins `path` to the phrase at `level` of the frontier.
    pub(super) fn attach(&mut self, prefix: Prefix, level: usize, path: &ConnectionPath) -> Prefix {
        let closing = level + usize::from(!path.inserted.is_empty());
        let (mut label, mut last_child, mut above) = (prefix.last_tag, None, prefix.lowest);
        let (mut key, mut start) = (prefix.words - 1, prefix.words - 1);
        for _ in 0..closing {
            let Some(open) = above.map(|index| self.open[index as usize]) else { break };
            let child = Closed { label, last_child, left_sibling: open.last_closed_child };
            (key, last_child) = (open.key_word(key, last_child.is_none()), self.close(child));
            (label, above, start) = (open.label, open.parent, open.start);
        }
        let fork = self.open_chain(above, &path.inserted, start).map(|index| self.open[index as usize]);
        let fork = fork.and_then(|mut fork| {
            fork.last_closed_child =
                self.close(Closed { label, last_child, left_sibling: fork.last_closed_child });
            if fork.key_scan.advance(last_child.is_none()) {
                fork.key = key;
            }
            self.push_open(fork)
        });
        Prefix {
            lowest: self.open_chain(fork, &path.down, prefix.words),
            last_tag: path.foot,
            words: prefix.words + 1,
        }
    }

    /// Adds to `forest` the phrase `open` without its last child, which is the prefix of its binarised node.
    /// If `reduce`, its other children are leaves.
    pub(super) fn copy_prefix(
        &self,
        open: Open,
        reduce: bool,
        forest: &mut Forest,
        copying: &mut Copying,
    ) -> NodeId {
        let Copying { parents, pending } = copying;
        let mut prefix = forest.leaf(open.label);
        pending.extend(self.siblings(open.last_closed_child).map(Some));
        while let Some(step) = pending.pop() {
            match step.map(|index| self.closed[index as usize]) {
                Some(child) if reduce => {
                    let leaf = forest.leaf(child.label);
                    prefix = forest.extend(prefix, leaf);
                }
                Some(child) => {
                    parents.push(std::mem::replace(&mut prefix, forest.leaf(child.label)));
                    pending.push(None);
                    pending.extend(self.siblings(child.last_child).map(Some));
                }
                None => prefix = parents.pop().map_or(prefix, |parent| forest.extend(parent, prefix)),
            }
        }
        prefix
    }

    pub(super) fn tree(&self, prefix: Prefix) -> Tree {
        let (mut forest, mut copying) = (Forest::new(), Copying::default());
        let mut top = forest.leaf(prefix.last_tag);
        for open in self.frontier(prefix) {
            let prefix = self.copy_prefix(open, false, &mut forest, &mut copying);
            top = forest.extend(prefix, top);
        }
        forest.tree(top)
    }

    fn open_chain(&mut self, above: Option<u32>, labels: &[Label], start: u32) -> Option<u32> {
        labels.iter().fold(above, |parent, &label| {
            self.push_open(Open {
                label,
                last_closed_child: None,
                parent,
                start,
                key: start,
                key_scan: KeyWordScan::Start,
            })
        })
    }

    fn push_open(&mut self, open: Open) -> Option<u32> {
        self.open.push(open);
        Some(self.open.len() as u32 - 1)
    }

    fn close(&mut self, closed: Closed) -> Option<u32> {
        self.closed.push(closed);
        Some(self.closed.len() as u32 - 1)
    }
}
