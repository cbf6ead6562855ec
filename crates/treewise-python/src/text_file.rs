//! A path from Python, with the keywords that say how to read it.

use std::path::PathBuf;

use pyo3::prelude::*;
use treewise_core::format::{Encoding, Input, ToInput};

use crate::errors::exception;

/// What `treewise._inputs.TextFile` holds.
pub(crate) struct TextFile(Input);

impl<'py> FromPyObject<'_, 'py> for TextFile {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (path, encoding): (PathBuf, Option<Bound<'py, PyAny>>) = value.extract()?;
        let encoding = encoding.map(|name| name.to_string().parse::<Encoding>()).transpose();
        Ok(Self(Input::new(path).with_encoding(encoding.map_err(|error| exception(value.py(), error))?)))
    }
}

impl ToInput for TextFile {
    fn to_input(&self) -> Input {
        self.0.clone()
    }
}
