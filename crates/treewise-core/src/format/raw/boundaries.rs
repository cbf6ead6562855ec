//! Sentence boundary detection.
//!
//! A cut is placed from the word after it and those before it. So it never changes the tokens, or the sentence,
//! of an earlier word.

use std::borrow::Cow;

use super::english::{is_leading_abbreviation, may_be_abbreviated, opens_sentences, takes_a_number};
use super::typography::{is_superscript, plain_spelling};
use crate::lexical::{looks_like_escaped_bracket, unescape_bracket};

const FINAL_MARKS: [char; 10] = ['.', '?', '!', '؟', '۔', '।', '॥', '։', '።', '។'];
/// Those of Chinese and Japanese, which no space follows.
const WIDE_MARKS: [char; 5] = ['。', '？', '！', '｡', '．'];
const OPENERS: [char; 11] = ['(', '[', '{', '“', '«', '「', '『', '（', '【', '〔', '《'];
const CLOSERS: [char; 11] = [')', ']', '}', '”', '»', '」', '』', '）', '】', '〕', '》'];
/// The tokens of a reference such as `[citation needed]`.
const MAX_NOTE_TOKENS: u8 = 12;

/// How the sentence so far ends.
#[derive(Clone, Copy, Default, PartialEq)]
enum Ending {
    #[default]
    Open,
    Final,
    /// An ellipsis, a final mark inside quotes or brackets as in `"Why?" she asked`, or a stop as in `5 min.`
    Ambiguous,
    Abbreviation,
    /// A stop that is final unless a number follows, as in `No. 3`.
    BeforeNumber,
}

/// Follows a text word by word.
#[derive(Default)]
pub struct Boundaries {
    ending: Ending,
    /// What a full stop after the last token would be, if not final.
    next_stop: Option<Ending>,
    /// Without a letter there is no sentence yet, as after the `1.` of a list.
    has_letters: bool,
    is_in_quotes: bool,
    open_brackets: usize,
    /// Within a reference after a stop, as in `May.[2]`: how many more tokens it may have.
    note_tokens: u8,
}

impl Boundaries {
    /// The parts of what stands between spaces, cut after the stops that no space follows.
    pub fn parts(mut word: &str) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let ends = word.match_indices(WIDE_MARKS).find_map(|(start, mark)| {
                let after = &word[start + mark.len()..];
                let closed = after.trim_start_matches(|next| CLOSERS.contains(&next) || next == '’');
                let next = closed.chars().next()?;
                // Japanese goes on after a quotation with a particle.
                let goes_on = WIDE_MARKS.contains(&next)
                    || (mark == "．" && next.is_numeric())
                    || (closed.len() < after.len() && ('ぁ'..='ゟ').contains(&next));
                (!goes_on).then_some(word.len() - closed.len())
            });
            let part;
            (part, word) = word.split_at(ends.unwrap_or(word.len()));
            (!part.is_empty()).then_some(part)
        })
    }

    /// Takes the tokens of the next word, and says whether it starts a new sentence.
    pub fn cuts_before(&mut self, tokens: &[String]) -> bool {
        let plain: Vec<Cow<'_, str>> = tokens.iter().map(|token| plain_spelling(token)).collect();
        let tokens: Vec<&str> = plain.iter().map(|token| unescape_bracket(token)).collect();
        let first_word = tokens.iter().find(|token| is_word(token, char::is_alphanumeric));
        let trails = |token: &&str| self.closes(token) || is_final(token) || matches!(*token, "," | ";");
        let is_reference = tokens.first() == Some(&"[")
            && tokens.last() == Some(&"]")
            && !tokens.iter().any(|token| token.contains(char::is_alphabetic));
        let cuts = self.has_letters
            && self.note_tokens == 0
            && !is_reference
            && !tokens.iter().all(trails)
            && match self.ending {
                Ending::Open => false,
                Ending::Final => true,
                Ending::Ambiguous => !first_word.is_some_and(|word| word.starts_with(char::is_lowercase)),
                Ending::Abbreviation => first_word.is_some_and(|word| opens_sentences(word)),
                Ending::BeforeNumber => !first_word.is_some_and(|word| is_number(word)),
            };
        if cuts {
            (self.has_letters, self.open_brackets) = (false, 0);
        }
        for (position, token) in tokens.iter().enumerate() {
            if !self.passes_note(token, is_reference || position > 0) {
                self.pass(token);
            }
        }
        cuts
    }

    /// Takes the end of a line, and says whether it ends the sentence whatever the next word is.
    pub fn cuts_at_line_end(&mut self) -> bool {
        let is_closed = !self.is_in_quotes && self.open_brackets == 0 && self.note_tokens == 0;
        let cuts = self.has_letters && self.ending == Ending::Final && is_closed;
        self.has_letters &= !cuts;
        cuts
    }

    fn closes(&self, token: &str) -> bool {
        token.strip_prefix(CLOSERS) == Some("")
            || matches!(token, "''" | "'" | "’")
            || (token == "\"" && self.is_in_quotes)
    }

    /// Whether `token` belongs to a footnote's mark after the stop, which leaves the ending as it is.
    fn passes_note(&mut self, token: &str, is_attached: bool) -> bool {
        let may_start = is_attached && self.ending != Ending::Open;
        match (self.note_tokens, token) {
            (0, "[" | "(") if may_start => self.note_tokens = MAX_NOTE_TOKENS,
            (0, _) => {
                return may_start && token.starts_with(|mark| is_superscript(mark) || "*†‡".contains(mark));
            }
            (_, "]" | ")") => self.note_tokens = 0,
            _ => self.note_tokens -= 1,
        }
        true
    }

    fn pass(&mut self, token: &str) {
        let has_stopped = matches!(self.ending, Ending::Final | Ending::BeforeNumber);
        self.ending = match token.strip_suffix('.') {
            _ if self.closes(token) && has_stopped => Ending::Ambiguous,
            _ if self.closes(token) => self.ending,
            _ if token == "…" || token.starts_with("..") || has_numbered_note(token) => Ending::Ambiguous,
            Some("") => self.next_stop.unwrap_or(Ending::Final),
            _ if is_final(token) => Ending::Final,
            Some(stem) if !is_leading_abbreviation(stem) => Ending::Abbreviation,
            _ => Ending::Open,
        };
        self.next_stop = match token {
            _ if takes_a_number(token) => Some(Ending::BeforeNumber),
            _ => may_be_abbreviated(token).then_some(Ending::Ambiguous),
        };
        self.has_letters |= is_word(token, char::is_alphabetic);
        self.open_brackets += usize::from(token.starts_with(OPENERS));
        self.open_brackets = self.open_brackets.saturating_sub(token.starts_with(CLOSERS).into());
        self.is_in_quotes = match token {
            "\"" => !self.is_in_quotes,
            "``" => true,
            "''" => false,
            _ => self.is_in_quotes,
        };
    }
}

/// Whether `text` ends with a final mark, perhaps within quotes or brackets.
pub(in crate::format) fn ends_with_stop(text: &str) -> bool {
    let open = text.trim_end_matches(|mark| CLOSERS.contains(&mark) || "\"'’ ".contains(mark));
    open.ends_with(FINAL_MARKS) || open.ends_with(WIDE_MARKS) || open.ends_with('…')
}

fn is_word(token: &str, is_letter: fn(char) -> bool) -> bool {
    !looks_like_escaped_bracket(token) && token.contains(is_letter)
}

fn is_final(token: &str) -> bool {
    token.chars().all(|mark| FINAL_MARKS.contains(&mark) || WIDE_MARKS.contains(&mark))
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric) || (word != "I" && word.chars().all(|digit| "IVX".contains(digit)))
}

/// As in `shown.12`, where the footnote's number has lost its superscript.
fn has_numbered_note(token: &str) -> bool {
    token.split_once('.').is_some_and(|(word, note)| {
        let is_plain = word.len() > 2 && word.chars().all(char::is_alphabetic);
        let is_note = !note.is_empty() && note.chars().all(|mark| mark.is_ascii_digit() || mark == ',');
        is_plain && is_note && !is_leading_abbreviation(word) && !takes_a_number(word)
    })
}
