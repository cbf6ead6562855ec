//! Numbers and vectors in text.

use rustc_hash::FxHashSet;

use super::Vector;
use crate::tree::Label;

/// A finite number.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let value = match text.strip_prefix('\u{2212}') {
        Some(magnitude) => -magnitude.parse::<f64>().ok()?,
        None => text.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// `name:value`, where the name may hold colons too.
pub(crate) fn parse_feature(token: &str) -> Result<(Label, f64), String> {
    let parsed =
        token.rsplit_once(':').and_then(|(name, value)| Some((Label::new(name), parse_number(value)?)));
    parsed.ok_or_else(|| format!("expected a feature and a finite number, as in 3:0.5, not {token:?}"))
}

pub fn without_repeats(vector: Vector) -> Result<Vector, String> {
    let mut seen = FxHashSet::default();
    match vector.iter().find(|(name, _)| !seen.insert(*name)) {
        Some((name, _)) => Err(format!("the feature {name} is in this vector twice")),
        None => Ok(vector),
    }
}

pub(crate) fn dense_vector(values: impl IntoIterator<Item = f64>) -> Vector {
    let present = (1usize..).zip(values).filter(|&(_, value)| value != 0.0);
    present.map(|(position, value)| (Label::new(&position.to_string()), value)).collect()
}

/// `a:1 b:2`, `0.1 0.2` or `[0.1, 0.2]`.
pub fn parse_vector(text: &str) -> Result<Vector, String> {
    if text.contains(':') {
        return without_repeats(text.split_whitespace().map(parse_feature).collect::<Result<_, _>>()?);
    }
    dense_numbers(text).map(dense_vector)
}

/// `0.1 0.2` or `[0.1, 0.2]`.
pub(crate) fn dense_numbers(text: &str) -> Result<Vec<f64>, String> {
    let inner = text.trim().trim_start_matches('[').trim_end_matches(']');
    // The commas in 1,5 and 1,234.5 may as well be within a number.
    let commas_separate =
        text.contains('[') || text.contains(", ") || text.split(',').all(|part| part.contains('.'));
    let tokens =
        inner.split(|character: char| character.is_whitespace() || (commas_separate && character == ','));
    let number = |token: &str| parse_number(token).ok_or_else(|| format!("{token:?} is not a finite number"));
    tokens.filter(|token| !token.is_empty()).map(number).collect()
}
