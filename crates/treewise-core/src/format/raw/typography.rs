//! The plain spelling of typeset text. A parser reads this, and writes its words back as they came.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::decompose_compatible;

/// Within a word these are apostrophes, though some are quotes or primes elsewhere.
pub(super) const APOSTROPHES: [char; 6] = ['\'', '’', '`', '‘', '‛', '′'];
/// Before a digit these are signs.
pub(super) const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];

/// Soft hyphens, zero-width spaces and marks of direction.
pub(super) fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(character, '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub(super) fn is_superscript(character: char) -> bool {
    matches!(character, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹')
}

/// `text` in NFC, without what is invisible, and with plain letters, digits, hyphens and apostrophes for their
/// look-alikes. NFKC would go too far: it reads `10²` as `102`.
pub(super) fn canonical(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars().filter(|&character| !is_invisible(character)) {
        match character {
            '\u{2010}' | '\u{2011}' => plain.push('-'),
            'ʼ' | '´' | 'ʹ' | 'ꞌ' | '＇' => plain.push('\''),
            '‟' => plain.push('“'),
            // Ligatures, the long s, and full-width and mathematical letters.
            'ﬀ'..='ﬆ' | 'Ĳ' | 'ĳ' | 'ſ' | '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' | '𝐀'..='𝟿' =>
            {
                decompose_compatible(character, |part| plain.push(part));
            }
            _ => plain.push(character),
        }
    }
    plain.nfc().collect()
}

/// A token as it would be typed, without ligatures, invisible characters, or typeset apostrophes and signs.
pub fn plain_spelling(token: &str) -> Cow<'_, str> {
    if token.is_ascii() && !token.contains('`') {
        return token.into();
    }
    let plain = canonical(token);
    match plain.strip_prefix(MINUS_SIGNS) {
        Some(number) if number.trim_start_matches('.').starts_with(char::is_numeric) => {
            format!("-{number}").into()
        }
        _ if plain.contains(char::is_alphabetic) => plain.replace(APOSTROPHES, "'").into(),
        _ if plain.is_empty() => token.into(),
        _ => plain.into(),
    }
}
