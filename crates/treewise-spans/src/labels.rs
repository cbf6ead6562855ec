//! Trees as labelled spans. A unary chain of phrases is one label, so a span has at most one.
//!
//! A sentence is one phrase under `TOP`, unless over 1% of the training trees are not.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use treewise_core::tree::{Label, Tree, Visit, is_wrapper};
use treewise_core::{Error, Result};

/// A span costs time for each label.
const MAX_LABELS: usize = 10_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Labels {
    pub(crate) tags: IndexSet<Label>,
    /// Each from the top.
    pub(crate) chains: IndexSet<Vec<Label>>,
    /// Whether a sentence need not be one phrase, since over 1% of the training trees are not.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_flat_roots: bool,
}

/// The words from `start` up to `end`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
}

impl Span {
    pub(crate) fn width(self) -> usize {
        self.end - self.start
    }
}

/// A training tree, with its labels by number.
pub(crate) struct Example {
    pub(crate) words: Vec<Label>,
    pub(crate) tags: Vec<usize>,
    pub(crate) phrases: Vec<(Span, usize)>,
}

impl Labels {
    /// Of cleaned trees in which each word has a tag.
    pub(crate) fn of(trees: &[Tree]) -> Result<(Self, Vec<Example>)> {
        let mut labels = Self::default();
        let examples: Vec<_> = trees.iter().map(|tree| labels.example(tree)).collect::<Result<_>>()?;
        let is_flat = |example: &&Example| {
            example.phrases.last().is_none_or(|(span, _)| span.width() < example.words.len())
        };
        labels.has_flat_roots = 100 * examples.iter().filter(is_flat).count() > examples.len();
        match labels.tags.len() + labels.chains.len() {
            _ if labels.chains.is_empty() => Err(Error::Data("the training data holds no phrase".into())),
            ..=MAX_LABELS => Ok((labels, examples)),
            count => Err(Error::Data(format!(
                "the trees have {count} tags and chains of labels; the limit is {MAX_LABELS}"
            ))),
        }
    }

    fn example(&mut self, tree: &Tree) -> Result<Example> {
        let (mut tags, mut starts, mut chains) = (Vec::new(), Vec::new(), Vec::<(Span, Vec<Label>)>::new());
        for visit in tree.without_words()?.walk() {
            match visit {
                Visit::Enter(node) if node.is_leaf() => tags.push(self.tags.insert_full(node.label()).0),
                Visit::Enter(_) => starts.push(tags.len()),
                Visit::Leave(node)
                    if node.is_leaf() || (node.index() == 0 && is_wrapper(node.label().as_str())) => {}
                Visit::Leave(node) => {
                    let span = Span { start: starts.pop().unwrap_or(0), end: tags.len() };
                    match chains.last_mut().filter(|(below, _)| *below == span) {
                        Some((_, chain)) => chain.insert(0, node.label()),
                        None => chains.push((span, vec![node.label()])),
                    }
                }
            }
        }
        let phrases =
            chains.into_iter().map(|(span, chain)| (span, self.chains.insert_full(chain).0)).collect();
        Ok(Example { words: tree.leaves().collect(), tags, phrases })
    }

    pub(crate) fn is_sound(&self) -> bool {
        let counts = [self.tags.len(), self.chains.len()];
        counts.iter().all(|count| (1..=MAX_LABELS).contains(count))
            && self.chains.iter().all(|chain| !chain.is_empty())
    }
}
