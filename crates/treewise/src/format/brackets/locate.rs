//! From byte offsets to lines, columns and excerpts.

use std::sync::Arc;

use crate::{Fault, Place};

/// How many characters an excerpt shows on each side.
const CONTEXT: usize = 40;

/// Remembers the last place asked for, so that a pass through a text counts each line once.
pub(super) struct Locator<'a> {
    text: &'a str,
    offset: usize,
    place: Place,
}

impl<'a> Locator<'a> {
    pub(super) fn new(text: &'a str, source: Arc<str>) -> Self {
        Self { text, offset: 0, place: Place { source, line: 1, column: 1 } }
    }

    pub(super) fn place(&mut self, offset: usize) -> Place {
        if offset < self.offset {
            *self = Self::new(self.text, self.place.source.clone());
        }
        let mut passed = &self.text[self.offset..offset];
        if let Some((lines, last)) = passed.rsplit_once('\n') {
            self.place.line += 1 + lines.bytes().filter(|&byte| byte == b'\n').count();
            self.place.column = 1;
            passed = last;
        }
        self.place.column += passed.chars().count();
        self.offset = offset;
        self.place.clone()
    }

    pub(super) fn fault(&mut self, offset: usize, cause: String) -> Fault {
        let in_line = |character: &char| *character != '\n';
        let before = self.text[..offset].chars().rev().take_while(in_line).take(CONTEXT);
        let after = self.text[offset..].chars().take_while(in_line).take(CONTEXT);
        let before: usize = before.map(char::len_utf8).sum();
        let marked = after.clone().next().map_or(0, char::len_utf8);
        let excerpt =
            self.text[offset - before..offset + after.map(char::len_utf8).sum::<usize>()].to_owned();
        Fault { place: self.place(offset), cause, excerpt, span: before..before + marked }
    }
}

/// How many characters precede `offset` on its line, if all of them are blank.
pub(super) fn indentation(text: &str, offset: usize) -> Option<usize> {
    let mut count = 0;
    for character in text[..offset].chars().rev().take_while(|&character| character != '\n') {
        match character {
            '\u{feff}' => {}
            _ if character.is_whitespace() => count += 1,
            _ => return None,
        }
    }
    Some(count)
}
