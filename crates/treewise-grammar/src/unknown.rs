//! Classes of words by their spelling, which stand in for rare and unknown words.
//!
//! Saved grammars and models name these classes, so they must not change.

use rustc_hash::FxHashMap;
use treewise_core::tree::{Label, Tree};

/// The class that every word is in.
pub(super) const ANY_WORD: &str = "<unk>";
/// A class with fewer rare tokens says too little about its tags.
const MIN_TOKENS: usize = 10;

/// A word's classes, from the narrowest: by shape and ending, by shape, and [`ANY_WORD`].
pub fn classes(word: &str) -> Vec<Label> {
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
    let by_ending = [3, 2, 1].into_iter().filter_map(|length| {
        let (start, _) = word.char_indices().nth_back(length - 1).filter(|&(start, _)| start > 1)?;
        let ending = &word[start..];
        ending.chars().all(char::is_alphabetic).then(|| format!("<unk-{shape}-{}>", ending.to_lowercase()))
    });
    by_ending.chain([format!("<unk-{shape}>"), ANY_WORD.into()]).map(|class| Label::new(&class)).collect()
}

/// How treebanks write a bracket or a slash.
pub(super) fn penn_spelling(word: &str) -> Option<Label> {
    let name = match word {
        "(" => "-LRB-",
        ")" => "-RRB-",
        "[" => "-LSB-",
        "]" => "-RSB-",
        "{" => "-LCB-",
        "}" => "-RCB-",
        _ => return word.contains('/').then(|| Label::new(&word.replace('/', "\\/"))),
    };
    Some(Label::new(name))
}

/// The class of each word that occurs at most `most` times in `trees`.
pub(super) fn classes_of_rare_words(trees: &[Tree], most: usize) -> FxHashMap<Label, Label> {
    let mut counts = FxHashMap::<Label, usize>::default();
    trees.iter().flat_map(Tree::leaves).for_each(|word| *counts.entry(word).or_default() += 1);
    counts.retain(|_, count| *count <= most);
    let mut sizes = FxHashMap::<Label, usize>::default();
    for (word, count) in &counts {
        classes(word.as_str()).into_iter().for_each(|class| *sizes.entry(class).or_default() += count);
    }
    let narrowest = |word: Label| {
        let large = classes(word.as_str()).into_iter().find(|class| sizes[class] >= MIN_TOKENS);
        (word, large.unwrap_or_else(|| Label::new(ANY_WORD)))
    };
    counts.into_keys().map(narrowest).collect()
}
