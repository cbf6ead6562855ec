//! Files of trees and of examples, as Python values.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use treewise_core::example::{Example, Item, dense_numbers};
use treewise_core::format::{Columns, Dataset, Treebank};
use treewise_core::parallel;

use crate::graph::PyGraph;
use crate::job::Job;
use crate::options::Options;
use crate::tree::PyTree;
use crate::tree_input::{TextFile, TreeSource, on_malformed};

/// Without a source, the built-in sample.
#[pyfunction]
pub(crate) fn read_trees(
    source: Option<TreeSource>,
    view: Option<String>,
    clean: bool,
    skip_bad: bool,
    job: Job<'_>,
) -> PyResult<Vec<PyTree>> {
    job.run("", move |context| {
        let read = |source: TreeSource| source.read(view.as_deref(), skip_bad, context);
        let placed = source.map_or_else(Treebank::sample, read)?.trees;
        let kept =
            parallel::map(&placed, |placed| if clean { placed.cleaned() } else { Some(placed.tree.clone()) });
        let trees: Vec<PyTree> = kept.into_iter().flatten().map(PyTree).collect();
        let wordless = placed.len() - trees.len();
        context
            .warn((wordless > 0).then(|| format!("trees left out because they hold no words: {wordless}")));
        Ok(trees)
    })
}

/// An example's views, label, query and id.
type Row<'py> = (Bound<'py, PyDict>, Option<String>, Option<String>, Option<String>);

#[pyfunction]
pub(crate) fn read_examples<'py>(
    paths: Vec<TextFile>,
    columns: &Bound<'py, PyDict>,
    skip_bad: bool,
    job: Job<'py>,
) -> PyResult<Vec<Row<'py>>> {
    let columns = Options::read(columns, |options| {
        let mut columns = Columns::default();
        (columns.label, columns.query, columns.id) =
            (options.take("label")?, options.take("query")?, options.take("id")?);
        (columns.label_from, columns.ignore_label) =
            (options.take("label_from")?, options.take("ignore_label")?);
        columns.clean = options.take("clean")? == Some(true);
        Ok(columns)
    })?;
    let examples = job.run("", move |context| {
        let dataset = Dataset::read(&paths, &columns, on_malformed(skip_bad))?.with_sure_labels()?;
        context.warn(&dataset.notes);
        context.warn_skipped(&dataset.skipped);
        Ok(dataset.examples)
    })?;
    let row = |example: Example| Ok((views(job.py(), &example)?, example.label, example.query, example.id));
    examples.into_iter().map(row).collect()
}

fn views<'py>(py: Python<'py>, example: &Example) -> PyResult<Bound<'py, PyDict>> {
    let value = |item: &Item| match item {
        Item::Tree(tree) => PyTree(tree.clone()).into_bound_py_any(py),
        Item::Text(text) => text.into_bound_py_any(py),
        Item::Vector(vector) => {
            Ok(vector.iter().map(|(name, value)| (name.as_str(), value)).into_py_dict(py)?.into_any())
        }
        Item::Graph(nodes) => PyGraph::of_nodes(nodes).into_bound_py_any(py),
        Item::Empty | Item::Encoded(_) => py.None().into_bound_py_any(py),
    };
    let views = PyDict::new(py);
    for view in &example.views {
        let cell = match &view.items[..] {
            [Item::Vector(vector)] if view.length > Some(0) => {
                dense_numbers(vector, view.length.unwrap_or_default()).into_bound_py_any(py)?
            }
            [item] if *item != Item::Empty => value(item)?,
            // A blank cell would be a missing view.
            [] => [py.None()].into_bound_py_any(py)?,
            items => items.iter().map(value).collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)?,
        };
        views.set_item(view.name.as_str(), cell)?;
    }
    Ok(views)
}
