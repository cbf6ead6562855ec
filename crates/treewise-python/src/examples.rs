//! The columns of a Python table, as the library's examples.

use std::collections::HashSet;
use std::sync::Arc;

use pyo3::exceptions::{PyBaseException, PyException};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyList, PyString};
use treewise_core::example::{Example, Item, Vector, View, adopt_only_trees, starts_as_tree, view_names};
use treewise_core::format::{OnMalformed, Treebank};
use treewise_core::tree::{Label, TreeBuilder};
use treewise_core::{Error, Place, Result, parallel};
use treewise_learn::kernel::may_read_text;

use crate::errors::{bad_input, exception, wrong_type};
use crate::graph::PyGraph;
use crate::job::Job;
use crate::tree::PyTree;
use crate::tree_input::{A_TREE, Given};

const A_CELL: &str = "a tree, text, a number, a vector or a list of these";

enum Part {
    Given(Given),
    Item(Item),
    /// With its length.
    Dense(Vector, usize),
}

struct Cell {
    source: String,
    /// None if the cell is blank.
    parts: Vec<Part>,
}

/// For each column with a cell that cannot be read, its name and the first such error.
type Faults = Vec<(String, Py<PyBaseException>)>;

struct Column {
    name: Label,
    cells: Vec<Cell>,
    holds_trees: bool,
}

/// Examples without labels. They pickle, so that Dask can send them.
#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Examples(pub(crate) Arc<Vec<Example>>);

fn finite(value: &Bound<'_, PyAny>, source: &str) -> PyResult<f64> {
    let number = value.extract::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| wrong_type(value, source, "a finite number"))
}

/// A tree, a graph, a text, a dict of features or `None`.
fn single(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Option<Part>> {
    if let Ok(features) = value.cast::<PyDict>() {
        let feature = |(name, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| {
            Ok((Label::new(name.str()?.to_str()?), finite(&value, source)?))
        };
        let vector: Vector = features.iter().map(feature).collect::<PyResult<_>>()?;
        return Ok(Some(Part::Item(Item::Vector(vector))));
    }
    if value.is_none() {
        return Ok(Some(Part::Item(Item::Empty)));
    } else if let Ok(graph) = value.cast::<PyGraph>() {
        return Ok(Some(Part::Item(graph.get().item.clone())));
    }
    Ok(Given::of(value, source)?.map(Part::Given))
}

fn parts_of(value: &Bound<'_, PyAny>, source: &str, in_table: bool) -> PyResult<Vec<Part>> {
    if value.is_none() || value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan()) {
        return if in_table { Ok(Vec::new()) } else { Err(wrong_type(value, source, A_TREE)) };
    }
    if let Some(part) = single(value, source)? {
        return Ok(vec![part]);
    }
    let refusal = || wrong_type(value, source, if in_table { A_CELL } else { A_TREE });
    let Some(members) = value.try_iter().ok().filter(|_| !value.is_instance_of::<PyBytes>()) else {
        // As text, which is how a file's column of numbers is held.
        let number = finite(value, source).ok().filter(|_| in_table).ok_or_else(refusal)?;
        return Ok(vec![Part::Item(Item::Text(number.to_string()))]);
    };
    let members = members.collect::<PyResult<Vec<_>>>()?;
    let is_number =
        |member: &Bound<'_, PyAny>| !member.is_instance_of::<PyString>() && member.extract::<f64>().is_ok();
    if members.first().is_some_and(is_number) {
        let feature =
            |(value, position): (_, usize)| Ok((Label::new(&position.to_string()), finite(value, source)?));
        let mut vector: Vector = members.iter().zip(1..).map(feature).collect::<PyResult<_>>()?;
        vector.retain(|&(_, value)| value != 0.0);
        return Ok(vec![Part::Dense(vector, members.len())]);
    }
    let part = |member| single(member, source)?.ok_or_else(|| wrong_type(member, source, A_TREE));
    members.iter().map(part).collect()
}

/// Takes the place of a cell that cannot be read, so that a kernel picks its column if it would have.
fn stand_in(value: &Bound<'_, PyAny>) -> Item {
    let members = value.cast::<PyDict>().map_or_else(|_| value.clone(), |dict| dict.values().into_any());
    let first = members.try_iter().ok().and_then(|mut members| members.next()?.ok());
    match first.filter(|_| !value.is_instance_of::<PyBytes>()) {
        _ if value.is_instance_of::<PyList>() && value.hasattr("label").unwrap_or(false) => any_tree(),
        Some(first) if first.is_instance_of::<PyTree>() => any_tree(),
        Some(first) if first.extract::<f64>().is_ok() => Item::Vector(vec![(Label::new("1"), 1.0)]),
        _ => Item::Empty,
    }
}

fn any_tree() -> Item {
    Item::Tree(TreeBuilder::new(Label::new("?")).finish())
}

impl Column {
    /// As in a file, a column holds trees if most of its cells look so.
    fn new(name: &str, cells: Vec<Cell>, needs_trees: bool) -> Self {
        let vote = |cell: &Cell| match cell.parts.first() {
            Some(Part::Given(Given::Text(text))) if !starts_as_tree(text.trim_start()) => -1,
            Some(Part::Given(_)) => 1,
            _ => 0,
        };
        let holds_trees = needs_trees || cells.iter().map(vote).sum::<isize>() >= 0;
        Self { name: Label::new(name), holds_trees, cells }
    }

    fn items(&self, Cell { source, parts }: &Cell, in_table: bool) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for part in parts {
            match (part, items.last_mut()) {
                (Part::Item(item), _) => items.push(item.clone()),
                (Part::Dense(vector, _), _) => items.push(Item::Vector(vector.clone())),
                (Part::Given(Given::Text(word)), Some(Item::Text(text))) if !self.holds_trees => {
                    text.extend([" ", word]);
                }
                (Part::Given(Given::Text(text)), _) if !self.holds_trees => {
                    items.push(Item::Text(text.clone()))
                }
                // A table's cell may hold a pair of trees.
                (Part::Given(Given::Text(text)), _) if in_table && text.trim_start().starts_with('(') => {
                    let trees = Treebank::parse(text, source, OnMalformed::Stop)?.trees;
                    items.extend(trees.into_iter().map(|placed| Item::Tree(placed.tree)));
                }
                (Part::Given(given), _) => items.push(Item::Tree(given.tree(source)?)),
            }
        }
        Ok(items)
    }
}

/// The example of a row, and the columns in which its trees are malformed.
fn example(name: &str, row: usize, columns: &[Column], in_table: bool) -> (Example, Vec<(Label, Error)>) {
    let (mut example, mut malformed) = (Example::new(Place::new(format!("{name}[{row}]"), 1)), Vec::new());
    example.id = Some(row.to_string());
    for column in columns.iter().filter(|column| !column.cells[row].parts.is_empty()) {
        let items = column.items(&column.cells[row], in_table).unwrap_or_else(|error| {
            malformed.push((column.name, error));
            vec![any_tree()]
        });
        let length =
            if let [Part::Dense(_, length)] = column.cells[row].parts[..] { Some(length) } else { None };
        example.views.push(View { name: column.name, items, length });
    }
    (example, malformed)
}

#[pymethods]
impl Examples {
    /// `name` is the argument's, for errors. Outside a table, there is one column.
    ///
    /// The caller must raise the fault of any column that is going to be read.
    #[staticmethod]
    fn from_columns(
        name: String,
        columns: Vec<(String, Vec<Bound<'_, PyAny>>)>,
        in_table: bool,
        kernel: &str,
        job: Job<'_>,
    ) -> PyResult<(Self, Faults)> {
        let (py, count) = (job.py(), columns.first().map_or(0, |(_, cells)| cells.len()));
        // Unless the kernel can read text, a string in a plain list is a tree or else an error.
        let needs_trees = !in_table && !may_read_text(kernel);
        let (mut given, mut faults) = (Vec::new(), Faults::new());
        let mut note = |view: &str, fault: PyErr| {
            if faults.iter().all(|(known, _)| known != view) {
                faults.push((view.to_owned(), fault.into_value(py)));
            }
        };
        for (view, values) in &columns {
            if values.len() != count {
                return Err(bad_input(py, &name, "its columns differ in length"));
            }
            let mut cells = Vec::with_capacity(count);
            for (row, value) in values.iter().enumerate() {
                py.check_signals()?;
                let source =
                    if in_table { format!("{name}[{row}]['{view}']") } else { format!("{name}[{row}]") };
                let parts = match parts_of(value, &source, in_table) {
                    Err(fault) if in_table && fault.is_instance_of::<PyException>(py) => {
                        note(view, fault);
                        vec![Part::Item(stand_in(value))]
                    }
                    parts => parts?,
                };
                cells.push(Cell { source, parts });
            }
            given.push(Column::new(view, cells, needs_trees));
        }
        let (examples, malformed): (Vec<_>, Vec<_>) = job.run("", move |_| {
            Ok(parallel::map(0..count, |row| example(&name, row, &given, in_table)).into_iter().unzip())
        })?;
        let mut seen = HashSet::new();
        for (view, error) in malformed.into_iter().flatten().filter(|(view, _)| seen.insert(*view)) {
            note(view.as_str(), exception(py, error));
        }
        Ok((Self(Arc::new(examples)), faults))
    }

    #[new]
    fn from_json(py: Python<'_>, json: &str) -> PyResult<Self> {
        let examples =
            serde_json::from_str(json).map_err(|cause| exception(py, Error::Data(cause.to_string())))?;
        Ok(Self(Arc::new(examples)))
    }

    fn __getnewargs__(&self) -> (String,) {
        (serde_json::json!(*self.0).to_string(),)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn views(&self) -> Vec<&'static str> {
        view_names(&*self.0, |_| true).into_iter().map(Label::as_str).collect()
    }

    fn tree_views(&self) -> Vec<&'static str> {
        view_names(&*self.0, Item::is_structure).into_iter().map(Label::as_str).collect()
    }

    /// With their only trees under the name `view`, if they lack it; and the name that those had.
    fn adopted_as(&self, view: &str) -> Option<(Self, &'static str)> {
        let mut examples = self.0.to_vec();
        adopt_only_trees(&mut examples, view).map(|old| (Self(Arc::new(examples)), old.as_str()))
    }

    fn take(&self, rows: Vec<usize>) -> Self {
        Self(Arc::new(rows.into_iter().filter_map(|row| self.0.get(row).cloned()).collect()))
    }
}
