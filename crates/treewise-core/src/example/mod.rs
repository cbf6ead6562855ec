//! What a learner sees of one case: named views, each a list of trees, vectors or texts.

mod graph;
mod marking;
mod number;

use std::sync::Arc;

pub use graph::GraphNode;
pub(crate) use graph::tree_or_graph;
use indexmap::IndexSet;
pub use marking::Marking;
pub use number::{
    dense_numbers, parse_number, parse_truth, parse_vector, starts_as_tree, with_decimal_point,
    without_repeats,
};
pub(crate) use number::{dense_vector, parse_feature};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::tree::{Label, Node, Tree, composed, is_wrapper};
use crate::{Fault, Place};

// The views of formats that do not name theirs.
pub const TREES: &str = "tree";
pub const VECTORS: &str = "vector";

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
    /// A directed acyclic graph, for the recursive network. Each node follows its children, so the root is last.
    Graph(Vec<GraphNode>),
    /// An encoder's vectors, end to end and in eight bits. A model makes these for itself.
    #[doc(hidden)]
    Encoded(Vec<i8>),
}

impl Item {
    #[doc(hidden)]
    pub fn tree(&self) -> Option<&Tree> {
        if let Self::Tree(tree) = self { Some(tree) } else { None }
    }

    #[doc(hidden)]
    pub fn is_structure(&self) -> bool {
        matches!(self, Self::Tree(_) | Self::Graph(_))
    }
}

/// One representation of an example, such as its parse or its bag of words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub name: Label,
    /// Usually one; a pair of texts has two.
    pub items: Vec<Item>,
    /// The length of its vectors, if they were written densely. They do not keep their zeros.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
}

impl View {
    /// The length of its vectors, if they were written densely or are a text of numbers.
    pub fn dense_length(&self) -> Option<usize> {
        match &self.items[..] {
            [Item::Text(text), ..] => number::dense_length(text),
            _ => self.length,
        }
    }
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
    /// Examples of one group, such as a document, stay in one fold.
    #[serde(skip)]
    pub group: Option<Arc<str>>,
    /// How much it counts in training.
    #[serde(skip, default = "full_weight")]
    pub weight: f64,
    /// Its representations.
    pub views: Vec<View>,
    /// Where it comes from. It is serialised with its file's name alone.
    #[serde(serialize_with = "without_folders")]
    pub place: Place,
}

fn full_weight() -> f64 {
    1.0
}

/// A model holds examples, and its author's folders are no business of those who get it.
fn without_folders<S: serde::Serializer>(place: &Place, out: S) -> Result<S::Ok, S::Error> {
    let name = std::path::Path::new(&*place.source).file_name().unwrap_or_default().to_string_lossy();
    Place { source: name.into(), ..*place }.serialize(out)
}

impl Example {
    /// An example without a label or views. Errors about it name `place`.
    pub fn new(place: Place) -> Self {
        Self {
            label: None,
            query: None,
            id: None,
            base_score: None,
            group: None,
            weight: full_weight(),
            views: Vec::new(),
            place,
        }
    }

    /// Adds `items` to the end of the view `name`, which it creates if need be.
    pub fn add(&mut self, name: impl Into<Label>, items: impl IntoIterator<Item = Item>) {
        let name = name.into();
        match self.views.iter_mut().find(|view| view.name == name) {
            Some(view) => view.items.extend(items),
            None => {
                // Most examples have one view, and there may be millions.
                self.views.reserve_exact(usize::from(self.views.is_empty()));
                self.views.push(View { name, items: items.into_iter().collect(), length: None });
            }
        }
    }

    /// The items of the view `name`, in any letter case.
    pub fn view(&self, name: &str) -> Result<&[Item], Fault> {
        let position = self.position_of(name).ok_or_else(|| self.lacks(&format!("view {name:?}")))?;
        Ok(&self.views[position].items)
    }

    /// The id, or else `number`, which is the example's place from 1.
    #[doc(hidden)]
    pub fn id_or(&self, number: usize) -> String {
        self.id.clone().unwrap_or_else(|| number.to_string())
    }

    /// The label, or a fault that says that there is none.
    #[doc(hidden)]
    pub fn required_label(&self) -> Result<&str, Fault> {
        self.label.as_deref().ok_or_else(|| self.lacks("label"))
    }

    #[doc(hidden)]
    pub fn position_of(&self, name: &str) -> Option<usize> {
        let names = || self.views.iter().map(|view| view.name.as_str());
        let in_any_case = || names().position(|view| view.eq_ignore_ascii_case(name));
        let in_any_spelling = || names().position(|view| composed(view) == composed(name));
        names().position(|view| view == name).or_else(in_any_case).or_else(in_any_spelling)
    }

    #[doc(hidden)]
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault::at(self.place.clone(), cause)
    }

    #[doc(hidden)]
    pub fn lacks(&self, what: &str) -> Fault {
        let names: Vec<_> = self.views.iter().map(|view| view.name).collect();
        self.fault(format!("this example has no {what}; its views are: {}", listed(&names)))
    }

    #[doc(hidden)]
    pub fn wrong_kind(&self, view: &str, found: &Item, needed: &str) -> Fault {
        let kind = match found {
            Item::Empty => "nothing",
            Item::Tree(_) => "a tree",
            Item::Vector(_) | Item::Encoded(_) => "a vector",
            Item::Text(_) => "text",
            Item::Graph(_) => "a graph or a tree with real-valued labels",
        };
        self.fault(format!("the view {view:?} holds {kind}, where {needed} is needed"))
    }

    /// The tree that an item of `view` must be, unless it is empty.
    pub(crate) fn tree_in<'a>(&self, view: &str, item: &'a Item) -> Result<Option<&'a Tree>, Fault> {
        match item {
            Item::Tree(tree) => Ok(Some(tree)),
            Item::Empty => Ok(None),
            _ => Err(self.wrong_kind(view, item, "a tree")),
        }
    }
}

/// The root, or the only phrase in a wrapper.
pub fn top_phrase(tree: &Tree) -> Node<'_> {
    let root = tree.root();
    let wraps = is_wrapper(root.label().as_str()) && root.children().count() == 1;
    root.children().next().filter(|child| wraps && !child.is_leaf()).unwrap_or(root)
}

/// Whether most have several words, and most are unlike the others.
pub fn are_sentences<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let cells: Vec<&str> = cells.collect();
    let is_long = |cell: &&&str| {
        cell.matches(' ').count() > 1 || (cell.contains(' ') && cell.ends_with(['.', '!', '?']))
    };
    2 * cells.iter().filter(is_long).collect::<FxHashSet<_>>().len() > cells.len()
}

/// The start of the label of a word in KeLP's trees, as in `LEX##dog::n`.
pub const WORD_PREFIX: &str = "LEX##";

/// The word in such a label without its type and tag; any other label as it is.
pub fn bare_word(label: &str) -> &str {
    let Some(word) = label.strip_prefix(WORD_PREFIX) else { return label };
    word.rsplit_once("::").map_or(word, |(word, _)| word)
}

/// The positions of a tree's words: its `LEX##` nodes if it has any, or else its leaves.
pub fn word_positions(tree: &Tree) -> Vec<usize> {
    let is_typed = |node: Node<'_>| node.label().as_str().starts_with(WORD_PREFIX);
    let has_types = tree.nodes().any(is_typed);
    let words = tree.nodes().filter(|&node| if has_types { is_typed(node) } else { node.is_leaf() });
    words.map(|node| node.index()).collect()
}

/// The views in which some example has an item that `fits`, in the order in which they appear.
pub fn view_names<'a>(
    examples: impl IntoIterator<Item = &'a Example>,
    fits: impl Fn(&Item) -> bool,
) -> Vec<Label> {
    let mut names = IndexSet::<Label, FxBuildHasher>::default();
    for view in examples.into_iter().flat_map(|example| &example.views) {
        if !names.contains(&view.name) && view.items.iter().any(&fits) {
            names.insert(view.name);
        }
    }
    names.into_iter().collect()
}

/// Whether a kernel on `view` reads the column `name`: in any letter case, and joined by `+`.
pub fn reads(view: &str, name: &str) -> bool {
    view.split('+').chain([view]).any(|part| composed(part.trim()).eq_ignore_ascii_case(&composed(name)))
}

/// For a model that reads only `view`: if the examples lack it, their only trees get its name, unless they have
/// one of their own. Gives the name that they had.
pub fn adopt_only_trees(examples: &mut [Example], view: &str) -> Option<Label> {
    let [found] = view_names(&*examples, |item| matches!(item, Item::Tree(_)))[..] else { return None };
    // KeLP numbers the views that have no name.
    let is_unnamed = found.as_str().eq_ignore_ascii_case(TREES) || found.as_str().parse::<usize>().is_ok();
    if !is_unnamed || view_names(&*examples, |_| true).iter().any(|name| reads(view, name.as_str())) {
        return None;
    }
    rename_view(examples, found.as_str(), view);
    Some(found)
}

/// Calls the view `from` by the name `to`, in place of any that has it.
pub fn rename_view(examples: &mut [Example], from: &str, to: &str) {
    let name = Label::new(to);
    for example in examples {
        let view = example.position_of(from).map(|position| example.views.remove(position));
        example.views.retain(|other| !other.name.as_str().eq_ignore_ascii_case(to));
        example.views.extend(view.map(|view| View { name, ..view }));
    }
}

pub fn listed(names: &[Label]) -> String {
    let names: Vec<&str> = names.iter().map(|name| name.as_str()).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
