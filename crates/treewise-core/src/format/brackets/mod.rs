//! Trees in brackets, as in `(S (NP (PRP It)) (VP (VBZ works)))`.

mod enclosed;
mod escape;
mod layout;
mod lexer;
mod parse;
mod scan;

use std::fmt;
use std::str::FromStr;

pub(super) use scan::Scanner;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::tree::{Node, Tree, Visit};
use crate::{Error, Fault, Place};

/// A tree to be written on one line that reads back to the same tree.
pub(super) struct Bracketed<'a> {
    pub(super) tree: &'a Tree,
    pub(super) enclosed: Enclosed,
}

/// Which leaves are written `(leaf)`.
#[derive(Clone, Copy)]
pub(super) enum Enclosed {
    None,
    /// Those that have siblings, as SVM-Light-TK needs.
    Siblings,
    /// As KeLP needs.
    All,
}

impl fmt::Display for Bracketed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(&[], out)
    }
}

impl Bracketed<'_> {
    /// The `words`, as far as they go, take the places of the leaves.
    fn write(&self, words: &[String], out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words = words.iter().map(String::as_str);
        let is_bare = |node: Node<'_>| match node.index() {
            _ if !node.is_leaf() => false,
            0 => false,
            // Bare, it would be taken for the root's label.
            1 if self.tree.root().label().as_str().is_empty() => false,
            index => match self.enclosed {
                Enclosed::None => true,
                Enclosed::Siblings => self.tree.node(index - 1).is_preterminal(),
                Enclosed::All => false,
            },
        };
        for visit in self.tree.walk() {
            match visit {
                Visit::Enter(node) if is_bare(node) => {
                    out.write_str(" ")?;
                    escape::write_word(words.next().unwrap_or_else(|| node.label().as_str()), out)?;
                }
                Visit::Enter(node) => {
                    out.write_str(if node.index() == 0 { "(" } else { " (" })?;
                    escape::write_label(node.label().as_str(), node.index() == 0, out)?;
                }
                Visit::Leave(node) if is_bare(node) => {}
                Visit::Leave(_) => out.write_str(")")?,
            }
        }
        Ok(())
    }
}

impl Tree {
    /// Its line, with other words under its tags. They need no labels, which are never freed.
    #[doc(hidden)]
    pub fn display_with(&self, words: &[String]) -> impl fmt::Display {
        fmt::from_fn(move |out| Bracketed { tree: self, enclosed: Enclosed::None }.write(words, out))
    }
}

/// One line that reads back to the same tree.
impl fmt::Display for Tree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Bracketed { tree: self, enclosed: Enclosed::None }.fmt(out)
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// Reads exactly one tree.
impl FromStr for Tree {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut trees = Scanner::new(text, Place::new("<text>", 1));
        let first = trees.next().ok_or_else(|| Error::Data("the text holds no tree".into()))??;
        match trees.next().transpose()? {
            None => Ok(first.tree),
            Some(second) => Err(Fault::at(second.place, "a second tree, where one was expected").into()),
        }
    }
}

/// As its line in brackets.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
