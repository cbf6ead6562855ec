//! What the lines that start at the margin of a text are: whole trees, or the parts of trees without indentation.
//!
//! A missing `)` makes the following trees look like children, and a later surplus one even lets the brackets
//! balance. Only the text's other trees can tell that from a tree that is written without indentation.

use rustc_hash::FxHashSet;

use super::lexer::{Backslash, Lexer, Token};
use crate::format::is_blank;
use crate::format::locate::indentation;

pub(super) struct Layout<'a> {
    /// The least indentation of a line that starts with a bracket.
    pub(super) margin: usize,
    /// Whether most trees have children at the margin.
    pub(super) is_unindented: bool,
    /// Whether most go on in indented lines, so that no child of any label stands at the margin.
    pub(super) is_pretty: bool,
    /// The root labels of the trees that have no child at the margin.
    pub(super) roots: FxHashSet<&'a str>,
}

/// The text from one bracket at the margin to the next.
struct Block<'a> {
    label: &'a str,
    opened: usize,
    closed: usize,
    has_indented_line: bool,
}

impl<'a> Layout<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let margin = text.lines().filter_map(bracket_indentation).min().unwrap_or(0);
        let blocks = blocks(text, margin);
        let is_pretty = 2 * blocks.iter().filter(|block| block.has_indented_line).count() > blocks.len();
        let (mut open, mut trees) = (Vec::new(), Vec::new());
        // Each tree is the position of its first block, and that block if it is the only one.
        for (position, block) in blocks.into_iter().enumerate() {
            if block.opened == block.closed {
                trees.push((position, Some(block)));
            } else if block.opened > block.closed {
                open.resize(open.len() + block.opened - block.closed, position);
            } else if let Some(first) =
                open.drain(open.len().saturating_sub(block.closed - block.opened)..).next()
            {
                trees.truncate(trees.partition_point(|(start, _)| *start < first));
                trees.push((first, None));
            }
        }
        let whole = || trees.iter().filter_map(|(_, block)| block.as_ref());
        // A lone tag is more likely a piece of a broken tree.
        let is_unindented =
            !is_pretty && trees.len() - whole().count() > whole().filter(|block| block.opened > 1).count();
        Self { margin, is_unindented, is_pretty, roots: whole().map(|block| block.label).collect() }
    }
}

fn bracket_indentation(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches(is_blank);
    indentation(line, line.len() - rest.len()).filter(|_| rest.starts_with('('))
}

fn blocks(text: &str, margin: usize) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let indentation = bracket_indentation(line);
        let mut starts_block = indentation == Some(margin);
        if let Some(block) = blocks.last_mut() {
            block.has_indented_line |= indentation > Some(margin);
        }
        for (_, token) in Lexer::new(line, 0, Backslash::Escapes) {
            match (token, blocks.last_mut()) {
                (Token::Open(label), _) if std::mem::take(&mut starts_block) => {
                    blocks.push(Block { label, opened: 1, closed: 0, has_indented_line: false })
                }
                (Token::Open(_), Some(block)) => block.opened += 1,
                (Token::Close, Some(block)) => block.closed += 1,
                _ => {}
            }
        }
    }
    blocks
}
