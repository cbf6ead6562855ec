//! From a word as it is written to the tokens of a treebank.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::english::{APOSTROPHES, clitic_start, is_abbreviation, is_clipped, keeps_hyphen};
use crate::lexical::{BRACKETS, escape_parentheses};

const EMOTICONS: [&str; 10] = [":)", ":-)", ":(", ":-(", ";)", ";-)", ":D", ":-D", ":P", "<3"];
const ADDRESS_STARTS: [&str; 5] = ["http://", "https://", "ftp://", "www.", "mailto:"];

/// Splits words in the style of the Penn Treebank, each without a look at any other.
pub struct Tokenizer<'a> {
    splits_hyphens: bool,
    knows: Box<dyn Fn(&str) -> bool + Sync + 'a>,
}

impl<'a> Tokenizer<'a> {
    /// For a treebank that does, or does not, split words at hyphens and slashes. `knows` tells its
    /// tokens, so that its own abbreviations and compounds stay whole.
    pub fn new(splits_hyphens: bool, knows: impl Fn(&str) -> bool + Sync + 'a) -> Self {
        Self { splits_hyphens, knows: Box::new(knows) }
    }

    /// The tokens of `word`, which holds no white space. Only an empty word has none.
    pub fn split(&self, word: &str) -> Vec<String> {
        let visible: String = word.chars().filter_map(canonical_form).nfc().collect();
        let pieces = self.pieces(if visible.is_empty() { word } else { &visible });
        let is_word = |piece: &&str| piece.contains(char::is_alphanumeric);
        let first_word = pieces.iter().position(is_word);
        let spell = |(index, &piece): (usize, &&str)| {
            let follows_opener = index > 0 && matches!(pieces[index - 1], "(" | "[" | "--" | "—" | ":");
            let opens = first_word.is_some_and(|first| index < first)
                || (follows_opener && pieces.get(index + 1).is_some_and(is_word));
            match piece {
                "\"" if opens => "``".into(),
                "\"" if pieces.len() > 1 => "''".into(),
                "'" if opens => "`".into(),
                _ => escape_parentheses(piece),
            }
        };
        pieces.iter().enumerate().map(spell).collect()
    }

    /// Whether `word` is nothing but soft hyphens, zero-width spaces and their like.
    pub fn is_invisible(word: &str) -> bool {
        word.chars().all(|character| canonical_form(character).is_none())
    }

    fn pieces<'w>(&self, word: &'w str) -> Vec<&'w str> {
        if EMOTICONS.contains(&word) {
            return vec![word];
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let follows_word = word[..word.len() - rest.len()].ends_with(is_letter);
            let whole = treebank_token_length(rest).or_else(|| address_length(rest));
            let length;
            if whole.is_none() && (rest.starts_with(is_letter) || (!follows_word && starts_with_sign(rest))) {
                length = self.word_length(rest);
                self.push_parts(&rest[..length], &mut pieces);
            } else {
                length = whole.unwrap_or_else(|| symbol_length(rest));
                pieces.push(&rest[..length]);
            }
            rest = &rest[length..];
        }
        pieces
    }

    /// Letters and digits, the marks that join them, and the full stop of an abbreviation.
    fn word_length(&self, text: &str) -> usize {
        let ends_here = |&(offset, cluster): &(usize, &str)| {
            !cluster.starts_with(is_letter) && !joins(&text[..offset], &text[offset..])
        };
        let end = text.grapheme_indices(true).skip(1).find(ends_here).map_or(text.len(), |(end, _)| end);
        let (word, after) = text.split_at(end);
        let is_capitals = word.len() <= 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        if after.starts_with('.') && !after.starts_with("...") && self.is_abbreviation(&text[..=end]) {
            end + 1
        } else if is_capitals && after.starts_with("++") {
            end + 2
        } else {
            end + usize::from(is_capitals && after.starts_with(['$', '#']))
        }
    }

    fn is_abbreviation(&self, word: &str) -> bool {
        let last_part = word.rsplit('-').next().unwrap_or(word);
        let stem = &last_part[..last_part.len() - 1];
        // A treebank may have "no." or "1.", which says nothing about the next "no." or "1.".
        is_abbreviation(stem)
            || (stem.ends_with(char::is_alphabetic) && (self.knows)(last_part) && !(self.knows)(stem))
    }

    fn push_parts<'w>(&self, word: &'w str, pieces: &mut Vec<&'w str>) {
        let (mut stem, mut clitics) = (word, Vec::new());
        while let Some(start) = clitic_start(stem) {
            clitics.push(&stem[start..]);
            stem = &stem[..start];
        }
        let mut start = 0;
        if self.splits_hyphens && stem.contains(is_divider) && !is_address(stem) && !(self.knows)(stem) {
            for (offset, divider) in stem.match_indices(is_divider) {
                let end = offset + divider.len();
                let before = stem[..offset].rsplit(is_divider).next().unwrap_or_default();
                let after = stem[end..].split(is_divider).next().unwrap_or_default();
                let stays = match divider {
                    "/" => before.chars().chain(after.chars()).all(char::is_numeric),
                    _ => start == 0 && keeps_hyphen(before, after),
                };
                if !stays {
                    pieces.extend([&stem[start..offset], divider]);
                    start = end;
                }
            }
        }
        pieces.extend(Some(&stem[start..]).filter(|last| !last.is_empty()));
        pieces.extend(clitics.into_iter().rev());
    }
}

/// Hyphens and apostrophes have look-alikes. Soft hyphens, zero-width spaces and marks of direction
/// are not seen at all.
fn canonical_form(character: char) -> Option<char> {
    match character {
        '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\u{2010}' | '\u{2011}' => Some('-'),
        'ʼ' | '´' => Some('\''),
        _ => Some(character),
    }
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric()
}

fn is_divider(character: char) -> bool {
    matches!(character, '/' | '-')
}

/// Whether a mark that belongs to the word comes first, as in `#tag`, `.5`, `°C` and `'em`.
fn starts_with_sign(text: &str) -> bool {
    let mut characters = text.chars();
    let (sign, rest) = (characters.next().unwrap_or(' '), characters.as_str());
    match sign {
        '#' | '@' | '°' => rest.starts_with(char::is_alphabetic),
        '.' => rest.starts_with(char::is_numeric),
        '\'' | '’' => is_clipped(rest.split(|next| !is_letter(next)).next().unwrap_or_default()),
        _ => false,
    }
}

/// Whether the mark at the start of `rest` is inside the word that `before` begins.
fn joins(before: &str, rest: &str) -> bool {
    let mut characters = rest.chars();
    let (mark, after) = (characters.next().unwrap_or(' '), characters.as_str());
    match mark {
        ',' | ':' => before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric),
        '.' => after.strip_prefix('-').unwrap_or(after).starts_with(is_letter),
        // The local part of an e-mail address has at most 64 characters.
        '+' => after.starts_with(is_letter) && after.chars().take(64).any(|later| later == '@'),
        '_' => after.starts_with(|next| next == '_' || is_letter(next)),
        '&' | '@' | '·' => after.starts_with(is_letter),
        '-' if treebank_token_length(rest).is_some() => false,
        _ => (is_divider(mark) || APOSTROPHES.contains(&mark)) && after.starts_with(is_letter),
    }
}

/// One character as a reader sees it, or a row of dots, dashes or the like.
fn symbol_length(text: &str) -> usize {
    let mut clusters = text.graphemes(true);
    let first = clusters.next().unwrap_or(text);
    let repeats = matches!(first, "." | "-" | "*" | "=" | "_" | "~");
    first.len() * (1 + clusters.take_while(|&next| repeats && next == first).count())
}

/// An escaped bracket or a quote at the start of `text`, if it is already written as a treebank has it.
fn treebank_token_length(text: &str) -> Option<usize> {
    let mut tokens = BRACKETS.iter().map(|&(_, escaped)| escaped).chain(["``", "''"]);
    tokens.find(|token| text.starts_with(token)).map(str::len)
}

/// A web address runs to the end of the word, but for the punctuation of the sentence around it.
fn address_length(text: &str) -> Option<usize> {
    let starts = |start: &&&str| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start));
    let mut length = ADDRESS_STARTS.iter().find(starts)?.len();
    let mut depth = 0_usize;
    for (offset, character) in text.char_indices().skip(length) {
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ')' | ']' | '<' | '>' | '"' | '”' | '—' | '。' | '，' => break,
            _ => {}
        }
        if is_letter(character) || "/)]=_#-".contains(character) {
            length = offset + character.len_utf8();
        }
    }
    Some(length)
}

/// An e-mail address, or a web address without its scheme.
fn is_address(word: &str) -> bool {
    let host = word.split('/').next().unwrap_or(word);
    word.contains('@')
        || [".com", ".org", ".net", ".edu", ".gov", ".io"].iter().any(|end| host.ends_with(end))
}
