//! Writing any text as a symbol of a grammar, and reading it back.

use treewise_core::format::is_blank;
use treewise_core::tree::Label;

/// What starts something other than a nonterminal, unless a backslash comes before it.
const RESERVED: [char; 6] = ['\'', '"', '#', '%', '|', '['];
const EMPTY: &str = "\\u{}";

pub(super) fn written_name(name: &str) -> String {
    let mut text = String::from(if name.starts_with(RESERVED) { "\\" } else { "" });
    for (offset, character) in name.char_indices() {
        let is_arrow = character == '→' || (character == '>' && name[..offset].ends_with('-'));
        if is_blank(character) || character.is_control() || is_arrow || character == '\\' {
            text.extend(character.escape_unicode());
        } else {
            text.push(character);
        }
    }
    if name.is_empty() { EMPTY.into() } else { text }
}

/// In quotes, as Python prints it.
pub(super) fn written_terminal(terminal: &str) -> String {
    let quote = if terminal.contains('\'') { '"' } else { '\'' };
    let mut text = String::from(if terminal.is_empty() { EMPTY } else { "" });
    for character in terminal.chars() {
        match character {
            '\\' => text.push_str("\\\\"),
            _ if character == quote || character.is_control() => text.extend(character.escape_unicode()),
            _ => text.push(character),
        }
    }
    format!("{quote}{text}{quote}")
}

pub(super) fn name(token: &str) -> Label {
    let guarded = token.strip_prefix('\\').filter(|rest| rest.starts_with(RESERVED));
    unescape(guarded.unwrap_or(token), &[])
}

/// The text between the quotes that `text` starts with, and what follows them.
pub(super) fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next()?;
    let mut characters = text.char_indices().skip(1);
    while let Some((offset, character)) = characters.next() {
        let rest = &text[offset + character.len_utf8()..];
        if character == quote {
            return Some((&text[1..offset], rest));
        }
        // NLTK has no escapes, so '\' before a space is a backslash.
        let closes = rest.strip_prefix(quote).is_some_and(|after| after.chars().next().is_none_or(is_blank));
        if character == '\\' && !closes {
            characters.next();
        }
    }
    None
}

pub(super) fn terminal(between_quotes: &str) -> Label {
    unescape(between_quotes, &['\\', '\'', '"'])
}

/// Reads `\u{…}` and a backslash before one of `escaped`. Any other backslash is itself.
fn unescape(mut rest: &str, escaped: &[char]) -> Label {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let numbered = after.strip_prefix("u{").and_then(|digits| digits.split_once('}'));
        let character = |digits| u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
        let unescaped;
        (unescaped, rest) = match numbered.map(|(digits, later)| (digits, character(digits), later)) {
            Some(("", _, later)) => (None, later),
            Some((_, Some(character), later)) => (Some(character), later),
            _ if after.starts_with(escaped) => (after.chars().next(), &after[1..]),
            _ => (Some('\\'), after),
        };
        text.extend(unescaped);
    }
    Label::new(&(text + rest))
}
