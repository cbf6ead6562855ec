//! The nodes of a treebank that hold no word: metadata and empty elements.

use super::clean::{category, is_wrapper};
use super::{Node, Tree};

/// The names between the stars of a trace, as in `*T*-1`, that nobody takes for an emphasised word.
const TRACES: [&str; 12] = ["T", "0", "ICH", "pro", "PRO", "con", "exp", "EXP", "arb", "RNR", "CL", "PPA"];

/// Phrases that hold a bare `0` only as an empty element.
const EMPTY_PHRASES: [&str; 10] =
    ["SBAR", "WHNP", "WHADVP", "WHADJP", "WHPP", "WNP", "WADVP", "WADJP", "WPP", "WQP"];

/// Further phrases that hold a bare `*` or `*name*` only as one.
const PHRASES: [&str; 7] = ["NP", "VP", "PP", "ADJP", "ADVP", "QP", "CP"];

/// Tells a tree's annotation from its words.
pub(super) struct Annotation<'a> {
    root: Node<'a>,
    /// CorpusSearch puts an `ID` beside each sentence. Only there is every `CODE` and `META` metadata.
    from_corpus_search: bool,
}

impl<'a> Annotation<'a> {
    pub(super) fn of(tree: &'a Tree) -> Self {
        let root = tree.root();
        let is_id = |child: Node<'_>| child.label().as_str() == "ID" && !child.is_leaf();
        Self { root, from_corpus_search: is_wrapper(root.label().as_str()) && root.children().any(is_id) }
    }

    /// Whether a child of the root is about the sentence, and no part of it.
    pub(super) fn is_header(&self, child: Node<'_>) -> bool {
        let is_beside_sentence = || self.root.label().as_str().is_empty();
        !child.is_leaf()
            && match child.label().as_str() {
                "ID" => self.from_corpus_search,
                "CODE" => is_beside_sentence(),
                "META" => is_beside_sentence() && self.root.children().nth(1).is_some(),
                _ => false,
            }
    }

    /// Whether nothing under `node`, which has this `label`, is a word.
    pub(super) fn holds_no_word(&self, node: Node<'_>, label: &str) -> bool {
        let is_markup = |child: Node<'_>| {
            let text = child.label().as_str();
            (text.starts_with('<') && text.ends_with('>')) || (text.starts_with('{') && text.ends_with('}'))
        };
        match label {
            "-NONE-" => true,
            "CODE" => self.from_corpus_search || node.children().all(is_markup),
            "META" => self.from_corpus_search,
            _ => false,
        }
    }

    /// Whether the leaf `word` under `parent` is an empty element without a `-NONE-` tag.
    ///
    /// Treebanks have real tokens such as `(SYM *)` and `(CD 0)`, so outside a CorpusSearch tree
    /// only the unmistakable forms count.
    pub(super) fn is_empty_element(&self, parent: &str, word: &str) -> bool {
        if !word.starts_with(['*', '0']) {
            return false;
        }
        let (stem, suffix) = word.split_at(word.find(['-', '=']).unwrap_or(word.len()));
        let is_indexed = suffix.split(['-', '=']).skip(1).all(|index| index.parse::<u32>().is_ok());
        let is_under = |phrases: &[&str]| phrases.contains(&category(parent));
        let expects_stars = self.from_corpus_search || is_under(&EMPTY_PHRASES) || is_under(&PHRASES);
        match (stem, stem.strip_prefix('*').and_then(|rest| rest.strip_suffix('*'))) {
            // CorpusSearch also marks the case, as in `*con*-D`.
            (_, Some(name)) if TRACES.contains(&name) => is_indexed || self.from_corpus_search,
            (_, Some(_)) => is_indexed && expects_stars,
            ("*", _) => is_indexed && (expects_stars || !suffix.is_empty()),
            ("0", _) if is_under(&EMPTY_PHRASES) => is_indexed,
            ("0", _) => suffix.is_empty() && self.from_corpus_search && !parent.starts_with("NUM"),
            _ => false,
        }
    }
}
