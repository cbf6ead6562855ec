//! A sentence as its words and the spans over them, before and after deletion.

use super::BracketRules;
use crate::tree::{Label, Tree, Visit};

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub(super) tag: &'a str,
    pub(super) text: &'a str,
}

struct Phrase<'a> {
    label: &'a str,
    start: usize,
    end: Option<usize>,
}

/// A sentence as written. Unlike a [`Tree`], it may have several roots and unclosed brackets.
#[derive(Default)]
pub(crate) struct Bracketing<'a> {
    pub(super) words: Vec<Word<'a>>,
    /// In order of opening.
    phrases: Vec<Phrase<'a>>,
    open: Vec<usize>,
}

/// A bracket that counts, over the words that are kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bracket {
    pub(crate) label: Label,
    pub(crate) start: u32,
    /// Just past the last word; `None` if the bracket is never closed.
    pub(crate) end: Option<u32>,
    pub(crate) matched: bool,
}

impl<'a> Bracketing<'a> {
    pub(super) fn of(tree: &Tree) -> Self {
        let mut bracketing = Self::default();
        let mut tag = "";
        for visit in tree.walk() {
            match visit {
                Visit::Enter(node) if node.is_preterminal() => tag = node.label().as_str(),
                Visit::Enter(node) if node.is_leaf() => {
                    let (tag, text) = (std::mem::take(&mut tag), node.label().composed().as_str());
                    if node.index() > 0 && !(tag.is_empty() && text.is_empty()) {
                        bracketing.word(tag, text);
                    }
                }
                Visit::Enter(node) => bracketing.open(node.label().as_str()),
                Visit::Leave(node) if node.is_preterminal() || node.is_leaf() => {}
                Visit::Leave(_) => bracketing.close(),
            }
        }
        bracketing
    }

    pub(crate) fn word(&mut self, tag: &'a str, text: &'a str) {
        self.words.push(Word { tag, text });
    }

    pub(crate) fn open(&mut self, label: &'a str) {
        self.open.push(self.phrases.len());
        self.phrases.push(Phrase { label, start: self.words.len(), end: None });
    }

    /// Closes the innermost open bracket, if there is one.
    pub(crate) fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.phrases[index].end = Some(self.words.len());
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        !self.open.is_empty()
    }
}

/// A sentence without its deleted words.
pub(super) struct Pruned<'b, 'a> {
    pub(super) whole: &'b Bracketing<'a>,
    /// How often each word counts: 0 if it is deleted, and more than 1 only through quote repair.
    pub(super) copies: Vec<u32>,
}

impl<'b, 'a> Pruned<'b, 'a> {
    pub(super) fn new(whole: &'b Bracketing<'a>, rules: &BracketRules) -> Self {
        let copies = whole.words.iter().map(|word| u32::from(!rules.deleted.contains(word.tag))).collect();
        Self { whole, copies }
    }

    pub(super) fn words(&self) -> impl Iterator<Item = Word<'a>> {
        let repeated = |(&word, &copies)| std::iter::repeat_n(word, copies as usize);
        self.whole.words.iter().zip(&self.copies).flat_map(repeated)
    }

    pub(super) fn word_count(&self) -> usize {
        self.copies.iter().sum::<u32>() as usize
    }

    /// For each written word, and for the end, how many kept words precede it.
    pub(super) fn positions(&self) -> Vec<u32> {
        let mut positions = vec![0; self.copies.len() + 1];
        (0..self.copies.len()).for_each(|word| positions[word + 1] = positions[word] + self.copies[word]);
        positions
    }

    /// The brackets that count, in order of opening.
    pub(super) fn brackets(&self, rules: &BracketRules) -> Vec<Bracket> {
        self.bracket_of_each_phrase(rules).flatten().collect()
    }

    pub(super) fn bracket_of_each_phrase(
        &self,
        rules: &BracketRules,
    ) -> impl Iterator<Item = Option<Bracket>> {
        let positions = self.positions();
        let (words, mut previous) = (positions[self.copies.len()], None);
        let counted = move |phrase: &Phrase<'_>| {
            let (start, end) = (positions[phrase.start], phrase.end.map(|end| positions[end]));
            let category = rules.kept_category(phrase.label).filter(|_| end != Some(start))?;
            if rules.nontrivial_spans {
                // Brackets with one span open one after the other.
                let is_repeated = previous.replace((start, end)) == Some((start, end));
                if is_repeated || end.is_some_and(|end| [1, words].contains(&(end - start))) {
                    return None;
                }
            }
            Some(Bracket { label: Label::new(category), start, end, matched: false })
        };
        self.whole.phrases.iter().map(counted)
    }
}
