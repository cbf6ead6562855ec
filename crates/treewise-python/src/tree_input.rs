//! Whatever Python gives as a tree or a treebank.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use treewise_core::format::{Input, OnMalformed, PlacedTree, ToInput, Treebank};
use treewise_core::settings::Value;
use treewise_core::tree::{Label, Tree, TreeBuilder};
use treewise_core::{Error, Fault, Place, Result, parallel};
use treewise_grammar::Induction;

use crate::errors::{bad_input, exception, wrong_type};
use crate::job::Context;
use crate::tree::{PyTree, copy_below};

pub(crate) const A_TREE: &str = "a tree: a string in brackets, a treewise.Tree, an nltk.Tree or an ast node";

/// A tree, or text that is read later, outside the GIL.
#[derive(Clone)]
pub(crate) enum Given {
    Text(String),
    Tree(Tree),
}

impl Given {
    /// `None` for a value of any other type.
    pub(crate) fn of(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Option<Self>> {
        let py = value.py();
        Ok(Some(if let Ok(text) = value.cast::<PyString>() {
            Self::Text(text_of(text, source)?.to_owned())
        } else if let Ok(tree) = value.cast::<PyTree>() {
            Self::Tree(tree.get().0.clone())
        } else if let Some(label) = nltk_label(value)? {
            Self::Tree(grow(label, value, source)?)
        } else if value.hasattr(intern!(py, "_attributes"))?
            && value.is_instance(&py.import("ast")?.getattr("AST")?)?
        {
            let tree = py.import("treewise._syntax")?.call_method1("from_ast", (value,))?;
            Self::Tree(tree.cast::<PyTree>()?.get().0.clone())
        } else {
            return Ok(None);
        }))
    }

    pub(crate) fn required(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Self> {
        Self::of(value, source)?.ok_or_else(|| wrong_type(value, source, A_TREE))
    }

    pub(crate) fn tree(&self, source: &str) -> Result<Tree> {
        let relocate = |error| match error {
            Error::Input(mut fault) => {
                fault.place.source = source.into();
                Error::Input(fault)
            }
            error => Fault::at(Place::new(source, 1), error.to_string()).into(),
        };
        match self {
            Self::Text(text) => text.parse().map_err(relocate),
            Self::Tree(tree) => Ok(tree.clone()),
        }
    }
}

pub(crate) fn text_of<'a>(text: &'a Bound<'_, PyString>, source: &str) -> PyResult<&'a str> {
    text.to_str()
        .map_err(|_| bad_input(text.py(), source, "this text holds a lone surrogate, which is not Unicode"))
}

/// By its shape, so that NLTK need not be installed.
fn nltk_label(value: &Bound<'_, PyAny>) -> PyResult<Option<Label>> {
    let name = intern!(value.py(), "label");
    if !value.is_instance_of::<PyList>() || !value.hasattr(name)? {
        return Ok(None);
    }
    Ok(Some(Label::new(value.call_method0(name)?.str()?.to_str()?)))
}

/// The tree of `root` over `children`: words, pairs of a word and its tag, and trees of either kind.
pub(crate) fn grow(root: Label, children: &Bound<'_, PyAny>, source: &str) -> PyResult<Tree> {
    let mut builder = TreeBuilder::new(root);
    let mut open = vec![(children.as_ptr(), children.try_iter()?)];
    let mut ancestors = HashSet::from([children.as_ptr()]);
    while let Some((parent, rest)) = open.last_mut() {
        let Some(child) = rest.next().transpose()? else {
            ancestors.remove(parent);
            open.pop();
            builder.close();
            continue;
        };
        if let Ok(word) = child.cast::<PyString>() {
            builder.leaf(Label::new(text_of(word, source)?));
        } else if let Some(label) = nltk_label(&child)? {
            if !ancestors.insert(child.as_ptr()) {
                return Err(bad_input(child.py(), source, "this tree contains itself"));
            }
            builder.open(label);
            open.push((child.as_ptr(), child.try_iter()?));
        } else if let Ok(tree) = child.cast::<PyTree>() {
            let root = tree.get().0.root();
            builder.open(root.label());
            copy_below(root, &mut builder);
            builder.close();
        } else if let Ok((word, tag)) = child.extract::<(String, String)>() {
            builder.open(Label::new(&tag));
            builder.leaf(Label::new(&word));
            builder.close();
        } else {
            return Err(wrong_type(&child, source, "a word, a (word, tag) pair or a tree as a child"));
        }
    }
    Ok(builder.finish())
}

/// From each node's label and depth, parents first.
#[pyfunction]
pub(crate) fn tree_from_preorder(nodes: Vec<(String, usize)>) -> PyResult<PyTree> {
    let ((root, _), rest) = nodes.split_first().ok_or_else(|| PyValueError::new_err("there are no nodes"))?;
    let (mut builder, mut level) = (TreeBuilder::new(Label::new(root)), 0);
    for (label, depth) in rest {
        (*depth..=level).for_each(|_| builder.close());
        builder.open(Label::new(label));
        level = *depth;
    }
    Ok(PyTree(builder.finish()))
}

/// A path and how to read it, as in `treewise._inputs.TextFile`.
pub(crate) struct TextFile(Input);

impl<'py> FromPyObject<'_, 'py> for TextFile {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (path, reading): (PathBuf, Bound<'py, PyDict>) = value.extract()?;
        let mut input = Input::new(path);
        (input.encoding, input.format) = (parsed(&reading, "encoding")?, parsed(&reading, "format")?);
        (input.separator, input.sheet) = (parsed(&reading, "separator")?, keyword(&reading, "sheet")?);
        (input.quoting, input.comma) = (chosen(&reading, "quoting")?, chosen(&reading, "comma")?);
        Ok(Self(input))
    }
}

fn keyword(reading: &Bound<'_, PyDict>, name: &str) -> PyResult<Option<String>> {
    Ok(reading.get_item(name)?.filter(|value| !value.is_none()).map(|value| value.to_string()))
}

fn chosen<T: Value>(reading: &Bound<'_, PyDict>, name: &'static str) -> PyResult<Option<T>> {
    let choose = |text: String| {
        let names = Vec::from_iter(T::KIND.choices().iter().map(|choice| choice.name)).join(", ");
        let refusal = Error::setting(name, format!("must be one of {names}, not {text:?}"));
        serde_json::from_value(text.into()).map_err(|_| exception(reading.py(), refusal))
    };
    keyword(reading, name)?.map(choose).transpose()
}

fn parsed<T: FromStr<Err = Error>>(reading: &Bound<'_, PyDict>, name: &str) -> PyResult<Option<T>> {
    keyword(reading, name)?
        .map(|text| text.parse())
        .transpose()
        .map_err(|error| exception(reading.py(), error))
}

impl ToInput for TextFile {
    fn to_input(&self) -> Input {
        self.0.clone()
    }
}

/// Files of trees, or trees with the name of the argument that holds them.
pub(crate) enum TreeSource {
    Paths(Vec<TextFile>),
    Trees(Vec<(String, Given)>),
}

/// What `treewise._inputs.tree_source` makes: a name, and either paths or trees.
impl<'py> FromPyObject<'_, 'py> for TreeSource {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (name, paths, trees): (String, Vec<TextFile>, Vec<Bound<'py, PyAny>>) = value.extract()?;
        if !paths.is_empty() {
            return Ok(Self::Paths(paths));
        }
        let given = |(number, tree)| {
            let source = format!("{name}[{number}]");
            Given::required(tree, &source).map(|given| (source, given))
        };
        trees.iter().enumerate().map(given).collect::<PyResult<_>>().map(Self::Trees)
    }
}

pub(crate) fn on_malformed(skip_bad: bool) -> OnMalformed {
    if skip_bad { OnMalformed::Skip } else { OnMalformed::Stop }
}

impl TreeSource {
    /// What `convert` makes of the trees, with a warning for each that it skips.
    pub(crate) fn converted<T>(
        &self,
        skip_bad: bool,
        context: &Context,
        convert: impl FnOnce(&Treebank, OnMalformed) -> Result<(T, Vec<Fault>)>,
    ) -> Result<T> {
        let (converted, skipped) = convert(&self.read(None, skip_bad, context)?, on_malformed(skip_bad))?;
        context.warn_skipped(&skipped);
        Ok(converted)
    }

    pub(crate) fn prepared(
        &self,
        induction: &Induction,
        skip_bad: bool,
        context: &Context,
    ) -> Result<Vec<Tree>> {
        self.converted(skip_bad, context, |treebank, on_malformed| induction.prepare(treebank, on_malformed))
    }

    pub(crate) fn read(&self, view: Option<&str>, skip_bad: bool, context: &Context) -> Result<Treebank> {
        let treebank = match self {
            Self::Paths(paths) => Treebank::read_view(paths, view, on_malformed(skip_bad))?,
            Self::Trees(trees) => {
                let placed = |(source, given): &(String, Given)| {
                    given.tree(source).map(|tree| PlacedTree::new(tree, Place::new(source.as_str(), 1)))
                };
                let mut treebank = Treebank::default();
                for tree in parallel::map(trees, placed) {
                    match tree {
                        Err(Error::Input(fault)) if skip_bad => treebank.skipped.push(*fault),
                        tree => treebank.trees.push(tree?),
                    }
                }
                treebank
            }
        };
        context.warn(&treebank.notes);
        context.warn_skipped(&treebank.skipped);
        Ok(treebank)
    }
}
