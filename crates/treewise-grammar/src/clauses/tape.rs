//! What a deduction reads: words, with what is known of their structure.

use treewise_core::format::Known;
use treewise_core::tree::{Label, Visit};

use super::program::Clause;
use super::terms::Term;
use crate::bracketing::Bracketing;

#[derive(Clone, Copy)]
enum Token {
    Word(Term),
    /// With the position of its `Close`.
    Open(Label, usize),
    Close,
}

enum Constraint {
    None,
    /// Any words, which take no room. Its proofs are those of all sentences.
    AnyWords,
    Brackets(Bracketing),
    /// Each word's partner.
    Pairs(Vec<Option<usize>>),
    /// The tokens are those of a tree, and each visible node must match its brackets.
    Tree,
}

pub(crate) struct Tape {
    tokens: Vec<Token>,
    constraint: Constraint,
}

impl Tape {
    pub(super) const ANY_WORDS: Self = Self { tokens: Vec::new(), constraint: Constraint::AnyWords };

    /// In a known tree the `terminals` take the place of the leaves, and of their tags if they `are_tags`. Its root is left
    /// out unless the start symbol `is_shown`.
    pub(crate) fn new(terminals: &[Label], known: Option<&Known>, are_tags: bool, is_shown: bool) -> Self {
        let mut words = terminals.iter().map(|&word| Token::Word(Term::of_word(word)));
        let Some(Known::Tree(tree)) = known else {
            let constraint = match known {
                Some(Known::Brackets(spans)) => Constraint::Brackets(Bracketing::new(spans, terminals.len())),
                Some(Known::Pairs(pairs)) => Constraint::Pairs(partners(pairs, terminals.len())),
                _ => Constraint::None,
            };
            return Self { tokens: words.collect(), constraint };
        };
        let (mut tokens, mut open) = (Vec::new(), Vec::new());
        for visit in tree.walk() {
            let (Visit::Enter(node) | Visit::Leave(node)) = visit;
            match visit {
                _ if (node.index() == 0 && !is_shown) || (are_tags && node.is_preterminal()) => {}
                Visit::Enter(_) if node.is_leaf() => tokens.extend(words.next()),
                Visit::Enter(_) => {
                    open.push(tokens.len());
                    tokens.push(Token::Close);
                }
                Visit::Leave(_) if node.is_leaf() => {}
                Visit::Leave(_) => {
                    let close = tokens.len();
                    open.pop().into_iter().for_each(|start| tokens[start] = Token::Open(node.label(), close));
                    tokens.push(Token::Close);
                }
            }
        }
        Self { tokens, constraint: Constraint::Tree }
    }

    pub(super) fn len(&self) -> usize {
        self.tokens.len()
    }

    pub(super) fn takes_any_words(&self) -> bool {
        matches!(self.constraint, Constraint::AnyWords)
    }

    /// Whether a node has brackets to match.
    pub(super) fn is_tree(&self) -> bool {
        matches!(self.constraint, Constraint::Tree)
    }

    pub(super) fn word(&self, position: usize) -> Option<Term> {
        if let Some(&Token::Word(word)) = self.tokens.get(position) { Some(word) } else { None }
    }

    /// Where the node that opens at `position` closes, if it has this `label`.
    pub(super) fn close_of(&self, position: usize, label: Label) -> Option<usize> {
        match self.tokens.get(position) {
            Some(&Token::Open(found, close)) if found == label => Some(close),
            _ => None,
        }
    }

    /// Whether the word at `position` may be the one that a `clause` from `start` has at `dot`.
    pub(super) fn allows_word(&self, position: usize, clause: &Clause, dot: usize, start: usize) -> bool {
        let Constraint::Pairs(partners) = &self.constraint else { return true };
        match clause.pairs {
            Some([first, _]) if dot == first => partners[position] > Some(position),
            Some([_, last]) if dot == last => partners[position] == Some(start),
            _ => partners[position].is_none(),
        }
    }

    /// Whether a visible node may cover these words.
    pub(super) fn allows_phrase(&self, start: usize, end: usize) -> bool {
        !matches!(&self.constraint, Constraint::Brackets(brackets) if brackets.crosses(start..end))
    }
}

fn partners(pairs: &[(usize, usize)], words: usize) -> Vec<Option<usize>> {
    let mut partners = vec![None; words];
    for &(first, second) in pairs.iter().filter(|(first, second)| first.max(second) < &words) {
        (partners[first], partners[second]) = (Some(second), Some(first));
    }
    partners
}
