//! From a file's bytes to text. Every reader starts here.

mod decode;
mod foreign;
mod room;
mod source;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub(super) use decode::{decode, is_utf16};
pub(super) use room::{NO_ROOM, Room};
pub(super) use source::Source;

use crate::{Place, Result};

/// The whole text of one file, with `\n` for every line end.
pub struct Text {
    pub name: Arc<str>,
    pub content: String,
    /// A guess that the user should know of.
    pub note: Option<String>,
}

/// White space, and the byte-order marks that concatenated files leave behind.
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Reads `path`, or standard input for `-`.
pub fn read_text(path: &Path) -> Result<Text> {
    let mut source = Source::open(path)?;
    let text = decode(source.read_all()?, &Place::new(source.name.clone(), 1))?;
    if !room::suffices_for(&text.content) {
        return Err(source.refusal(NO_ROOM));
    }
    Ok(text)
}

/// The words of a list, such as stop words, in lower case. A line that starts with `#` is a comment,
/// and so is what follows a `|`, as in Snowball's lists.
pub fn read_word_list(path: impl AsRef<Path>) -> Result<BTreeSet<String>> {
    let text = read_text(path.as_ref())?.content.to_lowercase();
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words = lines.flat_map(|line| {
        line.split('|')
            .next()
            .unwrap_or_default()
            .split(|mark| is_blank(mark) || matches!(mark, ',' | ';' | '"'))
    });
    Ok(words.filter(|word| !word.is_empty()).map(str::to_owned).collect())
}
