//! Which words and brackets count, and which are alike.

use std::collections::BTreeSet;
use std::iter::once;

use super::bracketing::Pruned;
use super::sentence::prune;
use super::{Bracket, Bracketing, SentenceScore};
use crate::tree::Tree;

/// How a parse is compared with its gold tree. By default labels must agree and nothing is deleted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BracketRules {
    /// Whether brackets must agree in label as well as in span.
    pub labelled: bool,
    /// Words with these tags are dropped. So are brackets with these labels, but not their children.
    pub deleted: BTreeSet<String>,
    /// Words with these tags do not add to a sentence's length.
    pub deleted_for_length: BTreeSet<String>,
    /// Under these tags, a deleted `'`, `"` or `/` is put back where the other tree keeps it.
    pub quote_tags: BTreeSet<String>,
    /// Pairs of labels or tags that match each other. Pairs do not chain.
    pub equivalent_labels: Vec<(String, String)>,
    /// Pairs of words that match each other. Pairs do not chain.
    pub equivalent_words: Vec<(String, String)>,
    /// Whether the gold tags decide which words are dropped from both trees. In EVALB each tree goes
    /// by its own, so a comma that is tagged otherwise makes the sentence an error.
    pub gold_punctuation: bool,
    /// Whether brackets count as in unsupervised parsing: without their labels, once for each span,
    /// and not over a single word or the whole sentence.
    pub nontrivial_spans: bool,
}

impl Default for BracketRules {
    fn default() -> Self {
        Self {
            labelled: true,
            deleted: BTreeSet::new(),
            deleted_for_length: BTreeSet::new(),
            quote_tags: BTreeSet::new(),
            equivalent_labels: Vec::new(),
            equivalent_words: Vec::new(),
            gold_punctuation: false,
            nontrivial_spans: false,
        }
    }
}

impl BracketRules {
    /// A space in a gold word, which brackets write as `\u{20}`, reaches a parser as a no-break space.
    pub(super) fn is_same_word(&self, gold: &str, test: &str) -> bool {
        let as_token = |word: &str| word.replace("\\u{20}", " ").replace(' ', "\u{a0}");
        agree(gold, test, &self.equivalent_words) || as_token(gold) == as_token(test)
    }

    /// Collins's settings: `TOP`, empty elements and punctuation are deleted, and `PRT` is `ADVP`.
    /// `ROOT` and an unlabelled root remain brackets unless `"ROOT"` and `""` are added to `deleted`.
    pub fn collins() -> Self {
        Self {
            deleted: ["TOP", "-NONE-", ",", ":", "``", "''", "."].map(String::from).into(),
            deleted_for_length: ["-NONE-".into()].into(),
            equivalent_labels: vec![("ADVP".into(), "PRT".into())],
            ..Self::default()
        }
    }

    /// The same rules, with [`gold_punctuation`](Self::gold_punctuation).
    pub fn with_gold_punctuation(self) -> Self {
        Self { gold_punctuation: true, ..self }
    }

    /// Compares one parse with its gold tree.
    ///
    /// Leaves are words, and a node above a single leaf is that word's tag, not a bracket. A leaf
    /// that has siblings is a word without a tag. `(())` and a lone root hold no words.
    pub fn score(&self, gold: &Tree, test: &Tree) -> SentenceScore {
        SentenceScore::new(self, &Bracketing::of(gold), &Bracketing::of(test)).0
    }

    /// The score of a parser that may have given up: a failed sentence misses all its brackets.
    #[doc(hidden)]
    pub fn score_or_miss(&self, gold: &Tree, test: Option<&Tree>) -> SentenceScore {
        let test = test.map(Bracketing::of).unwrap_or_default();
        SentenceScore::new(self, &Bracketing::of(gold), &test).0.with_failure_counted()
    }

    /// The nodes of the gold tree, and of the test tree, whose brackets find no match.
    #[doc(hidden)]
    pub fn unmatched_nodes(&self, gold: &Tree, test: &Tree) -> [Vec<usize>; 2] {
        let bracketings = [gold, test].map(Bracketing::of);
        let (gold_words, test_words, _) = prune(&bracketings[0], &bracketings[1], self);
        let unmatched = |tree: &Tree, pruned: Pruned<'_, '_>, brackets: &[Bracket]| {
            let phrases = tree.nodes().filter(|node| !node.is_leaf() && !node.is_preterminal());
            let counted = phrases
                .zip(pruned.bracket_of_each_phrase(self))
                .filter_map(|(node, bracket)| bracket.map(|_| node.index()));
            counted.zip(brackets).filter(|(_, bracket)| !bracket.matched).map(|(node, _)| node).collect()
        };
        let score = self.score(gold, test);
        [unmatched(gold, gold_words, &score.gold), unmatched(test, test_words, &score.test)]
    }

    /// The label and its equivalents.
    pub(super) fn labels_like<'a>(&'a self, label: &'a str) -> impl Iterator<Item = &'a str> {
        with_equivalents(label, &self.equivalent_labels)
    }

    /// What is left of a bracket's label without function tags and indices, unless it is deleted.
    pub(super) fn kept_category<'a>(&self, label: &'a str) -> Option<&'a str> {
        let category = label.split(['-', '=']).next().unwrap_or_default();
        self.labels_like(category).all(|like| !self.deleted.contains(like)).then_some(category)
    }
}

/// Whether two words or tags are equal, or one of the `pairs`.
pub(super) fn agree(gold: &str, test: &str, pairs: &[(String, String)]) -> bool {
    with_equivalents(gold, pairs).any(|text| text == test)
}

fn with_equivalents<'a>(text: &'a str, pairs: &'a [(String, String)]) -> impl Iterator<Item = &'a str> {
    let both_ways = pairs.iter().flat_map(|(left, right)| [(left, right), (right, left)]);
    once(text).chain(both_ways.filter(move |(from, _)| *from == text).map(|(_, to)| to.as_str()))
}
