//! The types that a setting can have.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// What a setting holds, or each item of it if it is a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Switch,
    /// A whole number from 0.
    Count,
    Number,
    Text,
    /// The path of a file that is read.
    File,
    Choice(&'static [Choice]),
}

impl Kind {
    /// The choices; other kinds have none.
    pub fn choices(self) -> &'static [Choice] {
        if let Self::Choice(choices) = self { choices } else { &[] }
    }
}

/// A variant of an enum from [`choices!`](crate::choices!).
#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    pub name: &'static str,
    /// The lines of its documentation.
    pub doc: &'static [&'static str],
}

impl Choice {
    pub fn help(&self) -> String {
        help_from(self.doc)
    }
}

/// The first paragraph of a doc comment, on one line and without the final stop.
pub(super) fn help_from(doc: &[&str]) -> String {
    let lines: Vec<_> = doc.iter().map(|line| line.trim()).take_while(|line| !line.is_empty()).collect();
    lines.join(" ").trim_end_matches('.').into()
}

/// A type that a flag or a Python keyword can set.
pub trait Value: Serialize + DeserializeOwned {
    const KIND: Kind;
    /// Whether it holds any number of items of that kind.
    const IS_LIST: bool = false;

    /// Each item as it is written on the command line. `None` has no items.
    fn texts(&self) -> Vec<String>;
}

macro_rules! plain_values {
    ($($type:ty => $kind:ident),*) => {$(
        impl Value for $type {
            const KIND: Kind = Kind::$kind;

            fn texts(&self) -> Vec<String> {
                vec![self.to_string()]
            }
        }
    )*};
}

plain_values!(bool => Switch, usize => Count, u64 => Count, f32 => Number, f64 => Number, String => Text);

impl<T: Value> Value for Option<T> {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = T::IS_LIST;

    fn texts(&self) -> Vec<String> {
        self.iter().flat_map(T::texts).collect()
    }
}

impl<T: Value> Value for Vec<T> {
    const KIND: Kind = T::KIND;
    const IS_LIST: bool = true;

    fn texts(&self) -> Vec<String> {
        self.iter().flat_map(T::texts).collect()
    }
}

/// A field of any [`Value`] type.
pub(super) trait Field {
    fn texts(&self) -> Vec<String>;
    fn to_json(&self) -> serde_json::Value;
    fn set(&mut self, json: serde_json::Value) -> serde_json::Result<()>;
}

impl<T: Value> Field for T {
    fn texts(&self) -> Vec<String> {
        Value::texts(self)
    }

    /// Through text, since `to_value` would widen the `f32` 0.35 to 0.3499999940395355.
    fn to_json(&self) -> serde_json::Value {
        serde_json::to_string(self).and_then(|text| text.parse()).unwrap_or_default()
    }

    fn set(&mut self, json: serde_json::Value) -> serde_json::Result<()> {
        serde_json::from_value(json).map(|value| *self = value)
    }
}
