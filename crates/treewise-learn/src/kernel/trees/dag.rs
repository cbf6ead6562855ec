//! Many trees as their minimal DAG, in which equal subtrees are one node (hash consing).

use treewise_core::tree::{Label, Tree};

use super::postings::Posting;
use super::sequences::Sequences;

pub(super) const NONE: u32 = u32::MAX;

/// Two numbers as one key, which hashes in one step.
pub(super) fn pair(first: u32, second: u32) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

pub(super) struct SubtreeDag {
    /// Of each subtree, which comes after its children.
    pub(super) labels: Vec<Label>,
    /// In the order of the trees. Their members are subtrees.
    pub(super) postings: Vec<Posting>,
    subtrees: Sequences,
}

impl SubtreeDag {
    pub(super) fn new(trees: &[&Tree]) -> Self {
        let nodes = trees.iter().map(|tree| tree.node_count()).sum();
        let (mut labels, mut postings) =
            (Vec::with_capacity(nodes / 2), Vec::<Posting>::with_capacity(nodes));
        let mut subtrees = Sequences::with_capacity(nodes / 3);
        let (mut numbers, mut last_posting) = (Vec::new(), Vec::with_capacity(nodes / 2));
        for (tree, owner) in trees.iter().zip(0..) {
            numbers.resize(tree.node_count(), NONE);
            for node in tree.nodes().rev() {
                let member = subtrees.add(node.label(), node.children().map(|child| numbers[child.index()]));
                numbers[node.index()] = member;
                if member as usize == labels.len() {
                    labels.push(node.label());
                    last_posting.push(NONE);
                }
                match postings.get_mut(last_posting[member as usize] as usize) {
                    // Past 2^24, single precision would stop counting.
                    Some(posting) if posting.tree == owner && posting.count < 1e7 => posting.count += 1.0,
                    _ => {
                        last_posting[member as usize] = postings.len() as u32;
                        postings.push(Posting { tree: owner, member, count: 1.0 });
                    }
                }
            }
        }
        Self { labels, postings, subtrees }
    }

    /// The label and the children of each subtree.
    pub(super) fn subtrees(&self) -> impl Iterator<Item = (Label, &[u32])> {
        self.labels.iter().zip(0..).map(|(&label, subtree)| (label, self.children(subtree)))
    }

    #[inline]
    pub(super) fn children(&self, subtree: u32) -> &[u32] {
        self.subtrees.rest(subtree)
    }

    /// For each node of `tree`, the equal subtree or `NONE`.
    pub(super) fn find(&self, tree: &Tree) -> Vec<u32> {
        let mut numbers = vec![NONE; tree.node_count()];
        for node in tree.nodes().rev() {
            let equal = self.subtrees.find(node.label(), node.children().map(|child| numbers[child.index()]));
            numbers[node.index()] = equal.unwrap_or(NONE);
        }
        numbers
    }
}
