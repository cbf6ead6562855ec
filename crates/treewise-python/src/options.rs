//! Keyword arguments on their way in, and figures on their way out.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use treewise_core::settings::{Declared, Setting};
use treewise_learn::learn::RecursiveSettings;

use crate::errors::{bad_setting, exception};

/// Settings by their Python names. Each is taken once; `None` leaves the default of a setting that cannot be absent.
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

    /// For a call whose keywords are all settings of `S`.
    pub(crate) fn only<S: Declared>(given: &Bound<'py, PyDict>) -> PyResult<S> {
        Self::read(given, |options| options.over(S::default()))
    }

    pub(crate) fn refuse(&self, name: &str, cause: &str) -> PyErr {
        bad_setting(self.0.py(), name, cause)
    }

    /// Removes a keyword and gives its value to `read`. It goes through JSON, so that names such as `max-margin`
    /// are spelt as on the command line.
    fn pop<T>(&self, name: &str, read: impl FnOnce(Value) -> serde_json::Result<T>) -> PyResult<T> {
        let value = self.take_object(name)?;
        let text = self.0.py().import("treewise._settings")?.call_method1("as_json", (name, &value))?;
        serde_json::from_str(text.extract()?)
            .and_then(read)
            .map_err(|cause| self.refuse(name, &format!("cannot be {value:?}: {}", in_plain_words(&cause))))
    }

    pub(crate) fn take_object(&self, name: &str) -> PyResult<Bound<'py, PyAny>> {
        self.0.call_method1("pop", (name, self.0.py().None()))
    }

    pub(crate) fn take<T: DeserializeOwned>(&self, name: &str) -> PyResult<Option<T>> {
        self.pop(name, serde_json::from_value)
    }

    /// `settings`, changed by the keywords that the library declares for them.
    pub(crate) fn over<S: Declared>(&self, mut settings: S) -> PyResult<S> {
        settings.settings().into_iter().try_for_each(|setting| self.apply(setting.keyword, setting))?;
        Ok(settings)
    }

    /// The range is checked here, so that an error names the `keyword`.
    pub(crate) fn apply(&self, keyword: &'static str, mut setting: Setting<'_>) -> PyResult<()> {
        if self.0.contains(keyword)? {
            self.pop(keyword, |value| match (value.is_null(), setting.set(value)) {
                (true, _) => Ok(()),
                (false, outcome) => outcome,
            })?;
        }
        setting.check(keyword).map_err(|error| exception(self.0.py(), error))
    }

    /// The recipe decides the defaults of the other keywords.
    pub(crate) fn network(&self, seed: u64) -> PyResult<RecursiveSettings> {
        let recipe = self.take("recipe")?.map(RecursiveSettings::new);
        let mut network = self.over(recipe.unwrap_or_default())?;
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
        Some(expected) => format!("expected {expected}"),
        None => cause,
    }
}

/// The values of `settings` by their keywords.
pub(crate) fn keywords_of(mut settings: impl Declared) -> Map<String, Value> {
    settings.settings().iter().map(|setting| (setting.keyword.into(), setting.to_json())).collect()
}

/// Dicts and lists with the keys of the command's `--json`.
pub(crate) fn figures<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::json!(value).to_string(),))
}
