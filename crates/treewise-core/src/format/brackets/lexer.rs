//! The tokens inside one tree.

use super::escape::NO_BREAK_SPACE;
use crate::format::is_blank;

#[derive(PartialEq)]
pub(super) enum Token<'a> {
    /// `(` and the label after it, which may be empty.
    Open(&'a str),
    Close,
    Word(&'a str),
}

impl Token<'_> {
    pub(super) fn is_word(&self) -> bool {
        matches!(self, Self::Word(_))
    }
}

/// Whether `\(` and `\)` are characters of a token, or a backslash before a real bracket.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Backslash {
    Escapes,
    Literal,
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    offset: usize,
    backslash: Backslash,
    after_label: bool,
    pub(super) met_escaped_bracket: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, offset: usize, backslash: Backslash) -> Self {
        Self { text, offset, backslash, after_label: false, met_escaped_bracket: false }
    }

    /// The length of the run of characters up to the next ASCII space or real bracket.
    fn run_length(&mut self) -> usize {
        let bytes = &self.text.as_bytes()[self.offset..];
        let mut length = 0;
        while let Some(&byte) = bytes.get(length) {
            match byte {
                b'(' | b')' | b' ' | b'\t'..=b'\r' => break,
                b'\\'
                    if self.backslash == Backslash::Escapes
                        && matches!(bytes.get(length + 1), Some(b'(' | b')')) =>
                {
                    self.met_escaped_bracket = true;
                    length += 2;
                }
                _ => length += 1,
            }
        }
        length
    }

    fn label(&mut self) -> &'a str {
        self.offset = self.text.len() - self.text[self.offset..].trim_start_matches(is_blank).len();
        let run = &self.text[self.offset..][..self.run_length()];
        // The run has no ASCII space.
        let label = if run.is_ascii() { run } else { run.split(is_blank).next().unwrap_or_default() };
        self.offset += label.len() + run[label.len()..].chars().next().map_or(0, char::len_utf8);
        label
    }
}

impl<'a> Iterator for Lexer<'a> {
    /// A token and the offset of its first byte.
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let after_label = std::mem::take(&mut self.after_label);
        loop {
            let start = self.offset;
            match self.text.as_bytes().get(start)? {
                b' ' | b'\t'..=b'\r' => self.offset += 1,
                b'(' => {
                    self.offset += 1;
                    self.after_label = true;
                    return Some((start, Token::Open(self.label())));
                }
                b')' => {
                    self.offset += 1;
                    return Some((start, Token::Close));
                }
                _ => {
                    self.offset += self.run_length();
                    let run = &self.text[start..self.offset];
                    if !run.chars().all(is_blank) {
                        return Some((start, Token::Word(run.trim_matches(NO_BREAK_SPACE))));
                    }
                    // Unusual spaces are indentation, unless they are all that a tag holds.
                    if after_label && self.text[self.offset..].starts_with(')') {
                        return Some((start, Token::Word(run)));
                    }
                }
            }
        }
    }
}
