//! Writing any text as a symbol of a grammar, and reading it back.

use treewise_core::format::is_blank;
use treewise_core::tree::Label;

/// What starts something other than a nonterminal, unless a backslash comes before it.
const RESERVED: [char; 6] = ['\'', '"', '#', '%', '|', '['];
const EMPTY: &str = "\\u{}";

/// What a backslash means between quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escapes {
    /// Those of Python's `repr`.
    Python,
    /// The same without `\t`, `\n` and `\r`, which start words such as `\times`.
    Few,
}

pub(super) fn written_name(name: &str) -> String {
    String::from(if name.starts_with(RESERVED) { "\\" } else { "" }) + &with_escapes(name, &[])
}

/// No left side tells the reader where this name ends, or that it is one.
pub(super) fn written_undefined_name(name: &str) -> String {
    with_escapes(name, &['\'', '"', '#', '|', '[', 'ε', '‘', '’', '“', '”'])
}

fn with_escapes(name: &str, further: &[char]) -> String {
    let mut text = String::from(if name.is_empty() { EMPTY } else { "" });
    for (offset, character) in name.char_indices() {
        let is_arrow = character == '→' || (character == '>' && name[..offset].ends_with('-'));
        let is_listed = character == '\\' || further.contains(&character);
        if is_blank(character) || character.is_control() || is_arrow || is_listed {
            text.extend(character.escape_unicode());
        } else {
            text.push(character);
        }
    }
    text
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
    unescape(guarded.unwrap_or(token), |_| None)
}

/// The text between the quotes that `text` starts with, and what follows them.
pub(super) fn split_quoted(text: &str, escapes: Escapes) -> Option<(&str, &str)> {
    let quote = text.chars().next()?;
    let mut characters = text.char_indices().skip(1);
    while let Some((offset, character)) = characters.next() {
        let rest = &text[offset + character.len_utf8()..];
        if character == quote {
            return Some((&text[1..offset], rest));
        }
        // NLTK reads no escapes, so '\' at the end of a symbol is a backslash.
        let ends =
            |after: &str| after.chars().next().is_none_or(|next| is_blank(next) || "|[".contains(next));
        let closes = escapes == Escapes::Few && rest.strip_prefix(quote).is_some_and(ends);
        if character == '\\' && !closes {
            characters.next();
        }
    }
    None
}

pub(super) fn terminal(between_quotes: &str, escapes: Escapes) -> Label {
    unescape(between_quotes, |after| {
        let numbered = |length| Some((character_of(after.get(1..length)?)?, length));
        match after.chars().next()? {
            itself @ ('\\' | '\'' | '"') => Some((itself, 1)),
            'x' => numbered(3),
            'u' => numbered(5),
            'U' => numbered(9),
            't' if escapes == Escapes::Python => Some(('\t', 1)),
            'n' if escapes == Escapes::Python => Some(('\n', 1)),
            'r' if escapes == Escapes::Python => Some(('\r', 1)),
            _ => None,
        }
    })
}

fn character_of(digits: &str) -> Option<char> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+')).and_then(char::from_u32)
}

/// Reads `\u{…}`, and each backslash for whose sequel `other` gives a character and a length. Any other
/// backslash is itself.
fn unescape(mut rest: &str, other: impl Fn(&str) -> Option<(char, usize)>) -> Label {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let numbered = after.strip_prefix("u{").and_then(|digits| digits.split_once('}'));
        let unescaped;
        (unescaped, rest) = match numbered.map(|(digits, later)| (digits, character_of(digits), later)) {
            Some(("", _, later)) => (None, later),
            Some((_, Some(character), later)) => (Some(character), later),
            _ => {
                let (character, length) = other(after).unwrap_or(('\\', 0));
                (Some(character), &after[length..])
            }
        };
        text.extend(unescaped);
    }
    Label::new(&(text + rest))
}
