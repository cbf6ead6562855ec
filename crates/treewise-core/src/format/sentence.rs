//! A sentence, with what is known of its structure.

use std::ops::Range;
use std::sync::Arc;

use super::PlacedTree;
use super::rna::Strand;
use crate::Fault;
use crate::tree::{Label, Tree, Visit};

/// The tokens of one sentence.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sentence {
    words: Vec<Label>,
    tags: Option<Vec<Label>>,
    known: Option<Arc<Known>>,
    strand: Option<Arc<Strand>>,
}

/// What is known of a sentence's structure. Positions count from 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Known {
    /// No phrase crosses these spans.
    Brackets(Vec<Range<usize>>),
    /// Just these words are paired, as the bases of RNA are.
    Pairs(Vec<(usize, usize)>),
    /// Its whole tree.
    Tree(Tree),
}

/// A test of whether a token is a terminal of the grammar that will read it.
pub type IsTerminal<'a> = &'a (dyn Fn(Label) -> bool + Sync);

impl Sentence {
    /// A sentence without tags.
    pub fn new(words: impl IntoIterator<Item = impl Into<Label>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// From pairs of a word and its tag.
    pub fn tagged<T: Into<Label>>(tokens: impl IntoIterator<Item = (T, T)>) -> Self {
        let (words, tags) = tokens.into_iter().map(|(word, tag)| (word.into(), tag.into())).unzip();
        Self { words, tags: Some(tags), ..Self::default() }
    }

    /// The leaves of a tree, with their tags if each has one of its own.
    pub fn of_tree(tree: &Tree) -> Self {
        let words: Vec<Label> = tree.leaves().collect();
        let tags: Vec<Label> =
            tree.nodes().filter(|node| node.is_preterminal()).map(|node| node.label()).collect();
        Self { tags: (tags.len() == words.len()).then_some(tags), words, ..Self::default() }
    }

    /// The words of a tree after clean-up, knowing its brackets. If all its labels are terminals, then it has none, as in
    /// `((the dog) barks)`, and they are words.
    #[doc(hidden)]
    pub fn bracketed(placed: &PlacedTree, is_terminal: IsTerminal<'_>) -> Result<Self, Fault> {
        let is_named = |label: &Label| !label.as_str().is_empty();
        let is_unlabelled = placed.tree.nodes().map(|node| node.label()).filter(is_named).all(is_terminal);
        let Some(tree) = (if is_unlabelled { Some(placed.tree.clone()) } else { placed.syntax(true)? })
        else {
            return Ok(Self::default());
        };
        let (mut words, mut starts, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for visit in tree.walk() {
            match visit {
                Visit::Enter(node) => {
                    starts.push(words.len());
                    words.extend(
                        Some(node.label())
                            .filter(|label| is_named(label) && (is_unlabelled || node.is_leaf())),
                    );
                }
                Visit::Leave(_) => {
                    spans.extend(starts.pop().map(|start| start..words.len()).filter(|span| span.len() > 1))
                }
            }
        }
        Ok(if is_unlabelled { Self::new(words) } else { Self::of_tree(&tree) }
            .knowing(Known::Brackets(spans)))
    }

    /// The bases of a strand. Each is spelt as the grammar has it: in either case, with T or U, or else as N.
    pub fn of_strand(strand: Strand, is_terminal: IsTerminal<'_>) -> Self {
        let word = |base: char| {
            let other = match base.to_ascii_uppercase() {
                'T' => 'U',
                'U' => 'T',
                same => same,
            };
            let cases = |base: char| [base.to_ascii_uppercase(), base.to_ascii_lowercase()];
            let mut spellings =
                [base].into_iter().chain([base, other, 'N'].into_iter().flat_map(cases)).map(character);
            spellings.find(|&label| is_terminal(label)).unwrap_or_else(|| character(base))
        };
        Self {
            words: strand.bases.chars().map(word).collect(),
            strand: Some(strand.into()),
            ..Self::default()
        }
    }

    /// The same sentence, whose parses must agree with what is `known`.
    #[must_use]
    pub fn knowing(self, known: Known) -> Self {
        Self { known: Some(known.into()), ..self }
    }

    /// The same, with the nested pairs of its strand, if that has a structure.
    #[must_use]
    pub fn knowing_its_pairs(self) -> Self {
        match self.strand().and_then(Strand::nested_pairs) {
            Some(pairs) => self.knowing(Known::Pairs(pairs)),
            None => self,
        }
    }

    /// The words, in order.
    pub fn words(&self) -> &[Label] {
        &self.words
    }

    /// A tag for each word, if the sentence has tags.
    pub fn tags(&self) -> Option<&[Label]> {
        self.tags.as_deref()
    }

    /// What its parses must agree with.
    pub fn known(&self) -> Option<&Known> {
        self.known.as_deref()
    }

    /// The RNA that it was made from.
    pub fn strand(&self) -> Option<&Strand> {
        self.strand.as_deref()
    }
}

pub(super) fn character(character: char) -> Label {
    Label::new(character.encode_utf8(&mut [0; 4]))
}
