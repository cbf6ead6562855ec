//! Kinds of value that flags of several commands take.

use std::ops::RangeInclusive;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use serde::de::DeserializeOwned;
use treewise_core::draw::Format;

/// One of `names`, as the library's settings are spelt in JSON.
pub(crate) fn named<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

/// For a count that decides how much time or memory is asked for, and has no bound in the library.
pub(crate) fn count_in(range: RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

pub(crate) fn picture_formats() -> impl TypedValueParser<Value = Format> {
    named(&["text", "svg", "tikz"])
}

pub(crate) fn parse_finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a finite number, such as 0.5")
}

pub(crate) fn parse_size(text: &str) -> Result<usize, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match unit.to_lowercase().as_str() {
        "" | "m" | "mb" => Some(1e6),
        "g" | "gb" => Some(1e9),
        "mib" => Some(1_048_576.0),
        "gib" => Some(1_073_741_824.0),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(factor).map(|(number, factor)| number * factor);
    bytes
        .filter(|bytes| (1.0..1e17).contains(bytes))
        .map(|bytes| bytes as usize)
        .ok_or("expected a size such as 500MB or 2GB")
}
