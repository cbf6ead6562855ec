//! The library's errors and notes, as the exceptions and warnings of `treewise.errors`.

use std::io::{self, ErrorKind};

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use treewise_core::{Error, Fault, Place};

const MODULE: &str = "treewise.errors";

fn raise<'py>(py: Python<'py>, class: &str, arguments: impl PyCallArgs<'py>) -> PyErr {
    let exception = py.import(MODULE).and_then(|module| module.call_method1(class, arguments));
    exception.map_or_else(|failure| failure, PyErr::from_value)
}

fn raise_fault(py: Python<'_>, class: &str, Fault { place, cause, excerpt, .. }: Fault) -> PyErr {
    raise(py, class, (cause, &*place.source, place.line, place.column, excerpt))
}

/// The operating system's number, from `error` or from what it wraps.
fn system_code(error: &io::Error) -> Option<i32> {
    error.raw_os_error().or_else(|| system_code(std::error::Error::source(error)?.downcast_ref()?))
}

pub(crate) fn exception(py: Python<'_>, error: Error) -> PyErr {
    match error {
        Error::Input(fault) => raise_fault(py, "InputError", *fault),
        Error::File { path, cause, io_error, .. } => {
            let (kind, code) =
                (io_error.as_ref().map(io::Error::kind), io_error.as_ref().and_then(system_code));
            let (is_missing, is_folder) =
                (kind == Some(ErrorKind::NotFound), kind == Some(ErrorKind::IsADirectory));
            raise(py, "_file_error", (cause, path.as_os_str(), code, is_missing, is_folder))
        }
        Error::Setting { name, cause, .. } => bad_setting(py, name, &cause),
        Error::Overflow(cause) => raise(py, "NumericError", (cause,)),
        Error::Data(cause) => raise(py, "DataError", (cause,)),
        error => raise(py, "TreewiseError", (error.to_string(),)),
    }
}

pub(crate) fn bad_setting(py: Python<'_>, name: &str, cause: &str) -> PyErr {
    raise(py, "SettingError", (cause, name))
}

/// `found`, at the place `source`, is not what is `needed`.
pub(crate) fn wrong_type(found: &Bound<'_, PyAny>, source: &str, needed: &str) -> PyErr {
    let shown = found.repr().map(|text| text.to_string()).unwrap_or_default();
    let kind = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    let shown = if shown.chars().count() > 40 { format!("a value of the type {kind}") } else { shown };
    let fault = Fault::at(Place::new(source, 1), format!("expected {needed}, not {shown}"));
    raise_fault(found.py(), "InputTypeError", fault)
}

pub(crate) fn bad_input(py: Python<'_>, source: &str, cause: &str) -> PyErr {
    exception(py, Fault::at(Place::new(source, 1), cause).into())
}

pub(crate) fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    py.import(MODULE)?.call_method1("_warn", (message,)).map(drop)
}
