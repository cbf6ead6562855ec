//! The dialect that puts every leaf in brackets, where `(NN (ice cream))` is one word and not the tag `ice`.

use super::escape::unescape;
use super::lexer::{Backslash, Lexer, Token};
use crate::tree::{Label, Tree, TreeBuilder};

/// How many tokens of a text show its dialect.
const SAMPLE_TOKENS: usize = 5000;

/// What the leaves of some trees say about their dialect.
#[derive(Clone, Copy, Default)]
pub(super) struct Leaves {
    /// Those like `(VB (melts))`, which only that dialect has.
    enclosed: usize,
    /// Of these, the ones that look like words and not like categories.
    enclosed_words: usize,
    /// Brackets of several tokens, which are a word with a space or else a tag and its word.
    spaced: usize,
    /// Whether one of these starts like a word, below a label that does not.
    has_spaced_word: bool,
}

impl Leaves {
    /// `None` if a word in brackets has a sibling, or any word is outside them: the trees are ordinary.
    pub(super) fn of<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Option<Self> {
        let (mut leaves, mut tokens) = (Self::default(), tokens.peekable());
        let mut parent = "";
        while let Some(token) = tokens.next() {
            let label = match token {
                Token::Open(label) => label,
                Token::Close => "",
                Token::Word(_) => return None,
            };
            let is_spaced = std::iter::from_fn(|| tokens.next_if(Token::is_word)).count() > 0;
            let is_leaf = !label.is_empty() && tokens.next_if_eq(&Token::Close).is_some();
            let is_only_child = is_leaf && !parent.is_empty() && tokens.peek() == Some(&Token::Close);
            match (is_only_child, is_spaced) {
                (false, true) => return None,
                (false, false) => {}
                (true, true) => {
                    leaves.spaced += 1;
                    leaves.has_spaced_word |= looks_like_word(label) && !looks_like_word(parent);
                }
                (true, false) => {
                    leaves.enclosed += 1;
                    leaves.enclosed_words += usize::from(looks_like_word(label));
                }
            }
            parent = if is_leaf { "" } else { label };
        }
        Some(leaves)
    }

    /// Those of the trees of `text` from `start` on, and then of the earlier ones.
    pub(super) fn around(text: &str, start: usize) -> Option<Self> {
        let lines = text[start..].lines().chain(text[..start].lines()).filter(|line| !line.starts_with('#'));
        let tokens = lines.flat_map(|line| Lexer::new(line, 0, Backslash::Escapes)).map(|(_, token)| token);
        let mut tokens: Vec<_> = tokens.take(SAMPLE_TOKENS).collect();
        // The sample must not end within a leaf.
        tokens.truncate(tokens.windows(2).rposition(|pair| pair == [Token::Close, Token::Close])? + 2);
        Self::of(tokens.into_iter())
    }

    /// Whether a tree with these leaves is of the dialect. If it cannot tell alone, its `file` does.
    pub(super) fn are_enclosed(self, file: impl FnOnce() -> Option<Self>) -> bool {
        self.enclosed_words > self.spaced
            || (self.has_spaced_word && (self.enclosed > 0 || file().is_some_and(|file| file.enclosed > 0)))
    }
}

fn looks_like_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_numeric())
        || token.contains(|letter: char| letter.is_alphabetic() && !letter.is_uppercase())
}

/// The tree of `tokens`, in which all the text of a bracket is its label.
pub(super) fn with_spaced_labels<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Option<Tree> {
    let (mut builder, mut tokens) = (None::<TreeBuilder>, tokens.peekable());
    while let Some(token) = tokens.next() {
        let Token::Open(first) = token else {
            builder.as_mut()?.close();
            continue;
        };
        let mut text = unescape(first).into_owned();
        while let Some(Token::Word(word)) = tokens.next_if(Token::is_word) {
            text.extend([" ", &unescape(word)]);
        }
        match &mut builder {
            Some(builder) => builder.open(Label::new(&text)),
            None => builder = Some(TreeBuilder::new(Label::new(&text))),
        }
    }
    builder.map(TreeBuilder::finish)
}
