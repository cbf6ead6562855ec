//! Parts of a tree that a picture points out.

use std::collections::BTreeSet;

use crate::tree::{Node, Tree};

/// The colour of a [`Mark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tone {
    /// Blue: what is right, or speaks for a class.
    Positive,
    /// Orange: what is wrong, or speaks against it.
    Negative,
}

impl Tone {
    /// In hexadecimal. Both stand out on white and on black, also to the colour-blind.
    pub(super) fn colour(self) -> &'static str {
        match self {
            Self::Positive => "2F81F7",
            Self::Negative => "E0701A",
        }
    }
}

/// Some nodes of a tree, and the edges between them.
#[derive(Clone, Debug)]
pub struct Mark {
    pub(super) nodes: BTreeSet<usize>,
    /// The nodes whose edge to the parent is marked; by default, all whose parent is marked.
    edges: Option<BTreeSet<usize>>,
    pub(super) tone: Tone,
    pub(super) caption: Option<String>,
}

impl Mark {
    /// Marks the nodes at these positions of [`Tree::nodes`].
    pub fn new(nodes: impl IntoIterator<Item = usize>, tone: Tone) -> Self {
        Self { nodes: nodes.into_iter().collect(), edges: None, tone, caption: None }
    }

    /// Gives the mark a number, which stands beside its nodes and, with the caption, below the tree.
    pub fn with_caption(self, caption: impl Into<String>) -> Self {
        Self { caption: Some(caption.into()), ..self }
    }

    /// The nodes, each with the edge to its parent.
    #[doc(hidden)]
    pub fn with_edges_above(nodes: Vec<usize>, tone: Tone) -> Self {
        let mark = Self::new(nodes, tone);
        Self { edges: Some(mark.nodes.clone()), ..mark }
    }

    /// Every occurrence of `fragment`, whose inner nodes must have all their children. With
    /// `to_leaves`, its leaves must be leaves of the tree.
    #[doc(hidden)]
    pub fn of_fragment(tree: &Tree, fragment: &Tree, to_leaves: bool, tone: Tone) -> Self {
        let (mut is_covered, mut is_joined) =
            (vec![false; tree.node_count()], vec![false; tree.node_count()]);
        let mut pairs = Vec::new();
        for root in tree.nodes() {
            pairs.clear();
            pairs.push((fragment.root(), root));
            if match_below(&mut pairs, to_leaves) {
                pairs.iter().for_each(|(_, node)| is_covered[node.index()] = true);
                pairs[1..].iter().for_each(|(_, node)| is_joined[node.index()] = true);
            }
        }
        let positions = |flags: Vec<bool>| (0..flags.len()).filter(|&node| flags[node]).collect();
        Self { nodes: positions(is_covered), edges: Some(positions(is_joined)), tone, caption: None }
    }

    #[doc(hidden)]
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether the edge above a marked `child` is marked too.
    pub(super) fn has_edge(&self, parent: usize, child: usize) -> bool {
        self.edges.as_ref().map_or(self.nodes.contains(&parent), |edges| edges.contains(&child))
    }
}

/// Extends `pairs`, of a fragment's node and a tree's, downwards for as long as they agree.
fn match_below<'a>(pairs: &mut Vec<(Node<'a>, Node<'a>)>, to_leaves: bool) -> bool {
    let mut next = 0;
    while let Some(&(wanted, found)) = pairs.get(next) {
        let is_open = wanted.is_leaf() && !to_leaves;
        if wanted.label() != found.label()
            || !is_open && wanted.children().count() != found.children().count()
        {
            return false;
        }
        pairs.extend(wanted.children().zip(found.children()));
        next += 1;
    }
    true
}
