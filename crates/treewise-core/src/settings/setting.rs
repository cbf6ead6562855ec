//! One setting of a struct, with all that its declaration says of it.

use super::range::Range;
use super::value::{Field, Kind, Value, help_from};
use crate::{Error, Result};

/// A struct from [`settings!`](crate::settings!).
pub trait Declared: Clone + Default {
    /// Its fields that are marked `#[setting]`. Those of a nested struct are not among them.
    fn settings(&mut self) -> Vec<Setting<'_>>;

    /// Refuses the first of them that is outside its range.
    fn check_ranges(&self) -> Result<()> {
        self.clone().settings().iter().try_for_each(|setting| setting.check(setting.name))
    }
}

/// For a command without declared settings.
impl Declared for () {
    fn settings(&mut self) -> Vec<Setting<'_>> {
        Vec::new()
    }
}

/// A field that users can set. The methods for `#[setting(…)]` say what its names mean.
pub struct Setting<'a> {
    pub name: &'static str,
    pub flag: Option<&'static str>,
    pub keyword: &'static str,
    pub kind: Kind,
    pub is_list: bool,
    pub help: String,
    pub heading: Option<&'static str>,
    pub placeholder: Option<&'static str>,
    pub default_in_words: Option<&'static str>,
    pub explains_choices: bool,
    range: Option<Range>,
    field: &'a mut dyn Field,
}

impl<'a> Setting<'a> {
    pub fn new<T: Value>(name: &'static str, doc: &[&str], field: &'a mut T) -> Self {
        Self {
            name,
            flag: Some(name),
            keyword: name,
            kind: T::KIND,
            is_list: T::IS_LIST,
            help: help_from(doc),
            heading: None,
            placeholder: None,
            default_in_words: None,
            explains_choices: false,
            range: None,
            field,
        }
    }

    /// Each item of the value, as it is written on the command line.
    pub fn texts(&self) -> Vec<String> {
        self.field.texts()
    }

    pub fn to_json(&self) -> serde_json::Value {
        self.field.to_json()
    }

    /// Replaces the value, if `json` has its type. The range is not checked.
    pub fn set(&mut self, json: serde_json::Value) -> serde_json::Result<()> {
        self.field.set(json)
    }

    /// Refuses a value outside the range, calling the setting `name`. A list with a range cannot be empty.
    pub fn check(&self, name: &'static str) -> Result<()> {
        let Some(range) = self.range else { return Ok(()) };
        let items = self.texts();
        let is_empty = self.is_list && items.is_empty() && !self.to_json().is_null();
        Error::check(!is_empty, name, "at least one value", "none")?;
        items.iter().try_for_each(|item| range.check(name, item))
    }
}

/// What `#[setting(…)]` can say.
impl Setting<'_> {
    /// The value, or each item of a list, must be in this range.
    pub fn range(self, range: Range) -> Self {
        Self { range: Some(range), ..self }
    }

    pub fn within(self, low: impl Into<f64>, high: impl Into<f64>) -> Self {
        self.range(Range::Within(low.into(), high.into()))
    }

    pub fn at_least(self, low: impl Into<f64>) -> Self {
        self.range(Range::AtLeast(low.into()))
    }

    pub fn must_be(self, words: &'static str, holds: fn(f64) -> bool) -> Self {
        self.range(Range::Rule(words, holds))
    }

    /// Errors and the flag call it this.
    pub fn name(self, name: &'static str) -> Self {
        Self { name, ..self.flag(name) }
    }

    /// Its long flag, without the dashes and with `_` for `-`.
    pub fn flag(self, flag: &'static str) -> Self {
        Self { flag: Some(flag), ..self }
    }

    /// For a switch that is on by default: the flag that turns it off, and that flag's help.
    pub fn off_by(self, flag: &'static str, help: &str) -> Self {
        Self { help: help.into(), ..self.flag(flag) }
    }

    /// It gets no flag with the others, because not every command that takes them takes it in the same way.
    pub fn no_flag(self) -> Self {
        Self { flag: None, ..self }
    }

    /// Python calls it this.
    pub fn keyword(self, keyword: &'static str) -> Self {
        Self { keyword, ..self }
    }

    /// `--help` says this, in place of the documentation.
    pub fn help(self, help: String) -> Self {
        Self { help, ..self }
    }

    /// Its text is the path of a file.
    pub fn file(self) -> Self {
        Self { kind: Kind::File, ..self }
    }

    /// `--help` lists it under this heading.
    pub fn under(self, heading: &'static str) -> Self {
        Self { heading: Some(heading), ..self }
    }

    /// `--help` calls its value this.
    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder: Some(placeholder), ..self }
    }

    /// `--help` gives these words as the default.
    pub fn by_default(self, words: &'static str) -> Self {
        Self { default_in_words: Some(words), ..self }
    }

    /// `--help` describes each choice.
    pub fn explain_choices(self) -> Self {
        Self { explains_choices: true, ..self }
    }
}
