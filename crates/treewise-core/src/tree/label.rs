//! Interned labels.

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::thread::LocalKey;

use lasso::{Key, Spur, ThreadedRodeo};
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::spelling::{self, SPELLING_BITS, composed};

static TEXTS: LazyLock<ThreadedRodeo<Spur, FxBuildHasher>> =
    LazyLock::new(|| ThreadedRodeo::with_hasher(FxBuildHasher));

const RECENT_BITS: u32 = 11;
/// Labels are numbered in order, so a vocabulary of this size has a slot for each.
const RECENT_TEXT_SLOTS: usize = 1 << 15;

/// A text of up to 15 bytes, with its length.
type ShortKey = [u64; 2];
/// A direct-mapped cache. Most labels come again and again, and the shared table takes a lock for each.
type Recent<K, V> = Box<[Cell<Option<(K, V)>>]>;

thread_local! {
    static RECENT_LABELS: Recent<ShortKey, Label> = vec![Cell::new(None); 1 << RECENT_BITS].into();
    static RECENT_TEXTS: Recent<Spur, &'static str> = vec![Cell::new(None); RECENT_TEXT_SLOTS].into();
}

/// The value of `key`, from this thread's cache or else from `look_up`.
fn recall<K: Copy + Eq, V: Copy>(
    cache: &'static LocalKey<Recent<K, V>>,
    slot: usize,
    key: K,
    look_up: impl Fn() -> V,
) -> V {
    let cached = cache.try_with(|recent| match recent[slot].get() {
        Some((known, value)) if known == key => value,
        _ => {
            let value = look_up();
            recent[slot].set(Some((key, value)));
            value
        }
    });
    cached.unwrap_or_else(|_| look_up())
}

/// Packs the bytes and their number into two integers, which compare faster than a string.
fn short_key(text: &str) -> Option<ShortKey> {
    let pack = |bytes: &[u8]| bytes.iter().fold(0, |key, &byte| key << 8 | u64::from(byte));
    let (head, tail) = text.as_bytes().split_at(text.len().min(8));
    (tail.len() < 8).then(|| [pack(head), pack(tail) << 8 | text.len() as u64])
}

/// The text on a node: a phrase label, a tag or a word.
///
/// Each distinct text is stored once for the life of the process, so labels from different files
/// and models compare as integers. They sort by their text.
///
/// Texts that Unicode holds to be the same, such as `é` as one character (NFC) and as `e` with an accent (NFD),
/// are equal labels. Each still shows as it was written.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "String", into = "&str")]
pub struct Label(NonZeroU32);

impl Label {
    /// The label with this text.
    pub fn new(text: &str) -> Self {
        let intern = || Self::intern(text);
        let Some(key) = short_key(text) else { return intern() };
        // Fibonacci hashing: the top bits of a product with 2⁶⁴ divided by the golden ratio.
        let slot =
            (key[0] ^ key[1].rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT_BITS);
        recall(&RECENT_LABELS, slot as usize, key, intern)
    }

    fn intern(text: &str) -> Self {
        let written = TEXTS.get_or_intern(text);
        let Cow::Owned(composed) = composed(text) else { return Self::of_key(written) };
        let label = Self::of_key(TEXTS.get_or_intern(composed));
        Self(label.0 | spelling::number_of(label.number(), TEXTS.resolve(&written)))
    }

    fn of_key(key: Spur) -> Self {
        const STEP: NonZeroU32 = NonZeroU32::new(1 << SPELLING_BITS).unwrap();
        Self(key.into_inner().checked_mul(STEP).expect("a process holds fewer than 2²⁹ distinct texts"))
    }

    fn key(self) -> Spur {
        Spur::try_from_usize(self.number() as usize).expect("the number came from a key")
    }

    fn spelling(self) -> u32 {
        self.0.get() % (1 << SPELLING_BITS)
    }

    /// The equal label in NFC, for what is computed from its characters.
    #[doc(hidden)]
    pub fn composed(self) -> Self {
        Self::of_key(self.key())
    }

    /// A label that equals only those with the same bytes.
    #[doc(hidden)]
    pub fn verbatim(self) -> Self {
        if self.spelling() == 0 { self } else { Self::of_key(TEXTS.get_or_intern(self.as_str())) }
    }

    /// A number of its own, which differs from run to run.
    #[doc(hidden)]
    #[inline]
    pub fn number(self) -> u32 {
        (self.0.get() >> SPELLING_BITS) - 1
    }

    /// The label's text, as it was written.
    pub fn as_str(self) -> &'static str {
        let (key, slot) = (self.key(), self.number() as usize % RECENT_TEXT_SLOTS);
        match self.spelling() {
            0 => recall(&RECENT_TEXTS, slot, key, || TEXTS.resolve(&key)),
            other => spelling::text_of(self.number(), other),
        }
    }
}

impl PartialEq for Label {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (self.0.get() ^ other.0.get()) < 1 << SPELLING_BITS
    }
}

impl Eq for Label {}

impl Hash for Label {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.get() >> SPELLING_BITS);
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.composed().as_str().cmp(other.composed().as_str()) }
    }
}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<&String> for Label {
    fn from(text: &String) -> Self {
        Self::new(text)
    }
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), out)
    }
}

impl From<Label> for &str {
    fn from(label: Label) -> Self {
        label.as_str()
    }
}
