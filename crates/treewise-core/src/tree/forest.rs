//! Competing trees that share their common parts.

use rustc_hash::FxHashMap;

use super::{Label, Tree};
use crate::{Error, Result};

/// A node of a [`Forest`]. It means nothing to any other forest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A node in left-binarised form: a leaf, or a shorter node with one more child. So `(A b c)` is `(A b)`
/// with `c`, and that is the leaf `A` with `b`. A leaf has `arity` 0, and is its own `prefix` and `child`.
#[derive(Clone, Copy, Debug)]
pub struct BinarizedNode {
    pub label: Label,
    pub arity: u32,
    /// The same node without its last child.
    pub prefix: NodeId,
    pub child: NodeId,
}

/// The node that each pair of a prefix and a child makes, for hash-consing.
pub type KnownNodes = FxHashMap<(NodeId, NodeId), NodeId>;

/// One of the competing trees of a [`Forest`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub root: NodeId,
    /// The node that the choice is about, such as the anchor of an attachment.
    pub focus: Option<NodeId>,
    /// What another system scored it, or 0.
    pub base_score: f32,
}

/// A set of competing trees, of which one may be known to be right.
///
/// A node is a leaf, or an earlier node with one more child. So candidates share whole subtrees,
/// and also the first children of nodes that differ later, and a learner pays for each shared part
/// once. Nodes with the same number of children that are added together are computed together.
#[derive(Clone, Debug, Default)]
pub struct Forest {
    nodes: Vec<BinarizedNode>,
    leaves: FxHashMap<Label, NodeId>,
    candidates: Vec<Candidate>,
    pub gold: Option<usize>,
    /// The leaves that carry numbers beside their label.
    features: Vec<(NodeId, Vec<f32>)>,
}

impl Forest {
    /// A forest without candidates.
    pub fn new() -> Self {
        Self::default()
    }

    /// A forest of these trees, with their common parts merged. `gold` is the right one's position, from 0.
    pub fn from_trees<'a>(trees: impl IntoIterator<Item = &'a Tree>, gold: Option<usize>) -> Result<Self> {
        let mut forest = Self::new();
        let mut known = KnownNodes::default();
        for tree in trees {
            let root = forest.merge(tree, &mut known);
            forest.add_candidate(root, None);
        }
        forest.set_gold(gold).map(|()| forest)
    }

    /// Empties the forest and keeps its memory.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.leaves.clear();
        self.candidates.clear();
        self.features.clear();
        self.gold = None;
    }

    /// The node with this label and no children.
    pub fn leaf(&mut self, label: Label) -> NodeId {
        *self.leaves.entry(label).or_insert_with(|| {
            let id = NodeId(self.nodes.len() as u32);
            self.nodes.push(BinarizedNode { label, arity: 0, prefix: id, child: id });
            id
        })
    }

    /// A new node like `prefix`, with `child` after its other children.
    #[inline]
    pub fn extend(&mut self, prefix: NodeId, child: NodeId) -> NodeId {
        let BinarizedNode { label, arity, .. } = self.nodes[prefix.index()];
        self.nodes.push(BinarizedNode { label, arity: arity + 1, prefix, child });
        NodeId(self.nodes.len() as u32 - 1)
    }

    /// Enters the tree under `root` into the competition.
    pub fn add_candidate(&mut self, root: NodeId, focus: Option<NodeId>) {
        self.candidates.push(Candidate { root, focus, base_score: 0.0 });
    }

    /// Says which of the candidates so far is right, by its position from 0.
    pub fn set_gold(&mut self, gold: Option<usize>) -> Result<()> {
        let count = self.candidates.len();
        if let Some(gold) = gold {
            Error::check(gold < count, "gold", &format!("below {count}, the number of candidates"), gold)?;
        }
        self.gold = gold;
        Ok(())
    }

    /// The position of the right candidate, if the forest holds it.
    pub fn gold(&self) -> Option<usize> {
        self.gold
    }

    /// The competing trees.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// A node's label.
    pub fn label(&self, node: NodeId) -> Label {
        self.nodes[node.index()].label
    }

    /// A node's children, from right to left.
    pub fn children_reversed(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(self.nodes[node.index()]), |node| Some(self.nodes[node.prefix.index()]))
            .take_while(|node| node.arity > 0)
            .map(|node| node.child)
    }

    /// A copy of the tree under `root` that shares nothing.
    pub fn tree(&self, root: NodeId) -> Tree {
        Tree::unfold(root, |node, children| {
            children.extend(self.children_reversed(node));
            children.reverse();
            self.label(node)
        })
    }

    /// A new node without children that carries `features`.
    #[doc(hidden)]
    pub fn leaf_with(&mut self, label: Label, features: Vec<f32>) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(BinarizedNode { label, arity: 0, prefix: id, child: id });
        self.features.push((id, features));
        id
    }

    #[doc(hidden)]
    pub fn features(&self) -> &[(NodeId, Vec<f32>)] {
        &self.features
    }

    #[doc(hidden)]
    pub fn add_scored(&mut self, root: NodeId, base_score: f32) {
        self.candidates.push(Candidate { root, focus: None, base_score });
    }

    /// Adds the nodes of `tree`, reusing those that earlier calls recorded in `known`.
    #[doc(hidden)]
    pub fn merge(&mut self, tree: &Tree, known: &mut KnownNodes) -> NodeId {
        let mut ids = vec![NodeId(0); tree.node_count()];
        for node in tree.nodes().rev() {
            let mut prefix = self.leaf(node.label());
            for child in node.children() {
                prefix = self.extend_once(prefix, ids[child.index()], known);
            }
            ids[node.index()] = prefix;
        }
        ids[0]
    }

    /// Like [`extend`](Self::extend), but reuses a node that is recorded in `known`.
    #[doc(hidden)]
    pub fn extend_once(&mut self, prefix: NodeId, child: NodeId, known: &mut KnownNodes) -> NodeId {
        *known.entry((prefix, child)).or_insert_with(|| self.extend(prefix, child))
    }

    /// A forest of just the trees under `roots`, without features. Its nodes are sorted by height and
    /// arity, so that those which can be computed in one batch lie side by side.
    #[doc(hidden)]
    pub fn excerpt(&self, roots: &[NodeId]) -> Self {
        let mut needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|root| needed[root.index()] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if needed[index] {
                (needed[node.prefix.index()], needed[node.child.index()]) = (true, true);
            }
        }
        let mut order: Vec<usize> = (0..needed.len()).filter(|&index| needed[index]).collect();
        let mut heights = vec![0u32; needed.len()];
        for &index in order.iter().filter(|&&index| self.nodes[index].arity > 0) {
            let BinarizedNode { prefix, child, .. } = self.nodes[index];
            heights[index] = heights[prefix.index()].max(heights[child.index()] + 1);
        }
        order.sort_by_key(|&index| (heights[index], self.nodes[index].arity));

        let (mut excerpt, mut copies) = (Self::new(), vec![NodeId(0); needed.len()]);
        excerpt.nodes.reserve_exact(order.len());
        for index in order {
            let BinarizedNode { label, arity, prefix, child } = self.nodes[index];
            copies[index] = match arity {
                0 => excerpt.leaf(label),
                _ => excerpt.extend(copies[prefix.index()], copies[child.index()]),
            };
        }
        excerpt.candidates.reserve_exact(roots.len());
        roots.iter().for_each(|root| excerpt.add_candidate(copies[root.index()], None));
        excerpt
    }

    /// Every node, each after its prefix and its child.
    #[doc(hidden)]
    pub fn nodes(&self) -> &[BinarizedNode] {
        &self.nodes
    }
}
