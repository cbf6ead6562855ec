//! Writing any text as a symbol of a grammar, and reading it back.

use std::fmt::{self, Write};

use treewise_core::format::is_blank;
use treewise_core::tree::Label;

/// A nonterminal. A backslash in front keeps it from being read as something else.
pub(super) struct Name<'a>(pub(super) &'a str);

/// A terminal, in quotes as Python prints it.
pub(super) struct Quoted<'a>(pub(super) &'a str);

impl fmt::Display for Name<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return out.write_str("\\u{}");
        }
        if self.0.starts_with(['\'', '"', '#', '%', '|', '[']) {
            out.write_char('\\')?;
        }
        for (offset, character) in self.0.char_indices() {
            let ends_arrow = character == '>' && self.0[..offset].ends_with('-');
            if is_blank(character) || character.is_control() || ends_arrow || matches!(character, '\\' | '→')
            {
                write!(out, "{}", character.escape_unicode())?;
            } else {
                out.write_char(character)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quote = if self.0.contains('\'') { '"' } else { '\'' };
        out.write_char(quote)?;
        if self.0.is_empty() {
            out.write_str("\\u{}")?;
        }
        for character in self.0.chars() {
            match character {
                '\\' => out.write_str("\\\\")?,
                _ if character == quote || character.is_control() => {
                    write!(out, "{}", character.escape_unicode())?;
                }
                _ => out.write_char(character)?,
            }
        }
        out.write_char(quote)
    }
}

pub(super) fn name(token: &str) -> Label {
    let guarded = token.strip_prefix('\\').filter(|rest| rest.starts_with(['\'', '"', '#', '%', '|', '[']));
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
        rest = match numbered.map(|(digits, later)| (digits, character(digits), later)) {
            Some(("", _, later)) => later,
            Some((_, Some(character), later)) => {
                text.push(character);
                later
            }
            _ if after.starts_with(escaped) => {
                text.push_str(&after[..1]);
                &after[1..]
            }
            _ => {
                text.push('\\');
                after
            }
        };
    }
    Label::new(&(text + rest))
}
