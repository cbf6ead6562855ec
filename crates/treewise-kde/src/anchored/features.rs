//! The features of a span. Saved models depend on every detail of this file.

use std::ops::Range;

use treewise_core::format::Sentence;
use treewise_core::lexical::class_names_as_written;
use treewise_core::tree::Label;
use treewise_grammar::{Parser, Terminals};
use treewise_nn::hashing::{hash, hash_text};

/// Tokens on each side of a boundary, and the longest k-gram among them.
const WINDOW: usize = 3;
const MAX_GRAM: usize = 3;
/// A span of no more words is also seen whole.
const MAX_WHOLE: usize = 6;

#[derive(Clone, Copy, Default)]
struct Token {
    /// The terminal that the grammar sees.
    class: u64,
    word: u64,
    /// Its shape and ending.
    spelling: u64,
}

/// The hashes of a sentence's features.
pub(super) struct Features {
    /// With blank tokens before and after.
    tokens: Vec<Token>,
}

impl Features {
    pub(super) fn new(parser: &Parser, sentence: &Sentence, composes: bool) -> Self {
        let tags = sentence.tags().filter(|_| parser.grammar().terminals() == Terminals::Tags);
        let spelled = |label: Label| if composes { label.composed() } else { label }.as_str();
        let mut tokens = vec![Token::default(); sentence.words().len() + 2 * WINDOW];
        let terminals = parser.terminals_of(sentence);
        for (position, &word) in sentence.words().iter().enumerate() {
            let class = tags.map_or_else(|| terminals[position].unwrap_or(word), |tags| tags[position]);
            tokens[WINDOW + position] = Token {
                class: hash_text(spelled(class)),
                word: hash_text(&spelled(word).to_lowercase()),
                spelling: hash_text(&class_names_as_written(spelled(word))[0]),
            };
        }
        Self { tokens }
    }

    pub(super) fn words(&self) -> usize {
        self.tokens.len() - 2 * WINDOW
    }

    /// Those of all the spans that start at a boundary, or that end at it.
    pub(super) fn of_boundary(&self, boundary: usize, is_end: bool) -> Vec<u64> {
        let (window, side) = (&self.tokens[boundary..boundary + 2 * WINDOW], u64::from(is_end));
        let mut found = Vec::new();
        for (offset, token) in window.iter().enumerate() {
            let mut gram = hash([side, offset as u64]);
            for later in window[offset..].iter().take(MAX_GRAM) {
                gram = hash([gram, later.class]);
                found.push(gram);
            }
            if (1..2 * WINDOW - 1).contains(&offset) {
                let (previous, next, word) =
                    (window[offset - 1], window[offset + 1], hash([side, offset as u64, token.word, 0]));
                found.extend([word, hash([word, 1, previous.class]), hash([word, 2, next.class])]);
                found.extend([hash([word, 3, next.word]), hash([side, offset as u64, token.spelling, 1])]);
            }
        }
        found
    }

    /// Those that join a span's two ends.
    #[inline]
    pub(super) fn of_span(&self, span: &Range<usize>) -> [u64; 14] {
        let inside = &self.tokens[span.start + WINDOW..span.end + WINDOW];
        let (before, after) = (self.tokens[span.start + WINDOW - 1], self.tokens[span.end + WINDOW]);
        let (first, last) = (inside[0], inside[inside.len() - 1]);
        let length = match inside.len() as u64 {
            short @ ..=5 => short,
            long => 4 + u64::from((long - 1).ilog2()),
        };
        let whole = inside.iter().take(MAX_WHOLE).fold(length, |state, token| hash([state, token.class]));
        let (opening, closing) = (hash([before.class, first.class]), hash([last.class, after.class]));
        [
            hash([10, length]),
            hash([11, length, opening]),
            hash([12, length, closing]),
            hash([13, length, first.class, last.class]),
            hash([14, before.class, after.class]),
            hash([15, opening, closing]),
            hash([16, opening, after.class]),
            hash([17, first.class, closing]),
            hash([18, opening, last.class]),
            hash([19, first.word, closing]),
            hash([20, before.word, first.word, length]),
            hash([21, first.class, last.word, length.min(3)]),
            hash([22, before.word, after.word]),
            hash([23, if inside.len() <= MAX_WHOLE { whole } else { 0 }]),
        ]
    }

    /// Those that this span adds to the one that is a word shorter, and that all longer ones keep: a
    /// class inside it that is new, or comes for the second time.
    #[inline]
    pub(super) fn of_growth(&self, span: &Range<usize>) -> Option<[u64; 2]> {
        let (first, inner) = self.tokens[span.start + WINDOW..span.end + WINDOW].split_first()?;
        let (newest, earlier) = inner.get(..inner.len().checked_sub(1)?)?.split_last()?;
        let times = earlier.iter().rev().filter(|token| token.class == newest.class).take(2).count() as u64;
        (times < 2).then(|| [hash([30, times, newest.class]), hash([31, times, newest.class, first.class])])
    }
}
