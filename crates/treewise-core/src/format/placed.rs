//! A tree with its place in a file, and the phrases and words that it stands for.

use std::sync::Arc;

use crate::example::WORD_PREFIX;
use crate::tree::{DependencyTree, Node, Tree, have_lemmas};
use crate::{Fault, Place};

/// A tree as it was written, and where it starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedTree {
    /// The tree, not cleaned.
    pub tree: Tree,
    /// The place of its first bracket.
    pub place: Place,
    source: Source,
}

/// Where the words are. Only the tree's file can tell that they are not simply its leaves.
#[derive(Clone, Debug)]
enum Source {
    Leaves,
    /// Each tag holds a word and then its lemma.
    BeforeLemmas,
    /// In the phrases that stand for these dependencies, and need no clean-up.
    Phrases(Tree, Arc<DependencyTree>),
}

impl PlacedTree {
    /// A tree that was not read from text. Faults about it name `place`.
    pub fn new(tree: Tree, place: Place) -> Self {
        Self { tree, place, source: Source::Leaves }
    }

    pub(super) fn with_phrases(self, phrases: Tree, dependencies: DependencyTree) -> Self {
        Self { source: Source::Phrases(phrases, dependencies.into()), ..self }
    }

    /// Those of a sentence in CoNLL-U, crossing ones too.
    #[doc(hidden)]
    pub fn dependencies(&self) -> Option<&Arc<DependencyTree>> {
        if let Source::Phrases(_, dependencies) = &self.source { Some(dependencies) } else { None }
    }

    /// Like [`Tree::cleaned`], but with the words that the tree's file gives: the forms of a sentence in CoNLL-U, and
    /// no lemmas from a file that has one after each word.
    pub fn cleaned(&self) -> Option<Tree> {
        self.cleaned_with(true)
    }

    #[doc(hidden)]
    pub fn cleaned_with(&self, merges_repeats: bool) -> Option<Tree> {
        match &self.source {
            Source::Leaves => self.tree.cleaned_with(merges_repeats),
            Source::BeforeLemmas => self.tree.without_second_leaves().cleaned_with(merges_repeats),
            Source::Phrases(phrases, _) => Some(phrases.clone()),
        }
    }

    pub(super) fn drop_lemmas(&mut self) {
        if let Source::BeforeLemmas = self.source {
            (self.tree, self.source) = (self.tree.without_second_leaves(), Source::Leaves);
        }
    }

    /// The tree without clean-up, but over its words.
    #[doc(hidden)]
    pub fn as_written(&self) -> &Tree {
        if let Source::Phrases(phrases, _) = &self.source { phrases } else { &self.tree }
    }

    /// The [cleaned](Self::cleaned) tree, for what needs its leaves to be a sentence. A tree whose leaves are the
    /// markup of another format is a fault.
    #[doc(hidden)]
    pub fn syntax(&self, merges_repeats: bool) -> Result<Option<Tree>, Fault> {
        match other_notation(self.as_written()) {
            None => Ok(self.cleaned_with(merges_repeats)),
            Some(leaves) => {
                let cause = format!(
                    "this tree's leaves are not its words, but {leaves}; only kernels take such a tree"
                );
                Err(Fault::at(self.place.clone(), cause))
            }
        }
    }

    /// The cleaned tree with its tags as leaves, or `None` if it holds no word.
    pub fn tag_tree(&self) -> Result<Option<Tree>, Fault> {
        self.syntax(true)?.map(|cleaned| self.tags_of(&cleaned)).transpose()
    }

    /// The tags of a tree that was made from this one; a word without a tag is a fault at this place.
    #[doc(hidden)]
    pub fn tags_of(&self, tree: &Tree) -> Result<Tree, Fault> {
        tree.without_words().map_err(|cause| Fault::at(self.place.clone(), format!("in this tree, {cause}")))
    }
}

/// Tells the trees of one file whether it has a lemma after each word.
pub(super) fn find_lemmas(trees: &mut [PlacedTree]) {
    if have_lemmas(trees.iter().map(|placed| &placed.tree)) {
        trees.iter_mut().for_each(|placed| placed.source = Source::BeforeLemmas);
    }
}

/// What the leaves are, if the brackets are those of a format that is no treebank's.
fn other_notation(tree: &Tree) -> Option<&'static str> {
    let text = |node: Node<'_>| node.label().as_str();
    let (root, first) = (tree.root(), tree.root().children().next());
    let is_variable = |name: &str| {
        name.starts_with(char::is_lowercase) && name.trim_end_matches(char::is_numeric).len() <= 3
    };
    let is_range =
        |node: Node<'_>| !node.is_leaf() && node.children().all(|end| text(end).parse::<u32>().is_ok());
    // The first word comes no later than the first leaf.
    let first_leaf = tree.nodes().position(Node::is_leaf)?;
    if tree.nodes().take(first_leaf + 1).any(|node| text(node).starts_with(WORD_PREFIX)) {
        Some(
            "KeLP's labels for lemmas (for the words, give the CoNLL-U file itself, or clean it as it is read)",
        )
    } else if matches!(text(root), "<T" | "<L") {
        Some("the markup of a CCG derivation")
    } else if first.is_some_and(|first| matches!(text(first), "span" | "leaf") && is_range(first))
        && text(root) == "Root"
    {
        Some("the markup of an RST analysis")
    } else if first.is_some_and(|first| first.is_leaf() && text(first) == "/") && is_variable(text(root)) {
        Some("the concepts and roles of an AMR graph")
    } else {
        None
    }
}
