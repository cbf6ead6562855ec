//! What the learners see of a word. Saved models depend on every detail of this file.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use treewise_core::format::plain_spelling;
use treewise_core::lexical::{fold_token, spelling_class_names};
use treewise_core::tree::{Label, Tree};

/// A spelling class needs so many word types to be learnt about.
const MIN_FOR_CLASS: usize = 20;

/// The words, in lower case, and the spelling classes that are common enough to learn about.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Vocabulary(BTreeSet<String>);

impl Vocabulary {
    pub(super) fn new(trees: &[Tree], min_count: usize) -> Self {
        let mut tokens = FxHashMap::<Label, usize>::default();
        trees.iter().flat_map(Tree::leaves).for_each(|token| *tokens.entry(token).or_default() += 1);
        let (mut words, mut sizes) =
            (FxHashMap::<String, usize>::default(), FxHashMap::<String, usize>::default());
        for (token, count) in tokens {
            let word = fold_token(token.as_str());
            classes_of(token.as_str(), &word)
                .into_iter()
                .for_each(|class| *sizes.entry(class).or_default() += 1);
            *words.entry(word).or_default() += count;
        }
        let words = words.into_iter().filter(|&(_, count)| count >= min_count).map(|(word, _)| word);
        let classes = sizes.into_iter().filter(|&(_, size)| size >= MIN_FOR_CLASS);
        Self(words.chain(classes.map(|(class, _)| class)).collect())
    }

    /// The word, or its class if it is rare; and its class.
    pub(super) fn look_up(&self, token: &str) -> (Label, Label) {
        let typed = plain_spelling(token);
        let token = if typed != token && self.0.contains(&fold_token(token)) { token } else { &typed };
        let word = fold_token(token);
        let classes = classes_of(token, &word);
        let known = classes.iter().find(|class| self.0.contains(class.as_str()));
        let class = Label::new(known.unwrap_or(&classes[classes.len() - 1]));
        (self.0.get(&word).map_or(class, |word| Label::new(word)), class)
    }
}

/// The spelling classes of the token, which has its capitals. An escape such as `-LRB-` gets those of its
/// folded `word`, as its letters are not real.
fn classes_of(token: &str, word: &str) -> Vec<String> {
    spelling_class_names(if word.contains(char::is_alphabetic) { token } else { word })
}
