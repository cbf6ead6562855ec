//! Relational marking (Severyn and Moschitti, 2012), which shows a kernel where two trees overlap.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Example, Item, bare_word, word_positions};
use crate::Fault;
use crate::lexical::BRACKETS;
use crate::tree::{Label, Tree};

/// Puts `REL-` before the labels above each word that two trees of an example share.
///
/// Words match in any letter case. Punctuation and stop words never match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marking {
    /// The views that hold the trees, of which there must be two in all.
    pub views: Vec<String>,
    /// How many nodes above a shared word are marked.
    pub levels: usize,
    /// In lower case.
    pub stop_words: BTreeSet<String>,
}

impl Marking {
    /// Marks a shared word's tag and the phrase above it.
    pub fn new(views: Vec<String>) -> Self {
        Self { views, levels: 2, stop_words: BTreeSet::new() }
    }

    /// Whether one of the two is text, which must be parsed first.
    #[doc(hidden)]
    pub fn awaits_parsing(&self, example: &Example) -> bool {
        self.views
            .iter()
            .flat_map(|name| example.view(name).unwrap_or_default())
            .any(|item| matches!(item, Item::Text(_)))
    }

    /// Marks the two trees of `example`.
    pub fn apply(&self, example: &mut Example) -> Result<(), Fault> {
        let mut trees = Vec::new();
        for name in &self.views {
            for (slot, item) in example.view(name)?.iter().enumerate() {
                let found = example.position_of(name).zip(example.tree_in(name, item)?);
                trees.extend(found.map(|(view, tree)| (view, slot, tree.clone())));
            }
        }
        let [first, second] = &trees[..] else {
            let (views, count) = (self.views.join(" and "), trees.len());
            return Err(example.fault(format!("marking needs two trees, and finds {count} in {views}")));
        };
        for ((view, slot, tree), (_, _, partner)) in [(first, second), (second, first)] {
            let shared = self.words(partner).map(|(_, word)| word).collect();
            example.views[*view].items[*slot] = Item::Tree(self.marked(tree, &shared));
        }
        Ok(())
    }

    fn words(&self, tree: &Tree) -> impl Iterator<Item = (usize, String)> {
        let spelled = |position: usize| {
            (position, bare_word(tree.node(position).label().composed().as_str()).to_lowercase())
        };
        word_positions(tree).into_iter().map(spelled).filter(|(_, word)| {
            let is_bracket = BRACKETS.iter().any(|(_, escape)| escape.eq_ignore_ascii_case(word));
            word.contains(char::is_alphanumeric) && !is_bracket && !self.stop_words.contains(word)
        })
    }

    fn marked(&self, tree: &Tree, shared: &BTreeSet<String>) -> Tree {
        // How many of the nodes above each node are to be marked.
        let mut reach = vec![0; tree.node_count()];
        for (position, _) in self.words(tree).filter(|(_, word)| shared.contains(word)) {
            reach[position] = self.levels;
        }
        let mut labels: Vec<Label> = tree.nodes().map(|node| node.label()).collect();
        for node in tree.nodes().rev() {
            if let Some(from_below @ 1..) = node.children().map(|child| reach[child.index()]).max() {
                labels[node.index()] = Label::new(&format!("REL-{}", node.label()));
                reach[node.index()] = reach[node.index()].max(from_below - 1);
            }
        }
        tree.relabelled(&labels)
    }
}
