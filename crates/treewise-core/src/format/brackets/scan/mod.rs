//! A text of many trees, and what lies between them.

mod resume;

use std::cell::{Cell, OnceCell};
use std::collections::VecDeque;

use super::enclosed::{Leaves, with_spaced_labels};
use super::layout::Layout;
use super::lexer::{Backslash, Lexer, Token};
use super::parse::{ParseError, ParsedTree, never_closed, parse_tree};
use crate::format::locate::{Locator, indentation};
use crate::format::{PlacedTree, is_blank};
use crate::tree::is_wrapper;
use crate::{Fault, Place};

const BLOCK_COMMENTS: [(&str, &str); 2] = [("/*", "*/"), ("/~*", "*~/")];

/// Yields each tree of a text, or the fault that stands in its place.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    offset: usize,
    locator: Locator<'a>,
    /// The indentation of the latest tree that started a line.
    margin: usize,
    /// How far failed attempts have read. Up to there every line at the margin starts a tree, so that many
    /// faults do not each read the same lines.
    reached: Cell<usize>,
    joins_leaves: bool,
    ready: VecDeque<PlacedTree>,
    /// These are found at the first need, so that many faults do not each search the rest of the
    /// text: for each way to read a backslash, the brackets that never close; for each kind of
    /// block comment, where the last one ends; and how the text writes its trees and its leaves.
    unclosed: [OnceCell<Vec<usize>>; 2],
    last_comment_ends: [OnceCell<Option<usize>>; 2],
    layout: OnceCell<Layout<'a>>,
    leaves: OnceCell<Option<Leaves>>,
}

/// Trees that follow one another without a clear break. A `)` too many closes a tree early and
/// makes its later parts look like trees, so such a group stands or falls as a whole.
struct Group {
    trees: Vec<(usize, ParsedTree)>,
    end: usize,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(text: &'a str, start: Place) -> Self {
        Self {
            text,
            offset: 0,
            locator: Locator::new(text, start),
            margin: 0,
            reached: Cell::new(0),
            joins_leaves: true,
            ready: VecDeque::new(),
            unclosed: Default::default(),
            last_comment_ends: Default::default(),
            layout: OnceCell::new(),
            leaves: OnceCell::new(),
        }
    }

    /// Takes `(NN (ice cream))` for the tag `ice` over `cream` in any tree, as SVM-Light-TK does.
    pub(crate) fn with_plain_leaves(self) -> Self {
        Self { joins_leaves: false, ..self }
    }

    fn layout(&self) -> &Layout<'a> {
        self.layout.get_or_init(|| Layout::of(self.text))
    }

    fn after_blanks(&self, offset: usize) -> usize {
        self.text.len() - self.text[offset..].trim_start_matches(is_blank).len()
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |length| offset + length)
    }

    /// The end of the comment that starts at `offset`.
    fn comment_end(&self, offset: usize) -> Option<usize> {
        let rest = &self.text[offset..];
        let starts_line = || indentation(self.text, offset).is_some();
        // After a tree on its line, a `#` before a `)` is a token that a surplus `)` has cut off.
        let is_remark = rest.starts_with('#')
            && (starts_line() || !self.text[offset..self.line_end(offset)].ends_with(')'));
        if is_remark || (rest.starts_with("*x*") && starts_line()) {
            return Some(self.line_end(offset));
        }
        let kind = BLOCK_COMMENTS.iter().position(|(open, _)| rest.starts_with(open))?;
        let close = BLOCK_COMMENTS[kind].1;
        self.last_comment_ends[kind].get_or_init(|| self.text.rfind(close)).filter(|&last| last > offset)?;
        rest.find(close).map(|length| offset + length + close.len())
    }

    fn label_at(&self, offset: usize) -> Option<&'a str> {
        match Lexer::new(self.text, offset, Backslash::Escapes).next() {
            Some((_, Token::Open(label))) => Some(label),
            _ => None,
        }
    }

    fn is_at_margin(&self, offset: usize) -> bool {
        indentation(self.text, offset).is_some_and(|indent| indent <= self.margin)
    }

    fn tree_at(
        &self,
        start: usize,
        backslash: Backslash,
        met_escape: &mut bool,
    ) -> Result<ParsedTree, ParseError> {
        let lexer_within = |end: usize| Lexer::new(&self.text[..end], start, backslash);
        let unclosed = &self.unclosed[backslash as usize];
        // A tree that never closes need not be read past the next bracket that does not either.
        let next_unclosed = unclosed.get().and_then(|all| all.get(all.binary_search(&start).ok()? + 1));
        let mut lexer = lexer_within(next_unclosed.map_or(self.text.len(), |&next| self.after_label(next)));
        let starts_next = |name: &str, root: &str, has_words: bool| {
            let Layout { is_unindented, is_pretty, roots, .. } = self.layout();
            let is_root = *is_pretty || name == root || roots.contains(name);
            !is_unindented && (start < self.reached.get() || (has_words && is_root))
        };
        let mut parsed = parse_tree(self.text, &mut lexer, self.margin, &starts_next);
        *met_escape |= lexer.met_escaped_bracket || next_unclosed.is_some();
        match &mut parsed {
            Err(ParseError::Unfinished) => {
                _ = unclosed.get_or_init(|| never_closed(lexer_within(self.text.len())))
            }
            Ok(parsed) if parsed.may_have_spaced_leaves && self.joins_leaves => {
                let tokens = || lexer_within(parsed.end).map(|(_, token)| token);
                let of_file = || *self.leaves.get_or_init(|| Leaves::around(self.text, start));
                if Leaves::of(tokens()).is_some_and(|leaves| leaves.are_enclosed(of_file))
                    && let Some(tree) = with_spaced_labels(tokens())
                {
                    parsed.tree = tree;
                }
            }
            _ => {}
        }
        parsed
    }

    /// The end of the label of the bracket at `offset`.
    fn after_label(&self, offset: usize) -> usize {
        self.label_at(offset).map_or(offset, |label| self.locator.offset_of(label) + label.len())
    }

    fn read_group(&self, backslash: Backslash, met_escape: &mut bool) -> Result<Group, ParseError> {
        let mut trees = Vec::new();
        let mut start = self.offset;
        loop {
            let parsed = match self.tree_at(start, backslash, met_escape) {
                Ok(parsed) => parsed,
                // No surplus bracket explains this one, so the trees before it are sound.
                Err(_) if !trees.is_empty() => return Ok(Group { trees, end: start }),
                Err(error) => return Err(error),
            };
            let next = self.after_blanks(parsed.end);
            let after_blank_line = self.has_blank_line(parsed.end, next);
            trees.push((start, parsed));
            if self.text[next..].starts_with(')') {
                return Err(ParseError::SurplusBracket(next));
            }
            let ends_here = next == self.text.len()
                || after_blank_line
                || self.is_at_margin(next)
                || self.comment_end(next).is_some()
                || self.label_at(next).is_some_and(is_wrapper);
            if ends_here {
                return Ok(Group { trees, end: next });
            }
            if !self.text[next..].starts_with('(') {
                return Err(ParseError::StrayText(next));
            }
            start = next;
        }
    }

    /// Tries `\)` as an escape first, then as the token `\` before a real bracket.
    fn read_group_either_way(&self) -> Result<Group, ParseError> {
        let mut met_escape = false;
        let outcome = self.read_group(Backslash::Escapes, &mut met_escape);
        let Err(error) = outcome else { return outcome };
        let literal = met_escape.then(|| self.read_group(Backslash::Literal, &mut met_escape));
        let literal = literal.unwrap_or(outcome);
        for offset in [Some(error), literal.as_ref().err().copied()]
            .into_iter()
            .flatten()
            .filter_map(ParseError::offset)
        {
            self.reached.update(|reached| reached.max(offset));
        }
        literal.or(Err(error))
    }

    fn accept(&mut self, group: Group) {
        for (start, parsed) in group.trees {
            self.ready.push_back(PlacedTree::new(parsed.tree, self.locator.place(start)));
        }
        self.offset = group.end;
    }

    fn has_blank_line(&self, start: usize, end: usize) -> bool {
        self.text[start..end].matches('\n').nth(1).is_some()
    }
}

impl Iterator for Scanner<'_> {
    type Item = Result<PlacedTree, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            self.offset = self.after_blanks(self.offset);
            let first = self.text[self.offset..].chars().next()?;
            if let Some(end) = self.comment_end(self.offset) {
                self.offset = end;
                continue;
            }
            self.margin = indentation(self.text, self.offset).unwrap_or(self.margin);
            let outcome = match first {
                '(' => self.read_group_either_way(),
                ')' => Err(ParseError::SurplusBracket(self.offset)),
                _ => Err(ParseError::StrayText(self.offset)),
            };
            match outcome {
                Ok(group) => self.accept(group),
                Err(error) => return Some(Err(self.reject(error))),
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
