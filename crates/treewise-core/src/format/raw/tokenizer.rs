//! From a word as it is written to the tokens of a treebank.

use unicode_segmentation::UnicodeSegmentation;

use super::english::{clitic_start, is_abbreviation, is_clipped, keeps_hyphen};
use super::typography::{APOSTROPHES, MINUS_SIGNS, canonical, is_invisible, is_superscript};
use crate::lexical::{BRACKETS, escape_parentheses};

const EMOTICONS: [&str; 10] = [":)", ":-)", ":(", ":-(", ";)", ";-)", ":D", ":-D", ":P", "<3"];
const ADDRESS_STARTS: [&str; 5] = ["http://", "https://", "ftp://", "www.", "mailto:"];

/// Splits words in the style of the Penn Treebank, each without a look at any other.
pub struct Tokenizer<'a> {
    splits_hyphens: bool,
    knows: Box<dyn Fn(&str) -> bool + Send + Sync + 'a>,
}

impl<'a> Tokenizer<'a> {
    /// For a treebank that does, or does not, split words at hyphens and slashes. `knows` tells its
    /// tokens, so that its own abbreviations and compounds stay whole.
    pub fn new(splits_hyphens: bool, knows: impl Fn(&str) -> bool + Send + Sync + 'a) -> Self {
        Self { splits_hyphens, knows: Box::new(knows) }
    }

    /// Whether a treebank with these words and counts has more hyphens alone than within words.
    pub fn splits_hyphens<'w>(counts: impl Iterator<Item = (&'w str, u32)>) -> bool {
        let balance = counts.map(|(word, count)| match word {
            "-" => i64::from(count),
            word if word.trim_matches('-').contains('-') => -i64::from(count),
            _ => 0,
        });
        balance.sum::<i64>() > 0
    }

    /// The tokens of `word`, which holds no white space. Only an empty word has none. They keep their spelling,
    /// but for straight quotes and parentheses.
    pub fn split(&self, word: &str) -> Vec<String> {
        let (plain, origins) = with_origins(word);
        let pieces = self.pieces(&plain);
        let origin = |offset: usize| origins.get(offset).copied().unwrap_or(offset);
        let mut end = 0;
        let is_word = |piece: &&str| piece.contains(char::is_alphanumeric);
        let first_word = pieces.iter().position(is_word);
        let spell = |(index, &piece): (usize, &&str)| {
            let follows_opener = index > 0 && matches!(pieces[index - 1], "(" | "[" | "--" | "—" | ":");
            let opens = first_word.is_some_and(|first| index < first)
                || (follows_opener && pieces.get(index + 1).is_some_and(is_word));
            end += piece.len();
            match piece {
                "\"" if opens => "``".into(),
                "\"" if pieces.len() > 1 => "''".into(),
                "'" if opens => "`".into(),
                _ => escape_parentheses(&word[origin(end - piece.len())..origin(end)]),
            }
        };
        pieces.iter().enumerate().map(spell).filter(|token: &String| !token.is_empty()).collect()
    }

    /// Whether `word` is nothing but soft hyphens, zero-width spaces and their like.
    pub fn is_invisible(word: &str) -> bool {
        word.chars().all(is_invisible)
    }

    fn pieces<'w>(&self, word: &'w str) -> Vec<&'w str> {
        if EMOTICONS.contains(&word) {
            return vec![word];
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let before = &word[..word.len() - rest.len()];
            // Elsewhere it is a dash, as in `5%-6%`.
            let may_be_signed = before.ends_with(['(', '[', '=', '<', '>', '~', '≈'])
                || (pieces.len() <= 2 && !before.contains(is_letter));
            let starts_word = rest.starts_with(is_letter)
                || (!before.ends_with(is_letter) && starts_with_sign(rest))
                || (may_be_signed && is_signed_number(rest));
            let whole = treebank_token_length(rest).or_else(|| address_length(rest));
            let length;
            if whole.is_none() && starts_word {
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
                    _ if offset == 0 || is_exponent(before, after) => true,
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

/// The canonical spelling of `word`, and the offset in `word` for each of its own, unless the two are the same.
/// What is invisible goes with the character before it.
fn with_origins(word: &str) -> (String, Vec<usize>) {
    if word.is_ascii() || Tokenizer::is_invisible(word) {
        return (word.into(), Vec::new());
    }
    let (mut plain, mut origins) = (String::new(), vec![0]);
    for (offset, cluster) in word.grapheme_indices(true) {
        plain += &canonical(cluster);
        origins.resize(plain.len().max(1), offset);
    }
    origins.push(word.len());
    (plain, origins)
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

fn is_signed_number(text: &str) -> bool {
    let number = text.strip_prefix(MINUS_SIGNS).or(text.strip_prefix('+')).unwrap_or_default();
    number.strip_prefix('.').unwrap_or(number).starts_with(|digit: char| digit.is_ascii_digit())
}

/// Whether the hyphen between these is the sign in `1e-5`.
fn is_exponent(before: &str, after: &str) -> bool {
    before.strip_suffix(['e', 'E']).is_some_and(|mantissa| mantissa.parse::<f64>().is_ok())
        && after.parse::<u8>().is_ok()
}

/// Whether the mark at the start of `rest` is inside the word that `before` begins.
fn joins(before: &str, rest: &str) -> bool {
    let mut characters = rest.chars();
    let (mark, after) = (characters.next().unwrap_or(' '), characters.as_str());
    match mark {
        ',' | ':' => before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric),
        '.' if after.starts_with(is_superscript) => false,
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
