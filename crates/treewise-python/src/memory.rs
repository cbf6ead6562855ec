//! The budget of memory.

use pyo3::prelude::*;
use treewise_core::memory;

#[pyfunction]
pub(crate) fn budget() -> usize {
    memory::budget()
}

#[pyfunction]
pub(crate) fn set_budget(size: Option<usize>) {
    memory::set_budget(size);
}
