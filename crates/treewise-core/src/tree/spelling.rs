//! Unicode has several spellings for one word: `é` is one character (NFC), or `e` and an accent (NFD).

use std::borrow::Cow;
use std::sync::{LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// The low bits of a label number its spelling, of which 0 is the composed one.
pub(super) const SPELLING_BITS: u32 = 3;

/// For a label's number, its other spellings in the order in which they came.
static SPELLINGS: LazyLock<RwLock<FxHashMap<u32, Vec<&'static str>>>> = LazyLock::new(RwLock::default);

/// `text` in NFC.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    let nfc: String = text.nfc().collect();
    if nfc == text { text.into() } else { nfc.into() }
}

/// The number of `text` among the spellings of `label`. When all numbers are taken, it is that of the composed one.
pub(super) fn number_of(label: u32, text: &'static str) -> u32 {
    let mut all = SPELLINGS.write().unwrap_or_else(PoisonError::into_inner);
    let known = all.entry(label).or_default();
    if !known.contains(&text) && known.len() + 1 < 1 << SPELLING_BITS {
        known.push(text);
    }
    known.iter().position(|&spelling| spelling == text).map_or(0, |position| position as u32 + 1)
}

#[cold]
pub(super) fn text_of(label: u32, spelling: u32) -> &'static str {
    SPELLINGS.read().unwrap_or_else(PoisonError::into_inner)[&label][spelling as usize - 1]
}
