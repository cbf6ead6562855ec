//! Pictures of trees and of explanations, and reports.

use std::path::PathBuf;

use pyo3::prelude::*;
use treewise_core::draw::{Drawing, Format};
use treewise_core::format::{Written, check_writable, write_atomically};
use treewise_core::{Error, Result};
use treewise_learn::learn;

use crate::errors::{bad_setting, exception};
use crate::options::figures;

pub(crate) fn draw(py: Python<'_>, drawings: &[Drawing], to: &str) -> PyResult<String> {
    let format: Format = serde_json::from_value(to.into()).map_err(|_| {
        let mut names: Vec<_> = Format::ALL.iter().map(|format| format.name()).collect();
        let last = names.pop().unwrap_or_default();
        bad_setting(py, "to", &format!("must be {} or {last}, not {to:?}", names.join(", ")))
    })?;
    let mut picture = Vec::new();
    format
        .write(drawings, &mut picture)
        .map_err(|cause| cause.downcast::<Error>().map_or_else(PyErr::from, |error| exception(py, error)))?;
    Ok(String::from_utf8_lossy(&picture).into_owned())
}

#[pyclass(module = "treewise._native", frozen)]
pub(crate) struct Explanation(pub(crate) learn::Explanation);

#[pymethods]
impl Explanation {
    fn figures<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        figures(py, &self.0)
    }

    fn draw(&self, py: Python<'_>, to: &str) -> PyResult<String> {
        draw(py, &self.0.drawings().map_err(|error| exception(py, error))?, to)
    }
}

/// Runs `work`, and writes the page of its result to `path`, which is checked first.
pub(crate) fn with_report<T>(
    path: Option<PathBuf>,
    work: impl FnOnce() -> Result<T>,
    page: impl FnOnce(&T) -> Result<String>,
) -> Result<T> {
    let Some(path) = path else { return work() };
    Written::PAGE.check_ending(&path)?;
    check_writable(&path)?;
    let result = work()?;
    let html = page(&result)?;
    write_atomically(&path, |out| out.write_all(html.as_bytes())).map(|()| result)
}
