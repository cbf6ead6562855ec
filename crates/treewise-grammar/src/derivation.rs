//! From the rules of a derivation to the tree that the user sees.

use treewise_core::format::Sentence;
use treewise_core::tree::{Label, Tree, TreeBuilder};

use super::{Grammar, Symbol};

/// Builds a tree from left to right, leaving out hidden nodes and those that cover no word.
pub(super) struct ParseBuilder<'a> {
    grammar: &'a Grammar,
    /// Without one, the leaves are the terminals themselves.
    sentence: Option<&'a Sentence>,
    builder: TreeBuilder,
    /// The lowest open nodes, which are added only when a word comes below them.
    waiting: Vec<Label>,
    words: usize,
}

impl Grammar {
    /// The sentence's tags, if they are the terminals.
    pub(super) fn tags_read<'a>(&self, sentence: &'a Sentence) -> Option<&'a [Label]> {
        sentence.tags().filter(|_| self.conventions.reads_tags)
    }
}

impl<'a> ParseBuilder<'a> {
    pub(super) fn new(grammar: &'a Grammar, sentence: Option<&'a Sentence>) -> Self {
        Self { grammar, sentence, builder: TreeBuilder::new(grammar.root()), waiting: Vec::new(), words: 0 }
    }

    /// The tree of a leftmost derivation from the start symbol.
    pub(super) fn whole(mut self, rules: &[usize]) -> Tree {
        self.derive(rules, false);
        self.finish()
    }

    /// Adds the nodes of a leftmost derivation, with or without its top.
    pub(super) fn derive(&mut self, rules: &[usize], with_top: bool) {
        let grammar = self.grammar;
        let mut open: Vec<(std::slice::Iter<'_, Symbol>, bool)> = Vec::new();
        for &rule in rules {
            let label = grammar.shown[rule].filter(|_| with_top || !open.is_empty());
            self.waiting.extend(label);
            open.push((grammar.rules[rule].right.iter(), label.is_some()));
            while let Some((rest, is_shown)) = open.last_mut() {
                match rest.next() {
                    Some(Symbol::Nonterminal(_)) => break,
                    Some(&Symbol::Terminal(terminal)) => self.word(terminal),
                    None => {
                        if *is_shown {
                            self.close();
                        }
                        open.pop();
                    }
                }
            }
        }
    }

    pub(super) fn open(&mut self, label: Label) {
        self.waiting.push(label);
    }

    pub(super) fn close(&mut self) {
        if self.waiting.pop().is_none() {
            self.builder.close();
        }
    }

    pub(super) fn next_word(&mut self) {
        self.word(Label::new(""));
    }

    /// Adds the sentence's next word, or else `terminal`.
    fn word(&mut self, terminal: Label) {
        let tag = self.sentence.and_then(|sentence| Some(self.grammar.tags_read(sentence)?[self.words]));
        self.waiting.drain(..).chain(tag).for_each(|label| self.builder.open(label));
        self.builder.leaf(self.sentence.map_or(terminal, |sentence| sentence.words()[self.words]));
        if tag.is_some() {
            self.builder.close();
        }
        self.words += 1;
    }

    pub(super) fn finish(self) -> Tree {
        self.builder.finish()
    }
}
