//! Figures by word class.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::WordClasses;

/// A value for each word class that has one, in the classes' order. In JSON it is an object.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PerClass<T>(Vec<(String, T)>);

impl<T> PerClass<T> {
    pub(super) fn new(classes: &WordClasses, values: impl Iterator<Item = Option<T>>) -> Self {
        Self(
            classes.names().zip(values).filter_map(|(name, value)| Some((name.to_owned(), value?))).collect(),
        )
    }

    /// Each class's name and value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The value of the class with this name.
    pub fn get(&self, class: &str) -> Option<&T> {
        self.iter().find(|(name, _)| *name == class).map(|(_, value)| value)
    }
}

impl<T: Serialize> Serialize for PerClass<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for PerClass<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        IndexMap::<String, T>::deserialize(deserializer).map(|values| Self(values.into_iter().collect()))
    }
}
