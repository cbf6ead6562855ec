//! The methods of `treewise.Tree`.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};
use treewise_core::draw::Drawing;
use treewise_core::tree::{Label, Node, TreeBuilder, Visit};

use crate::errors::{exception, wrong_type};
use crate::pictures::draw;
use crate::tree::{PyTree, copy_below};
use crate::tree_input::{Given, grow, text_of};

const SOURCE: &str = "<tree>";
/// A larger picture would stall a notebook, which then shows the text.
const MAX_NODES_SHOWN: usize = 5000;

fn subtree(node: Node<'_>) -> PyTree {
    let mut builder = TreeBuilder::new(node.label());
    copy_below(node, &mut builder);
    PyTree(builder.finish())
}

#[pymethods]
impl PyTree {
    #[new]
    #[pyo3(signature = (source, children=None, /))]
    fn new(source: &Bound<'_, PyAny>, children: Option<&Bound<'_, PyAny>>) -> PyResult<Self> {
        let Some(children) = children else {
            let tree = Given::required(source, SOURCE)?.tree(SOURCE);
            return tree.map(Self).map_err(|error| exception(source.py(), error));
        };
        let label = source.cast::<PyString>().map_err(|_| wrong_type(source, SOURCE, "a label"))?;
        if children.is_instance_of::<PyString>() {
            return Err(wrong_type(children, SOURCE, "a list of children"));
        }
        grow(Label::new(text_of(label, SOURCE)?), children, SOURCE).map(Self)
    }

    /// The label of the root.
    fn label(&self) -> &'static str {
        self.0.root().label().as_str()
    }

    /// The root's children: a string for a leaf, and a tree for any other.
    fn children<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let convert = |child: Node<'_>| match child.is_leaf() {
            true => child.label().as_str().into_bound_py_any(py),
            false => subtree(child).into_bound_py_any(py),
        };
        self.0.root().children().map(convert).collect()
    }

    /// The leaves, from left to right.
    fn leaves(&self) -> Vec<&'static str> {
        self.0.leaves().map(Label::as_str).collect()
    }

    /// Each leaf with the label of its parent.
    fn pos(&self) -> Vec<(&'static str, &'static str)> {
        let mut pairs: Vec<_> = (self.0.nodes())
            .flat_map(|node| node.children().filter(|child| child.is_leaf()).map(move |leaf| (leaf, node)))
            .collect();
        pairs.sort_by_key(|(leaf, _)| leaf.index());
        pairs.into_iter().map(|(leaf, parent)| (leaf.label().as_str(), parent.label().as_str())).collect()
    }

    /// The tree under each node that is not a leaf, parents first; with ``label``, only under those nodes.
    #[pyo3(signature = (label=None))]
    fn subtrees(&self, label: Option<&Bound<'_, PyAny>>) -> PyResult<Vec<Self>> {
        // NLTK takes a function here.
        let needed = "a label (for another test, filter the list of all subtrees)";
        let label =
            label.map(|value| value.extract::<String>().map_err(|_| wrong_type(value, "label", needed)));
        let label = label.transpose()?;
        let fits = |node: &Node<'_>| {
            !node.is_leaf() && label.as_deref().is_none_or(|label| label == node.label().as_str())
        };
        Ok(self.0.nodes().filter(fits).map(subtree).collect())
    }

    /// The number of nodes on the longest way from the root to a leaf, as in NLTK.
    fn height(&self) -> usize {
        self.0.height() + 1
    }

    /// The number of nodes, leaves included.
    fn node_count(&self) -> usize {
        self.0.node_count()
    }

    /// Without empty elements, function tags and the wrapper at the root; ``None`` if no word is left.
    fn cleaned(&self) -> Option<Self> {
        self.0.cleaned().map(Self)
    }

    /// The same tree as an ``nltk.Tree``.
    fn to_nltk<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let class = py.import("nltk")?.getattr("Tree")?;
        let (mut done, mut starts) = (Vec::new(), Vec::new());
        for visit in self.0.walk() {
            match visit {
                Visit::Enter(_) => starts.push(done.len()),
                Visit::Leave(node) => {
                    let (label, start) = (node.label().as_str(), starts.pop().unwrap_or(0));
                    let tree = match node.is_leaf() && node.index() > 0 {
                        true => label.into_bound_py_any(py)?,
                        false => class.call1((label, done.split_off(start)))?,
                    };
                    done.push(tree);
                }
            }
        }
        Ok(done.swap_remove(0))
    }

    /// A picture: ``"text"``, ``"svg"`` or ``"tikz"``.
    #[pyo3(signature = (to="text"))]
    fn draw(&self, py: Python<'_>, to: &str) -> PyResult<String> {
        draw(py, &[Drawing::new(&self.0)], to)
    }

    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<Option<String>> {
        (self.0.node_count() <= MAX_NODES_SHOWN).then(|| self.draw(py, "svg")).transpose()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Tree({})", PyString::new(py, &self.__str__()).repr()?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.__str__(),))
    }
}
