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

/// `true` or `false`, in any letter case.
pub fn parse_truth(text: &str) -> Option<bool> {
    ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word)).map(|position| position == 1)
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

/// The numbers of a vector that was written densely, with its zeros.
pub fn dense_numbers(vector: &Vector, length: usize) -> Vec<f64> {
    let mut numbers = vec![0.0; length];
    for (name, value) in vector {
        let position = name.as_str().parse().ok().and_then(|number: usize| number.checked_sub(1));
        position
            .and_then(|position| numbers.get_mut(position))
            .into_iter()
            .for_each(|number| *number = *value);
    }
    numbers
}

/// `a:1 b:2`, `0.1 0.2` or `[0.1, 0.2]`; or a tuple, an array or a dict, as Python and R print them.
pub fn parse_vector(text: &str) -> Result<Vector, String> {
    let text = text.trim();
    let features: Result<Vector, String> = match text
        .strip_prefix('{')
        .and_then(|text| text.strip_suffix('}'))
    {
        Some(entries) => dict_entries(entries),
        None if text.contains(':') => text.split_whitespace().map(parse_feature).collect(),
        None => return dense_tokens(text).map(dense_number).collect::<Result<Vec<_>, _>>().map(dense_vector),
    };
    without_repeats(features?)
}

/// How many numbers [`parse_vector`] finds in `text`, if that is a sound dense vector.
pub(super) fn dense_length(text: &str) -> Option<usize> {
    dense_tokens(text)
        .try_fold(0, |count, token| unwrapped_number(token).map(|_| count + 1))
        .filter(|&count| count > 0)
}

/// `'a': 1, 'b': 2`. A quoted name may hold commas and colons.
fn dict_entries(mut text: &str) -> Result<Vector, String> {
    let mut vector = Vector::new();
    while let Some(first) = text.trim_start().chars().next() {
        let entry = text.trim_start();
        let parts = match first {
            '\'' | '"' => {
                entry[1..].split_once(first).and_then(|(name, rest)| Some((name, rest.strip_prefix(':')?)))
            }
            _ => entry.split_once(':'),
        };
        let (name, rest) = parts.ok_or("expected a name and a number for each feature, as in {'a': 0.5}")?;
        let value;
        (value, text) = rest.split_once(',').unwrap_or((rest, ""));
        vector.push((Label::new(name), dense_number(value.trim())?));
    }
    Ok(vector)
}

fn dense_tokens(text: &str) -> impl Iterator<Item = &str> {
    let text = text.trim();
    let list = ["array", "tensor", "c"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(text);
    let tuple = list.strip_prefix('(').and_then(|list| list.strip_suffix(')'));
    // What follows an array's last bracket is its type.
    let inner = tuple.map_or(text, |tuple| tuple.rsplit_once(']').map_or(tuple, |(numbers, _)| numbers));
    let inner = inner.trim_start_matches('[').trim_end_matches(']');
    // The commas in 1,5 and 1,234.5 may as well be within a number.
    let may_be_number = |token: &str| {
        token.contains(',') && [',', '.'].iter().any(|&mark| with_decimal_point(token, mark).is_some())
    };
    let commas_separate = !text.contains(';')
        && (inner.len() < text.len() || text.contains(", ") || !text.split_whitespace().any(may_be_number));
    let separates = move |sign: char| sign.is_whitespace() || sign == ';' || (commas_separate && sign == ',');
    inner.split(separates).filter(|token| !token.is_empty())
}

fn dense_number(token: &str) -> Result<f64, String> {
    unwrapped_number(token).ok_or_else(|| match token.contains(',') {
        true => format!(
            "{token:?} may be one number or a list; for a table, choose with --comma decimal, thousands or \
             list (in Python, comma=), or write a number as in 1234.5 and a list as in [{token}]"
        ),
        false => format!("{token:?} is not a finite number"),
    })
}

/// `0.5`, or `np.float64(0.5)` as NumPy prints it within a list.
fn unwrapped_number(token: &str) -> Option<f64> {
    parse_number(token)
        .or_else(|| parse_number(token.strip_prefix("np.")?.strip_suffix(')')?.split_once('(')?.1))
}

/// Whether `text` starts with a bracket and is no tuple of Python's, such as `(1.0, 2.0)` or `('a', 'b')`.
pub fn starts_as_tree(text: &str) -> bool {
    let Some(inner) = text.strip_prefix('(').map(|inner| inner.trim_start_matches('(')) else { return false };
    let is_tuple = |(first, rest): (&str, &str)| match first.strip_prefix('\'') {
        Some(string) => {
            string.len() > 1 && string.find('\'') == Some(string.len() - 1) && rest.starts_with([' ', ')'])
        }
        None if first.contains(' ') || unwrapped_number(first).is_none() => false,
        None => rest.starts_with([' ', ')']) || !rest.contains([' ', '(']),
    };
    !inner.split_once(',').is_some_and(is_tuple)
}

/// A number with this decimal `mark`, and perhaps with its thousands set off, in the form that [`parse_number`]
/// takes.
pub fn with_decimal_point(text: &str, mark: char) -> Option<String> {
    let (whole, fraction) =
        text.split_once(mark).map_or((text, None), |(whole, fraction)| (whole, Some(fraction)));
    let digits = whole.trim_start_matches(['+', '-', '\u{2212}']);
    // Without a fraction, 100 200 is a list.
    let sets_off = |sign: char| ".,'’\u{a0}\u{202f}".contains(sign) || (sign == ' ' && fraction.is_some());
    let groups: Vec<&str> = digits.split(sets_off).collect();
    let is_group = |group: &&str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    let may_lead = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    if groups.len() > 1 && !(may_lead && groups[1..].iter().all(is_group)) {
        return None;
    }
    let mut number = whole[..whole.len() - digits.len()].to_owned() + &groups.concat();
    number.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    parse_number(&number).map(|_| number)
}
