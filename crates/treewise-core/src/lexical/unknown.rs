//! Unknown-word classes, also called signatures, which stand in for rare and unseen words.

use crate::tree::{Label, composed};

/// The class that every word is in.
pub const ANY_WORD: &str = "<unk>";

/// A word's classes, in the order of backing off: by its shape and a suffix of 3, 2 or 1 letters, as in
/// `<unk-lower-ing>`; by its shape alone; and [`ANY_WORD`].
pub fn spelling_classes(word: &str) -> Vec<Label> {
    spelling_class_names(word).iter().map(Label::from).collect()
}

/// The same as text, since a label is never freed and an endless input has ever new suffixes.
pub fn spelling_class_names(word: &str) -> Vec<String> {
    class_names_as_written(&composed(word))
}

/// The same for a model of format version 1, in which a separate accent (NFD) is no part of its letter.
pub fn class_names_as_written(word: &str) -> Vec<String> {
    let has = |test: fn(char) -> bool| word.chars().any(test);
    let shape = match word.chars().next() {
        _ if has(char::is_numeric) && has(char::is_alphabetic) => "mixed",
        _ if has(char::is_numeric) => "number",
        _ if !has(char::is_alphabetic) => "symbol",
        _ if has(char::is_uppercase) && !has(char::is_lowercase) => "upper",
        Some(first) if first.is_uppercase() => "capital",
        _ if word.contains('-') => "hyphen",
        _ => "lower",
    };
    let by_suffix = [3, 2, 1].into_iter().filter_map(|length| {
        let (start, _) = word.char_indices().nth_back(length - 1).filter(|&(start, _)| start > 1)?;
        let suffix = &word[start..];
        suffix.chars().all(char::is_alphabetic).then(|| format!("<unk-{shape}-{}>", suffix.to_lowercase()))
    });
    by_suffix.chain([format!("<unk-{shape}>"), ANY_WORD.into()]).collect()
}
