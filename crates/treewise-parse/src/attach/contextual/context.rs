//! A word's left context, as hashes. Saved models depend on every detail of this file.

use treewise_core::tree::Label;
use treewise_nn::hashing::{hash, hash_text};

use crate::attach::forests::Site;

/// The letters at a word's end that stand for its spelling.
const SUFFIX_LENGTH: usize = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Token {
    pub(super) tag: u64,
    pub(super) word: u64,
    pub(super) suffix: u64,
}

/// A phrase of the right frontier.
#[derive(Clone, Copy, Default)]
pub(super) struct Phrase {
    pub(super) label: u64,
    /// Its label with those of all its children so far.
    pub(super) production: u64,
    /// The labels of its last three children, from the last.
    pub(super) recent: [u64; 3],
    pub(super) first_child: u64,
    pub(super) first: Token,
    /// The token before it.
    pub(super) before: Token,
    /// A guess at its head that needs no table for the language: see `KeyWordScan`.
    pub(super) key: Token,
    /// The logarithm of its number of words, rounded down.
    pub(super) length: u64,
    /// The places of its first word and its key word in the sentence, from 0.
    pub(super) places: [u32; 2],
}

pub(super) struct Context {
    pub(super) has_words: bool,
    /// The word to attach, and the three before it.
    pub(super) tokens: [Token; 4],
    /// From the lowest to the root.
    pub(super) frontier: Vec<Phrase>,
}

impl Context {
    pub(super) fn of(site: &Site<'_>, tags_only: bool, composes: bool) -> Self {
        let (prefixes, prefix) = (&site.sentence.prefixes, site.word.context);
        let spelled = |label: Label| if composes { label.composed() } else { label }.as_str();
        let of_label = |label: Label| hash_text(spelled(label));
        let token = |position: Option<u32>| {
            let Some(&(word, tag)) = position.map(|at| &site.sentence.tokens[at as usize]) else {
                return Token::default();
            };
            let word = if tags_only { String::new() } else { spelled(word).to_lowercase() };
            let suffix =
                word.char_indices().nth_back(SUFFIX_LENGTH - 1).map_or(&*word, |(start, _)| &word[start..]);
            Token { tag: of_label(tag), word: hash_text(&word), suffix: hash_text(suffix) }
        };
        let tokens = [0, 1, 2, 3].map(|back| token(prefix.words.checked_sub(back)));
        let (mut frontier, mut last_child, mut key) = (Vec::<Phrase>::new(), tokens[1].tag, prefix.words - 1);
        for open in prefixes.frontier(prefix) {
            let mut phrase = Phrase { label: of_label(open.label), ..Phrase::default() };
            phrase.production = phrase.label;
            let children = [last_child].into_iter().chain(prefixes.closed_children(open).map(of_label));
            for (back, child) in children.enumerate() {
                (phrase.production, phrase.first_child) = (hash([phrase.production, child]), child);
                phrase.recent.get_mut(back).into_iter().for_each(|recent: &mut u64| *recent = child);
            }
            key = open.key_word(key, frontier.is_empty());
            (phrase.first, phrase.before) = (token(Some(open.start)), token(open.start.checked_sub(1)));
            (phrase.key, phrase.length) = (token(Some(key)), (prefix.words - open.start).ilog2().into());
            (last_child, phrase.places) = (phrase.label, [open.start, key]);
            frontier.push(phrase);
        }
        Self { has_words: !tags_only, tokens, frontier }
    }
}
