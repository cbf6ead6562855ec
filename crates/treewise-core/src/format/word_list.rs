//! Lists of words, such as stop words.

use std::collections::BTreeSet;

use super::{ToInput, is_blank, read_text};
use crate::Result;

/// The words of a list, in lower case. A line that starts with `#` is a comment, and so is what
/// follows a `|`, as in Snowball's lists.
pub fn read_word_list(path: impl ToInput) -> Result<BTreeSet<String>> {
    let text = read_text(path)?.content.to_lowercase();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let entries = lines.map(|line| line.split_once('|').map_or(line, |(words, _)| words));
    let words = entries.flat_map(|line| line.split(|mark| is_blank(mark) || matches!(mark, ',' | ';' | '"')));
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}
