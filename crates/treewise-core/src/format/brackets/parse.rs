//! One tree, from its opening bracket to the matching one.

use super::escape::unescape;
use super::lexer::{Lexer, Token};
use crate::format::MAX_NODES;
use crate::format::locate::indentation;
use crate::tree::{Label, Tree, TreeBuilder, is_wrapper};

pub(super) struct ParsedTree {
    pub(super) tree: Tree,
    /// The offset just past the last bracket.
    pub(super) end: usize,
    /// Whether it has words outside brackets of their own, yet no tag that follows a sibling.
    pub(super) may_have_spaced_leaves: bool,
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

impl ParseError {
    pub(super) fn offset(self) -> Option<usize> {
        let (Self::Interrupted(at)
        | Self::Unlabelled(at)
        | Self::TooLarge(at)
        | Self::SurplusBracket(at)
        | Self::StrayText(at)) = self
        else {
            return None;
        };
        Some(at)
    }
}

/// Reads the tree whose `(` comes next. `margin` is the indentation at which trees start.
///
/// A bracket there may be a child or the next tree. `starts_next` decides, from its label, the root's, and whether
/// words came before the first such bracket.
pub(super) fn parse_tree(
    text: &str,
    lexer: &mut Lexer<'_>,
    margin: usize,
    starts_next: &dyn Fn(&str, &str, bool) -> bool,
) -> Result<ParsedTree, ParseError> {
    let Some((_, Token::Open(root))) = lexer.next() else {
        return Err(ParseError::Unfinished);
    };
    let label = |token| Label::new(&unescape(token));
    let is_at_margin = |offset| indentation(text, offset).is_some_and(|indent| indent <= margin);
    let mut builder = TreeBuilder::new(label(root));
    let mut depth = 1;
    let (mut has_words, mut has_words_before_margin) = (false, None);
    let (mut after_close, mut follows_sibling, mut has_later_tag) = (false, false, false);
    let mut nodes = 1;
    for (offset, token) in lexer {
        let closes = matches!(token, Token::Close);
        nodes += usize::from(!closes);
        if nodes > MAX_NODES {
            return Err(ParseError::TooLarge(offset));
        }
        match token {
            // The comment above the next tree.
            Token::Word(word) if after_close && word.starts_with('#') && is_at_margin(offset) => {
                return Err(ParseError::Interrupted(offset));
            }
            Token::Word(word) => {
                has_words = true;
                has_later_tag |= follows_sibling;
                builder.leaf(label(word));
            }
            Token::Close if depth == 1 => {
                let may_have_spaced_leaves = has_words && !has_later_tag;
                return Ok(ParsedTree { tree: builder.finish(), end: offset + 1, may_have_spaced_leaves });
            }
            Token::Close => {
                builder.close();
                depth -= 1;
            }
            Token::Open(name) => {
                if is_at_margin(offset)
                    && (name.is_empty()
                        || (name == root && is_wrapper(name))
                        || starts_next(name, root, *has_words_before_margin.get_or_insert(has_words)))
                {
                    return Err(ParseError::Interrupted(offset));
                }
                // Parsers write `(())` for a sentence that they could not parse.
                let is_failed_parse = nodes == 2 && root.is_empty() && text[offset..].starts_with("())");
                if name.is_empty() && !is_failed_parse {
                    return Err(ParseError::Unlabelled(offset));
                }
                builder.open(label(name));
                depth += 1;
                follows_sibling = after_close;
            }
        }
        after_close = closes;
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
