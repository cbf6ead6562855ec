//! From byte offsets to lines, columns and excerpts.

use crate::{Fault, Place};

/// How many characters an excerpt shows on each side.
const CONTEXT: usize = 40;

/// Remembers the last place asked for, so that a pass through a text counts each line once.
pub struct Locator<'a> {
    text: &'a str,
    offset: usize,
    place: Place,
    start: Place,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str, start: Place) -> Self {
        Self { text, offset: 0, place: start.clone(), start }
    }

    pub(crate) fn place(&mut self, offset: usize) -> Place {
        if offset < self.offset {
            *self = Self::new(self.text, self.start.clone());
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

    /// The place of `part`, which is a slice of the text.
    pub(crate) fn place_of(&mut self, part: &str) -> Place {
        self.place(self.offset_of(part))
    }

    /// A fault at the start of `part`, which is a slice of the text.
    pub fn fault_at(&mut self, part: &str, cause: impl Into<String>) -> Fault {
        self.fault(self.offset_of(part), cause.into())
    }

    pub(crate) fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub(crate) fn fault(&mut self, offset: usize, cause: String) -> Fault {
        let in_line = |character: &char| *character != '\n';
        let before = self.text[..offset].chars().rev().take_while(in_line).take(CONTEXT);
        let after = self.text[offset..].chars().take_while(in_line).take(CONTEXT);
        let before: usize = before.map(char::len_utf8).sum();
        let marked = after.clone().next().map_or(0, char::len_utf8);
        let excerpt =
            self.text[offset - before..offset + after.map(char::len_utf8).sum::<usize>()].to_owned();
        Fault { excerpt, span: before..before + marked, ..Fault::at(self.place(offset), cause) }
    }
}

/// How many characters precede `offset` on its line, if all of them are blank.
pub(crate) fn indentation(text: &str, offset: usize) -> Option<usize> {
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
