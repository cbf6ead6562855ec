//! Which lines of a file make up each sentence.
//!
//! A line whose brackets balance is always one sentence. One that leaves a bracket open is either
//! the start of a pretty-printed tree or a broken sentence, and the lines after it tell which.
//!
//! Blank lines between pretty-printed trees are spacing, unless reading them as failed parses gives a parse
//! for each gold sentence. Unlike in EVALB, a line with too few `)` and a later one with too many may be read
//! as one tree, if their roots differ.

use std::ops::Range;

use super::is_space;
use super::reading::{Backslash, after_score};
use crate::format::is_blank;
use crate::tree::is_wrapper;

/// Where one sentence is in its file.
pub(super) struct Extent {
    pub(super) bytes: Range<usize>,
    /// The first line, from 1.
    pub(super) line: usize,
    /// A blank line or a lone score, which is a failed parse in some files and nothing in others.
    pub(super) is_filler: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) extents: Vec<Extent>,
    /// Each line as a sentence of its own, if that differs from `extents`.
    pub(super) lines: Vec<Extent>,
    /// Whether any sentence takes more than one line.
    pub(super) spans_lines: bool,
    pub(super) comments: usize,
}

struct Line<'a> {
    bytes: Range<usize>,
    indent: usize,
    /// What follows the indentation.
    content: &'a str,
    /// Opening brackets minus closing ones.
    balance: isize,
}

impl Line<'_> {
    fn is_comment(&self) -> bool {
        self.content.starts_with('#') || self.content.starts_with("*x*")
    }

    fn is_lone_score(&self) -> bool {
        !self.content.is_empty() && after_score(self.content).is_empty()
    }

    fn first_label(&self) -> Option<&str> {
        let rest = after_score(self.content).strip_prefix('(')?.trim_start_matches(is_space);
        rest.split(|character| is_space(character) || matches!(character, '(' | ')')).next()
    }

    /// Whether the line looks like the root of the tree after the one that starts at `first`.
    fn starts_tree_after(&self, first: &Line<'_>) -> bool {
        let at_margin = self.indent <= first.indent;
        // A stray space does not make a root a child, but MASC has a wrapper deep inside a tree.
        let near_margin = self.indent == first.indent + 1;
        match self.first_label() {
            Some(label) if Some(label) == first.first_label() => {
                at_margin || (near_margin && is_wrapper(label))
            }
            Some(label) => at_margin && label.is_empty(),
            None => at_margin && self.is_comment(),
        }
    }

    fn is_indented_under(&self, first: &Line<'_>) -> bool {
        let is_inner = self.indent > first.indent || self.content.starts_with(')');
        is_inner && !self.starts_tree_after(first)
    }
}

impl Layout {
    pub(super) fn of(text: &str, backslash: Backslash) -> Self {
        let lines = lines_of(text, backslash);
        let mut layout = Self::default();
        let (mut index, mut searched) = (0, 0);
        while let Some(first) = lines.get(index) {
            if first.is_comment() {
                layout.comments += 1;
                index += 1;
                continue;
            }
            let count = if first.balance > 0 { lines_of_open_tree(&lines, index, &mut searched) } else { 1 };
            let is_score_of_next = first.is_lone_score()
                && lines.get(index + 1).is_some_and(|next| next.content.starts_with('('));
            layout.spans_lines |= count > 1 || is_score_of_next;
            let is_filler = first.content.is_empty() || is_score_of_next;
            let end = if is_filler { first.bytes.start } else { lines[index + count - 1].bytes.end };
            layout.extents.push(Extent { bytes: first.bytes.start..end, line: index + 1, is_filler });
            index += count;
        }
        if layout.spans_lines {
            let alone = |(Line { bytes, .. }, line)| Extent { bytes, line, is_filler: false };
            layout.lines = lines.into_iter().zip(1..).map(alone).collect();
        }
        layout
    }
}

fn lines_of(text: &str, backslash: Backslash) -> Vec<Line<'_>> {
    let mut start = 0;
    let describe = |line| {
        let bytes = start..start + str::len(line);
        start = bytes.end + 1;
        let content = line.trim_start_matches(is_blank);
        let indent = line[..line.len() - content.len()].chars().filter(|blank| blank.is_whitespace()).count();
        Line { bytes, indent, content, balance: backslash.balance(content) }
    };
    text.split_terminator('\n').map(describe).collect()
}

/// How many lines the tree takes that line `index` leaves open.
///
/// No tree without indentation is looked for before line `searched`, since that would take time
/// quadratic in the number of broken lines.
fn lines_of_open_tree(lines: &[Line<'_>], index: usize, searched: &mut usize) -> usize {
    let first = &lines[index];
    let mut indented = 1;
    let mut depth = first.balance;
    let later = lines[index..].iter().enumerate().skip(1);
    for (offset, line) in later.filter(|(_, line)| !line.content.is_empty()) {
        // After a `)` too many, what is still indented belongs to the same broken tree.
        if !line.is_indented_under(first) || (depth == 0 && line.first_label() == first.first_label()) {
            break;
        }
        depth += line.balance;
        indented = offset + 1;
    }
    if depth <= 0 || index < *searched {
        return indented;
    }
    for (number, line) in lines.iter().enumerate().skip(index + indented) {
        *searched = number;
        depth += line.balance;
        if line.starts_tree_after(first) || depth < 0 {
            break;
        }
        if depth == 0 {
            return number + 1 - index;
        }
    }
    indented
}
