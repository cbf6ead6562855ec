//! The class `treewise.Graph`.

use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::json;
use treewise_core::Place;
use treewise_core::example::{GraphNode, Item};
use treewise_core::format::read_json_structure;

use crate::errors::{exception, wrong_type};

/// An ordered acyclic graph, or a tree whose nodes carry numbers, for ``RecursiveClassifier``.
///
/// ``Graph(structure)`` takes a dict, a list or JSON text, as a file of JSON Lines has them: nested nodes with
/// ``label``, ``features`` and ``children``, or ``{"nodes": [...]}``, where ``children`` are the ``id`` of others.
#[pyclass(name = "Graph", module = "treewise", frozen, eq)]
pub(crate) struct PyGraph {
    text: String,
    pub(crate) item: Item,
}

impl PartialEq for PyGraph {
    fn eq(&self, other: &Self) -> bool {
        self.item == other.item
    }
}

impl PyGraph {
    pub(crate) fn of_nodes(nodes: &[GraphNode]) -> Self {
        let node = |(id, node): (usize, &GraphNode)| json!({ "id": id, "label": node.label, "features": node.features, "children": node.children });
        let text = json!({ "nodes": Vec::from_iter(nodes.iter().enumerate().map(node)) }).to_string();
        Self { text, item: Item::Graph(nodes.to_vec()) }
    }
}

#[pymethods]
impl PyGraph {
    #[new]
    #[pyo3(signature = (structure, /))]
    fn new(structure: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = structure.py();
        let text: String = match structure.is_instance_of::<PyString>() {
            true => structure.extract()?,
            false => py
                .import("treewise._settings")?
                .call_method1("as_json", ("structure", structure))
                .map_err(|_| {
                    wrong_type(structure, "structure", "dicts and lists of strings and finite numbers")
                })?
                .extract()?,
        };
        let item = read_json_structure(&text, Place::new("structure", 1));
        Ok(Self { item: item.map_err(|fault| exception(py, fault.into()))?, text })
    }

    /// Its structure as dicts and lists.
    fn structure<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (&self.text,))
    }

    fn __getnewargs__(&self) -> (&str,) {
        (&self.text,)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("Graph({})", PyString::new(py, &self.text).repr()?))
    }
}
