//! From a treebank's annotation to the plain phrase structure that is learnt.

use super::{Label, Node, Tree, TreeBuilder, Visit};
use crate::{Error, Result};

/// The names between the stars of a trace, as in `*T*-1`.
const TRACES: [&str; 11] = ["T", "ICH", "pro", "PRO", "con", "exp", "EXP", "arb", "RNR", "CL", "PPA"];

/// Phrases that hold a bare `0` or `*` only as an empty element.
const EMPTY_PHRASES: [&str; 5] = ["WNP", "WADVP", "WADJP", "WPP", "WQP"];

impl Tree {
    /// The tree without metadata, empty elements, function tags, indices and root wrapper, and with
    /// each phrase merged into a parent of the same label whose only child it is.
    ///
    /// Returns `None` when no word is left.
    pub fn cleaned(&self) -> Option<Tree> {
        self.cleaned_with(true)
    }

    #[doc(hidden)]
    pub fn cleaned_with(&self, merges_repeats: bool) -> Option<Tree> {
        let kept = self.kept_nodes();
        if !kept[0] {
            return None;
        }
        let only_child = |node: Node<'_>| {
            let mut children = node.children().filter(|child| kept[child.index()]);
            children.next().filter(|_| children.next().is_none()).map(|child| self.node(child.index()))
        };
        let is_phrase = |node: Node<'_>| node.children().any(|child| kept[child.index()] && !child.is_leaf());

        let mut root = self.root();
        while is_wrapper(root.label().as_str())
            && let Some(child) = only_child(root).filter(|&child| is_phrase(child))
        {
            root = child;
        }
        let label_of = |node: Node<'_>| match node.label() {
            label if !is_phrase(node) => label,
            label if node.index() == root.index() && is_wrapper(label.as_str()) => Label::new("ROOT"),
            label => Label::new(category(label.as_str())),
        };

        let mut builder = TreeBuilder::new(label_of(root));
        let mut pending = vec![Some(root)];
        while let Some(step) = pending.pop() {
            let Some(mut node) = step else {
                builder.close();
                continue;
            };
            let label = label_of(node);
            if node.index() != root.index() {
                builder.open(label);
                pending.push(None);
            }
            while let Some(child) = only_child(node)
                .filter(|&child| merges_repeats && is_phrase(child) && label_of(child) == label)
            {
                node = child;
            }
            if let Some(token) = lemmatised_token(node) {
                builder.leaf(token);
                continue;
            }
            let first = pending.len();
            pending.extend(node.children().filter(|child| kept[child.index()]).map(Some));
            pending[first..].reverse();
        }
        Some(builder.finish())
    }

    /// The tree with its words removed, so that the tags are its leaves. Each word must be the only
    /// child of its tag.
    pub fn without_words(&self) -> Result<Tree> {
        if self.root().is_leaf() {
            return Err(Error::Data(format!("the word {:?} has no tag", self.root().label())));
        }
        for node in self.nodes().filter(|node| !node.is_preterminal()) {
            if let Some(word) = node.children().find(|child| child.is_leaf()) {
                let (word, parent) = (word.label(), node.label());
                return Err(Error::Data(format!(
                    "the word {word:?} has no tag of its own: it shares the node {parent:?}"
                )));
            }
        }
        let mut builder = TreeBuilder::new(self.root().label());
        for visit in self.walk().skip(1) {
            match visit {
                Visit::Enter(node) if !node.is_leaf() => builder.open(node.label()),
                Visit::Leave(node) if !node.is_leaf() => builder.close(),
                _ => {}
            }
        }
        Ok(builder.finish())
    }

    /// For each node, whether a real word lies under it.
    fn kept_nodes(&self) -> Vec<bool> {
        let root = self.root();
        // Elsewhere ID may be an identifier in a program's syntax tree.
        let is_id = |node: &Node<'_>| {
            is_wrapper(root.label().as_str()) && node.label().as_str() == "ID" && !node.is_leaf()
        };
        let from_corpus_search = root.children().any(|child| is_id(&child));

        let mut kept = vec![false; self.node_count()];
        for node in self.nodes().rev() {
            let label = node.label().as_str();
            kept[node.index()] = if node.is_leaf() {
                !label.is_empty()
            } else if matches!(label, "-NONE-" | "CODE" | "META") {
                false
            } else if node.is_preterminal() {
                let word = self.node(node.index() + 1).label().as_str();
                !word.is_empty() && !is_bare_empty(label, word, from_corpus_search)
            } else {
                if lemmatised_token(node).is_some() {
                    node.children().for_each(|child| kept[child.index()] = child.is_leaf());
                }
                if node.index() == 0 {
                    node.children().filter(is_id).for_each(|id| kept[id.index()] = false);
                }
                node.children().any(|child| kept[child.index()])
            };
        }
        kept
    }
}

/// Whether a root with this label only wraps the sentence.
pub fn is_wrapper(label: &str) -> bool {
    matches!(label, "" | "ROOT" | "TOP" | "S1")
}

/// A phrase label without its function tags and indices.
fn category(label: &str) -> &str {
    match label.find(['-', '=', '|']) {
        Some(0) | None => label,
        Some(cut) => &label[..cut],
    }
}

/// The token of a tag written as `(tag word word (lemma …))`, whose words are one token.
fn lemmatised_token(node: Node<'_>) -> Option<Label> {
    let is_note = |child: Node<'_>| {
        let label = child.label().as_str();
        !child.is_leaf() && (label == "lemma" || label.starts_with("exp_"))
    };
    let words = node.children().take_while(|child| child.is_leaf());
    let mut notes = node.children().skip(words.clone().count()).peekable();
    if words.clone().next().is_none() || notes.peek().is_none() || !notes.all(is_note) {
        return None;
    }
    Some(Label::new(&words.map(|word| word.label().as_str()).collect::<Vec<_>>().join(" ")))
}

/// Whether `(parent word)` is an empty element without a `-NONE-` tag, as CorpusSearch writes them.
///
/// Other treebanks have real tokens such as `(SYM *)` and `(CD 0)`, so outside a CorpusSearch tree
/// only the unmistakable forms count.
fn is_bare_empty(parent: &str, word: &str, from_corpus_search: bool) -> bool {
    if !word.starts_with(['*', '0']) {
        return false;
    }
    let unindexed = match word.rsplit_once('-') {
        Some((stem, index)) if stem != "0" && index.parse::<u32>().is_ok() => stem,
        _ => word,
    };
    let name = unindexed.strip_prefix('*').and_then(|rest| rest.strip_suffix('*'));
    match (unindexed, name) {
        (_, Some(name)) => from_corpus_search || TRACES.contains(&name),
        ("*", _) => {
            from_corpus_search || parent.starts_with("NP-") || EMPTY_PHRASES.contains(&category(parent))
        }
        ("0", _) if from_corpus_search => !parent.starts_with("NUM"),
        ("0", _) => EMPTY_PHRASES.contains(&category(parent)),
        _ => false,
    }
}
