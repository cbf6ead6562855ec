//! Where to go on after a malformed tree.

use super::{Backslash, Layout, Lexer, ParseError, Scanner, Token};
use crate::Fault;
use crate::format::TOO_MANY_NODES;
use crate::format::locate::indentation;

impl Scanner<'_> {
    /// Describes the error, and moves on to the next tree.
    pub(super) fn reject(&mut self, error: ParseError) -> Fault {
        let start = self.offset;
        let began = self.locator.place(start).line;
        let (offset, cause) = match error {
            ParseError::Interrupted(_) | ParseError::Unfinished => {
                (start, "this \"(\" is never closed".into())
            }
            ParseError::Unlabelled(inner) => {
                (inner, format!("this \"(\" has no label, inside the tree that starts on line {began}"))
            }
            ParseError::TooLarge(_) => (start, TOO_MANY_NODES.into()),
            ParseError::SurplusBracket(at) if at == start => (at, "this \")\" closes nothing".into()),
            ParseError::SurplusBracket(at) => {
                (at, format!("this \")\" closes nothing: the tree from line {began} has one too many"))
            }
            ParseError::StrayText(at) => (at, "this text is outside any tree; expected \"(\"".into()),
        };
        let on_line =
            if let ParseError::Unlabelled(at) = error { self.next_on_line(start, at) } else { None };
        self.offset = on_line.unwrap_or_else(|| match error {
            // With indentation, the trees that this one swallowed start at the margin.
            _ if !self.layout().is_unindented => self.next_start(start),
            ParseError::Interrupted(next) => next,
            _ => self.next_start(error.offset().unwrap_or(start)),
        });
        self.locator.fault(offset, cause)
    }

    /// The tree after the one at `start`, if it is on the line of `inner`.
    fn next_on_line(&self, start: usize, inner: usize) -> Option<usize> {
        let mut depth = 0_usize;
        for (offset, token) in Lexer::new(self.text, start, Backslash::Escapes) {
            match token {
                _ if offset > inner && indentation(self.text, offset).is_some() => break,
                _ if offset > start && self.is_at_margin(offset) => break,
                Token::Open(_) if depth == 0 && offset > inner => return Some(offset),
                Token::Open(_) => depth += 1,
                Token::Close => depth = depth.checked_sub(1)?,
                Token::Word(_) => {}
            }
        }
        None
    }

    /// The first line after `offset` that starts something new.
    fn next_start(&self, mut offset: usize) -> usize {
        let Layout { is_unindented, margin, .. } = *self.layout();
        let root = self.label_at(self.offset).filter(|_| is_unindented);
        loop {
            let line_end = self.line_end(offset);
            offset = self.after_blanks(line_end);
            let is_at_margin =
                indentation(self.text, offset).is_some_and(|indent| indent <= margin.max(self.margin));
            let fits = || {
                !self.text[offset..].starts_with(')')
                    && (root.is_none()
                        || self.label_at(offset) == root
                        || self.has_blank_line(line_end, offset))
            };
            if offset == self.text.len() || (is_at_margin && fits()) {
                return offset;
            }
        }
    }
}
