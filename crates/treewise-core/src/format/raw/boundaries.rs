//! Sentence boundary detection.
//!
//! A cut is placed when the word after it arrives, from that word and those before it. So it never changes
//! the tokens, or the sentence, of an earlier word.

use super::english::{is_leading_abbreviation, opens_sentences};
use crate::lexical::{looks_like_escaped_bracket, unescape_bracket};

const FINAL_MARKS: [char; 12] = ['.', '?', '!', '。', '？', '！', '؟', '۔', '।', '॥', '։', '።'];
const CLOSERS: [&str; 10] = ["''", "'", "”", "’", "»", ")", "]", "}", "」", "）"];

/// How the sentence so far ends.
#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    Open,
    Final,
    /// An ellipsis, or a final mark inside quotes or brackets, as in `"Why?" she asked`.
    Ambiguous,
    Abbreviation,
}

/// Follows a text word by word.
#[derive(Default)]
pub struct Boundaries {
    ending: Ending,
    /// Without a letter there is no sentence yet, as after the `1.` of a list.
    has_letters: bool,
    is_in_quotes: bool,
}

impl Boundaries {
    /// Takes the tokens of the next word, and says whether it starts a new sentence.
    pub fn cuts_before(&mut self, tokens: &[String]) -> bool {
        let first_word = tokens
            .iter()
            .find(|token| !looks_like_escaped_bracket(token) && token.contains(char::is_alphanumeric));
        let trails = |token: &String| self.closes(token) || is_final(token) || token == "," || token == ";";
        let cuts = self.has_letters
            && !tokens.iter().all(trails)
            && match self.ending {
                Ending::Open => false,
                Ending::Final => true,
                Ending::Ambiguous => !first_word.is_some_and(|word| word.starts_with(char::is_lowercase)),
                Ending::Abbreviation => first_word.is_some_and(|word| opens_sentences(word)),
            };
        self.has_letters &= !cuts;
        tokens.iter().for_each(|token| self.pass(token));
        cuts
    }

    fn closes(&self, token: &str) -> bool {
        CLOSERS.contains(&unescape_bracket(token)) || (token == "\"" && self.is_in_quotes)
    }

    fn pass(&mut self, token: &str) {
        self.ending = match token.strip_suffix('.') {
            _ if self.closes(token) && self.ending == Ending::Final => Ending::Ambiguous,
            _ if self.closes(token) => self.ending,
            _ if token == "…" || token.starts_with("..") => Ending::Ambiguous,
            _ if is_final(token) => Ending::Final,
            Some(stem) if !is_leading_abbreviation(stem) => Ending::Abbreviation,
            _ => Ending::Open,
        };
        self.has_letters |= !looks_like_escaped_bracket(token) && token.contains(char::is_alphabetic);
        self.is_in_quotes = match token {
            "\"" => !self.is_in_quotes,
            "``" => true,
            "''" => false,
            _ => self.is_in_quotes,
        };
    }
}

fn is_final(token: &str) -> bool {
    token.chars().all(|mark| FINAL_MARKS.contains(&mark))
}
