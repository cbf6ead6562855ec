//! A tree with its place in a file.

use crate::tree::Tree;
use crate::{Fault, Place};

/// A tree as it was written, and where it starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedTree {
    /// The tree, not cleaned.
    pub tree: Tree,
    /// The place of its first bracket.
    pub place: Place,
}

impl PlacedTree {
    /// A tree that was not read from text. Faults about it name `place`.
    pub fn new(tree: Tree, place: Place) -> Self {
        Self { tree, place }
    }

    /// The cleaned tree with its tags as leaves, or `None` if it holds no word.
    pub fn tag_tree(&self) -> Result<Option<Tree>, Fault> {
        self.tree.cleaned().map(|cleaned| self.tags_of(&cleaned)).transpose()
    }

    /// The tags of a tree that was made from this one; a word without a tag is a fault at this place.
    #[doc(hidden)]
    pub fn tags_of(&self, tree: &Tree) -> Result<Tree, Fault> {
        tree.without_words().map_err(|cause| Fault::at(self.place.clone(), format!("in this tree, {cause}")))
    }
}
