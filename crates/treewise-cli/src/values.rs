//! Kinds of value that flags of several commands take.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use treewise_core::settings::{Choice, Value};

pub(crate) fn choice_names(choices: &[Choice], explained: bool) -> PossibleValuesParser {
    let value = |choice: &Choice| match PossibleValue::new(choice.name) {
        value if explained => value.help(choice.help()),
        value => value,
    };
    PossibleValuesParser::new(choices.iter().map(value))
}

/// One of the library's choices, by its name. With `explained`, `--help` describes each.
pub(crate) fn choice<T: Value + Clone + Send + Sync + 'static>(
    explained: bool,
) -> impl TypedValueParser<Value = T> {
    choice_names(T::KIND.choices(), explained).try_map(|name| serde_json::from_value(name.into()))
}

/// Clap takes only static names and defaults, and a process defines its flags once or twice.
pub(crate) fn leaked(text: String) -> &'static str {
    text.leak()
}

/// What `read` makes of the paths of an optional flag.
pub(crate) fn if_given<T, E>(
    paths: &[PathBuf],
    read: impl FnOnce(&[PathBuf]) -> Result<T, E>,
) -> Result<Option<T>, E> {
    (!paths.is_empty()).then(|| read(paths)).transpose()
}

/// For a count that decides how much time or memory is asked for.
pub(crate) fn count_in(range: RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(*range.start() as u64..=*range.end() as u64)
}

pub(crate) fn parse_finite(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a finite number, such as 0.5")
}

/// In bytes; a bare number is in MB.
pub(crate) fn parse_size(text: &str) -> Result<usize, &'static str> {
    // The library needs a digit before the point of ".5GB".
    let bytes = parse_size::Config::new().with_default_factor(1_000_000).parse_size(format!("0{text}"));
    let bytes = bytes.ok().filter(|bytes| (1..10_u64.pow(17)).contains(bytes));
    bytes.and_then(|bytes| bytes.try_into().ok()).ok_or("expected a size such as 500MB or 2GB")
}
