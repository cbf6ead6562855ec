//! From a finished tree to the attachments that build it, word by word.

use serde::{Deserialize, Serialize};
use treewise_core::tree::{Label, Tree};

use super::prefix::Prefixes;

/// The nodes that one word adds to the tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ConnectionPath {
    /// The label of the phrase that it joins.
    pub anchor: Label,
    /// The chain that goes in above the anchor, from the top; often empty.
    pub inserted: Vec<Label>,
    /// The phrases on the way down to the foot, from the top.
    pub down: Vec<Label>,
    /// The word's tag.
    pub foot: Label,
}

impl ConnectionPath {
    /// Anything but left recursion would change the production of the anchor's parent.
    pub(super) fn needs_root(&self) -> bool {
        !self.inserted.is_empty() && self.inserted != [self.anchor]
    }
}

/// How one word joins the tree so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// The anchor's place on the right frontier: 0 is the phrase just above the previous word's tag.
    pub level: usize,
    pub path: ConnectionPath,
}

/// A sentence's tree as a first word and an attachment for each later one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Derivation {
    /// The phrases that come with the first word, from the top.
    pub(crate) first_phrases: Vec<Label>,
    pub(crate) first_tag: Label,
    pub attachments: Vec<Attachment>,
}

impl Derivation {
    /// Takes apart a tree whose leaves are tags, as [`Tree::without_words`] gives.
    pub fn new(tree: &Tree) -> Self {
        let mut parents = vec![None; tree.node_count()];
        let mut first_words = Vec::with_capacity(tree.node_count());
        let mut tags = Vec::new();
        for node in tree.nodes() {
            node.children().for_each(|child| parents[child.index()] = Some(node.index()));
            first_words.push(tags.len());
            if node.is_leaf() {
                tags.push(node.index());
            }
        }
        let arrivals = arrivals(tree, &first_words);
        let label = |index: usize| tree.node(index).label();
        let ancestors = |index: usize| std::iter::successors(parents[index], |&index| parents[index]);
        // The ancestors of `node` that arrive with `word`, from the top.
        let arriving = |node: usize, word: usize| {
            let mut chain: Vec<_> =
                ancestors(node).take_while(|&index| arrivals[index] == word).map(label).collect();
            chain.reverse();
            chain
        };

        let attach = |word: usize| {
            let (previous, tag) = (tags[word - 1], tags[word]);
            let closed: Vec<_> =
                ancestors(previous).take_while(|&index| tree.node(index).end() <= tag).collect();
            let left = closed.last().copied().unwrap_or(previous);
            let inserted = arriving(left, word);
            let (anchor, level) = match parents[left] {
                Some(fork) if inserted.is_empty() => (fork, closed.len()),
                _ => (left, closed.len() - 1),
            };
            // In pre-order, the nodes between two leaves are those that start at the second.
            let down = (previous + 1..tag).filter(|&index| arrivals[index] == word).map(label).collect();
            Attachment {
                level,
                path: ConnectionPath { anchor: label(anchor), inserted, down, foot: label(tag) },
            }
        };
        Self {
            first_phrases: arriving(tags[0], 0),
            first_tag: label(tags[0]),
            attachments: (1..tags.len()).map(attach).collect(),
        }
    }

    /// The incremental tree over the first `words` words: at least one, at most all.
    pub fn replay(&self, words: usize) -> Tree {
        let mut prefixes = Prefixes::default();
        let mut prefix = prefixes.start(&self.first_phrases, self.first_tag);
        for attachment in self.attachments.iter().take(words.saturating_sub(1)) {
            prefix = prefixes.attach(prefix, attachment.level, &attachment.path);
        }
        prefixes.tree(prefix)
    }
}

/// For each node, the word with which it enters the incremental tree.
fn arrivals(tree: &Tree, first_words: &[usize]) -> Vec<usize> {
    let mut arrivals = first_words.to_vec();
    for node in tree.nodes().rev() {
        let mut children = node.children();
        let Some(first) = children.next().filter(|first| !first.is_leaf()) else { continue };
        let at_left_edge = first_words[node.index()] == 0;
        match children.next() {
            Some(second) if at_left_edge || first.label() == node.label() => {
                arrivals[node.index()] = first_words[second.index()];
            }
            None if at_left_edge => arrivals[node.index()] = arrivals[first.index()],
            _ => {}
        }
    }
    arrivals
}
