//! What a learner sees of one case: named views, each a list of trees, vectors or texts.

mod graph;
mod marking;
mod number;
mod views;

pub use graph::{Graph, GraphNode};
pub use marking::Marking;
pub(crate) use number::{dense_numbers, dense_vector, parse_feature};
pub use number::{parse_number, parse_vector, without_repeats};
use serde::{Deserialize, Serialize};
pub use views::{adopt_only_trees, listed, reads, view_names};

use crate::tree::{Label, Tree};
use crate::{Fault, Place};

/// The features of a vector that are present, each once. A dense vector's are named `1`, `2`, ….
pub type Vector = Vec<(Label, f64)>;

/// One entry of a [`View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Item {
    /// Keeps a position in the list, and adds nothing to a kernel.
    Empty,
    /// A tree.
    Tree(Tree),
    /// A vector.
    Vector(Vector),
    /// Words between spaces, or numbers that a vector kernel reads.
    Text(String),
    /// A structure that only the recursive network takes.
    #[serde(skip)]
    Graph(Graph),
}

impl Item {
    /// What it is, for a message.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Empty => "nothing",
            Self::Tree(_) => "a tree",
            Self::Vector(_) => "a vector",
            Self::Text(_) => "text",
            Self::Graph(_) => "a graph or a tree with real-valued labels",
        }
    }

    /// The tree, unless the item is empty; the error is any other item.
    pub(crate) fn tree(&self) -> Result<Option<&Tree>, &Self> {
        match self {
            Self::Tree(tree) => Ok(Some(tree)),
            Self::Empty => Ok(None),
            item => Err(item),
        }
    }
}

/// One representation of an example, such as its parse or its bag of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// How kernels refer to it.
    pub name: Label,
    /// Usually one; a pair of texts has two.
    pub items: Vec<Item>,
}

/// A case to learn from or to predict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// Its class, its value or its relevance.
    pub label: Option<String>,
    /// Examples with the same query are ranked against one another.
    pub query: Option<String>,
    /// A name that is carried to the output.
    pub id: Option<String>,
    /// What another system scored it.
    pub base_score: Option<f64>,
    /// Its representations.
    pub views: Vec<View>,
    /// Where it comes from.
    pub place: Place,
}

impl Example {
    /// An example without a label or views. Errors about it name `place`.
    pub fn new(place: Place) -> Self {
        Self { label: None, query: None, id: None, base_score: None, views: Vec::new(), place }
    }

    /// Adds `items` to the end of the view `name`, which it creates if need be.
    pub fn add(&mut self, name: impl Into<Label>, items: impl IntoIterator<Item = Item>) {
        let name = name.into();
        match self.views.iter_mut().find(|view| view.name == name) {
            Some(view) => view.items.extend(items),
            None => self.views.push(View { name, items: items.into_iter().collect() }),
        }
    }

    /// The items of the view `name`, in any letter case.
    pub fn view(&self, name: &str) -> Result<&[Item], Fault> {
        let position = self.position_of(name).ok_or_else(|| self.lacks(&format!("view {name:?}")))?;
        Ok(&self.views[position].items)
    }

    /// The label, or a fault that says that there is none.
    pub fn required_label(&self) -> Result<&str, Fault> {
        self.label.as_deref().ok_or_else(|| self.lacks("label"))
    }

    pub fn position_of(&self, name: &str) -> Option<usize> {
        let names = || self.views.iter().map(|view| view.name.as_str());
        names()
            .position(|view| view == name)
            .or_else(|| names().position(|view| view.eq_ignore_ascii_case(name)))
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.place.clone(), cause)
    }

    pub fn lacks(&self, what: &str) -> Fault {
        let names: Vec<_> = self.views.iter().map(|view| view.name).collect();
        self.fault(format!("this example has no {what}; its views are: {}", listed(&names)))
    }

    pub fn wrong_kind(&self, view: &str, found: &Item, needed: &str) -> Fault {
        self.fault(format!("the view {view:?} holds {}, where {needed} is needed", found.kind()))
    }
}

/// The start of the label of a word in KeLP's trees, as in `LEX##dog::n`.
pub const WORD_PREFIX: &str = "LEX##";

/// The word in such a label without its type and tag; any other label as it is.
pub fn bare_word(label: &str) -> &str {
    label
        .strip_prefix(WORD_PREFIX)
        .map_or(label, |word| word.rsplit_once("::").map_or(word, |(word, _)| word))
}

/// The positions of a tree's words: its `LEX##` nodes if it has any, or else its leaves.
pub fn word_positions(tree: &Tree) -> Vec<usize> {
    let typed = tree.nodes().filter(|node| node.label().as_str().starts_with(WORD_PREFIX));
    let typed: Vec<usize> = typed.map(|node| node.index()).collect();
    if !typed.is_empty() {
        return typed;
    }
    tree.nodes().filter(|node| node.is_leaf()).map(|node| node.index()).collect()
}
