//! One tree, from its opening bracket to the matching one.

use super::escape::unescape;
use super::lexer::{Lexer, Token};
use crate::format::MAX_NODES;
use crate::format::locate::indentation;
use crate::tree::{Label, Tree, TreeBuilder, is_wrapper};

/// What a bracket that starts a line at the margin means while a tree is still open.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum AtMargin {
    /// A child, in a file without indentation; but a root wrapper starts the next tree.
    Child,
    /// The next tree, if it also has the open tree's label.
    NextTreeIfAlike,
    NextTree,
}

pub(super) struct ParsedTree {
    pub(super) tree: Tree,
    /// The offset just past the last bracket.
    pub(super) end: usize,
    pub(super) has_child_at_margin: bool,
}

/// Why a text is malformed, each with the offset at which that was found.
#[derive(Clone, Copy)]
pub(super) enum ParseError {
    /// The next tree began.
    Interrupted(usize),
    /// The text ended.
    Unfinished,
    Unlabelled(usize),
    /// This node is one too many.
    TooLarge(usize),
    SurplusBracket(usize),
    StrayText(usize),
}

/// Reads the tree whose `(` comes next. `margin` is the indentation at which trees start.
pub(super) fn parse_tree(
    text: &str,
    lexer: &mut Lexer<'_>,
    margin: usize,
    at_margin: AtMargin,
) -> Result<ParsedTree, ParseError> {
    let Some((_, Token::Open(root))) = lexer.next() else {
        return Err(ParseError::Unfinished);
    };
    let label = |token| Label::new(&unescape(token));
    let mut builder = TreeBuilder::new(label(root));
    let mut depth = 1;
    let mut has_child_at_margin = false;
    let mut at_first_child = true;
    let mut nodes = 1;
    for (offset, token) in lexer {
        nodes += usize::from(!matches!(token, Token::Close));
        if nodes > MAX_NODES {
            return Err(ParseError::TooLarge(offset));
        }
        match token {
            Token::Word(word) => builder.leaf(label(word)),
            Token::Close if depth == 1 => {
                return Ok(ParsedTree { tree: builder.finish(), end: offset + 1, has_child_at_margin });
            }
            Token::Close => {
                builder.close();
                depth -= 1;
            }
            Token::Open(name) => {
                if indentation(text, offset).is_some_and(|indent| indent <= margin) {
                    let starts_next = match at_margin {
                        AtMargin::Child => is_wrapper(name) && name == root || name.is_empty(),
                        AtMargin::NextTreeIfAlike => name == root || name.is_empty(),
                        AtMargin::NextTree => true,
                    };
                    if starts_next {
                        return Err(ParseError::Interrupted(offset));
                    }
                    has_child_at_margin = true;
                }
                // Parsers write `(())` for a sentence that they could not parse.
                let is_failed_parse = at_first_child && root.is_empty() && text[offset..].starts_with("())");
                if name.is_empty() && !is_failed_parse {
                    return Err(ParseError::Unlabelled(offset));
                }
                builder.open(label(name));
                depth += 1;
            }
        }
        at_first_child = false;
    }
    Err(ParseError::Unfinished)
}

/// The offsets of the brackets from here on that are still open when the text ends.
pub(super) fn never_closed(lexer: Lexer<'_>) -> Vec<usize> {
    let mut open = Vec::new();
    for (offset, token) in lexer {
        match token {
            Token::Open(_) => open.push(offset),
            Token::Close => _ = open.pop(),
            Token::Word(_) => {}
        }
    }
    open
}
