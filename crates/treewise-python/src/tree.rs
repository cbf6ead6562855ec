//! The class `treewise.Tree`. Its methods are in `tree_methods`, above the conversions that they need.

use pyo3::prelude::*;
use treewise_core::tree::{Node, Tree, TreeBuilder};

/// An immutable tree with a label on every node.
///
/// ``Tree(source)`` converts a string in brackets, an ``nltk.Tree`` or an ``ast`` node.
/// ``Tree(label, children)`` puts words and trees under a label, as in NLTK.
///
/// It is not a sequence, so NumPy and pandas keep it whole in one cell.
#[pyclass(name = "Tree", module = "treewise", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct PyTree(pub(crate) Tree);

pub(crate) fn copy_below(node: Node<'_>, builder: &mut TreeBuilder) {
    let mut open = vec![node.children()];
    while let Some(rest) = open.last_mut() {
        if let Some(child) = rest.next() {
            builder.open(child.label());
            open.push(child.children());
        } else if open.pop().is_some() && !open.is_empty() {
            builder.close();
        }
    }
}
