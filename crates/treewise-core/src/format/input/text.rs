//! The whole text of one file.

use std::sync::Arc;

use unicode_normalization::char::compose;

use super::encoding::{decode, escape_malformed};
use super::memory::{check_room_to_parse, too_large};
use super::path::{Input, ToInput};
use super::source::Source;
use crate::format::locate::Locator;
use crate::{Place, Result};

/// The text of a file, with `\n` for every line end.
pub struct Text {
    pub name: Arc<str>,
    pub content: String,
    /// What its user should know about it.
    pub note: Option<String>,
}

/// White space, and the byte-order marks that concatenated files leave behind.
#[inline]
pub fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

/// Reads a file, or standard input for `-`.
pub fn read_text(path: impl ToInput) -> Result<Text> {
    read(&path.to_input(), false)
}

/// The same for the stand-ins of EVALB and SVM-Light-TK. Those only compare bytes, so their results do not
/// depend on the encoding, and a file that declares none may hold any bytes.
pub fn read_text_bytewise(path: impl ToInput) -> Result<Text> {
    read(&path.to_input(), true)
}

fn read(input: &Input, is_bytewise: bool) -> Result<Text> {
    let mut source = Source::open(input)?;
    let (mut bytes, start) = (source.read_lines(usize::MAX)?, Place::new(source.name.clone(), 1));
    bytes.shrink_to_fit();
    let bytes =
        if is_bytewise && source.encoding.is_none() { escape_malformed(bytes, &start)? } else { bytes };
    let content = decode(bytes, source.encoding, &start)?;
    check_room_to_parse(&content).map_err(|shortage| source.refusal(too_large(shortage)))?;
    Ok(Text { name: source.name, note: decomposed_accent_note(&content, start), content })
}

/// Words are kept as written, so that output matches its input. But nobody sees why "é" in two
/// characters is not the "é" of another file.
fn decomposed_accent_note(text: &str, start: Place) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    let mut marks = text.char_indices().filter(|&(_, mark)| mark >= '\u{300}');
    let composed = |(offset, mark)| Some((offset, compose(text[..offset].chars().next_back()?, mark)?));
    let (offset, letter) = marks.find_map(composed)?;
    let Place { source, line, .. } = Locator::new(text, start).place(offset);
    Some(format!(
        "{source}: line {line} has {letter:?} as a letter and a separate mark (NFD); except in raw text, that \
         does not match the single character"
    ))
}
