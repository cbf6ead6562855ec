//! Keyword arguments on their way in, and figures on their way out.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;
use treewise_learn::learn::{Recipe, RecursiveSettings};

use crate::errors::bad_setting;

/// Settings by their Python names. Each is taken once; `None` leaves the library's default.
pub(crate) struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    /// Lets `build` take the settings, and refuses any that it leaves.
    pub(crate) fn read<T>(
        given: &Bound<'py, PyDict>,
        build: impl FnOnce(&Self) -> PyResult<T>,
    ) -> PyResult<T> {
        let options = Self(given.copy()?);
        let built = build(&options)?;
        match options.0.keys().iter().next() {
            Some(name) => Err(options.refuse(&name.to_string(), "is not a setting of this call")),
            None => Ok(built),
        }
    }

    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub(crate) fn refuse(&self, name: &str, cause: &str) -> PyErr {
        bad_setting(self.0.py(), name, cause)
    }

    /// Through JSON, so that names such as `max-margin` are spelt as on the command line.
    pub(crate) fn take<T: DeserializeOwned>(&self, name: &str) -> PyResult<Option<T>> {
        let value = self.0.call_method1("pop", (name, self.0.py().None()))?;
        let text = self.0.py().import("treewise._settings")?.call_method1("as_json", (name, &value))?;
        serde_json::from_str::<serde_json::Value>(text.extract()?)
            .and_then(serde_json::from_value)
            .map_err(|cause| self.refuse(name, &format!("cannot be {value:?}: {}", in_plain_words(&cause))))
    }

    pub(crate) fn set<T: DeserializeOwned>(&self, name: &str, setting: &mut T) -> PyResult<()> {
        self.take(name).map(|value| value.into_iter().for_each(|value| *setting = value))
    }

    pub(crate) fn network(&self, seed: u64) -> PyResult<RecursiveSettings> {
        let mut network = RecursiveSettings::new(self.take("recipe")?.unwrap_or(Recipe::Tuned));
        self.set("units", &mut network.units)?;
        self.set("positions", &mut network.positions)?;
        self.set("learning_rate", &mut network.learning_rate)?;
        self.set("batch_size", &mut network.batch_size)?;
        self.set("max_epochs", &mut network.max_epochs)?;
        self.set("patience", &mut network.patience)?;
        network.seed = seed;
        Ok(network)
    }
}

fn in_plain_words(cause: &serde_json::Error) -> String {
    let cause = cause.to_string();
    match cause.rsplit_once(", expected ").map(|(_, expected)| expected) {
        Some("usize" | "u64") => "expected a whole number from 0".into(),
        Some("i64") => "expected a whole number".into(),
        Some("f32" | "f64") => "expected a number".into(),
        Some(other) => format!("expected {other}"),
        None => cause,
    }
}

/// Dicts and lists with the keys of the command's `--json`.
pub(crate) fn figures<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::json!(value).to_string(),))
}
