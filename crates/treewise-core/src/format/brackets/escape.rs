//! Writing any text as one token, and reading it back.
//!
//! Brackets are written `\(` and `\)`. White space is written like `\u{20}`, which other tools also
//! take as part of the token. Every other backslash is itself, so Penn's `1\/2` stays as it is.

use std::borrow::Cow;
use std::fmt::{self, Write};

use crate::format::is_blank;

pub(super) const NO_BREAK_SPACE: char = '\u{a0}';

/// Stands for a label without text anywhere but at the root.
const NOTHING: &str = "\\u{}";

pub(super) fn write_label(text: &str, at_root: bool, out: &mut impl Write) -> fmt::Result {
    if text.is_empty() && at_root { Ok(()) } else { write_token(text, |_| true, out) }
}

/// Keeps the wide and narrow spaces that the reader would keep.
pub(super) fn write_word(text: &str, out: &mut impl Write) -> fmt::Result {
    let fragile =
        text.starts_with(NO_BREAK_SPACE) || text.ends_with(NO_BREAK_SPACE) || text.chars().all(is_blank);
    write_token(text, |blank| fragile || blank.is_ascii(), out)
}

fn write_token(text: &str, must_escape: impl Fn(char) -> bool, out: &mut impl Write) -> fmt::Result {
    if text.is_empty() {
        return out.write_str(NOTHING);
    }
    for (offset, character) in text.char_indices() {
        let by_number = match character {
            '\\' => {
                let rest = &text[offset..];
                rest.len() == 1
                    || rest[1..].starts_with(['(', ')'])
                    || rest.starts_with(NOTHING)
                    || numbered(rest).is_some()
            }
            _ => character == '\0' || (is_blank(character) && must_escape(character)),
        };
        match character {
            _ if by_number => write!(out, "{}", character.escape_unicode())?,
            '(' | ')' => write!(out, "\\{character}")?,
            _ => out.write_char(character)?,
        }
    }
    Ok(())
}

pub(super) fn unescape(token: &str) -> Cow<'_, str> {
    if !token.contains('\\') {
        return token.into();
    }
    if token == NOTHING {
        return "".into();
    }
    let mut text = String::new();
    let mut rest = token;
    while let Some(offset) = rest.find('\\') {
        text.push_str(&rest[..offset]);
        rest = &rest[offset..];
        let (character, length) = match rest.as_bytes().get(1) {
            Some(&bracket @ (b'(' | b')')) => (char::from(bracket), 2),
            _ => numbered(rest).unwrap_or(('\\', 1)),
        };
        text.push(character);
        rest = &rest[length..];
    }
    (text + rest).into()
}

/// The character and the length of a leading `\u{…}`, if it is one that the writer uses.
fn numbered(text: &str) -> Option<(char, usize)> {
    let digits = text.strip_prefix("\\u{")?;
    let count = digits.bytes().take(5).position(|byte| byte == b'}')?;
    let character = char::from_u32(u32::from_str_radix(&digits[..count], 16).ok()?)?;
    (is_blank(character) || matches!(character, '\\' | '\0')).then_some((character, count + 4))
}
