//! Which terminal each token of a sentence is.

use rustc_hash::FxHashMap;
use treewise_core::format::{Sentence, is_blank};
use treewise_core::lexical::{class_names_as_written, escape};
use treewise_core::tree::Label;

use super::{Grammar, Parser, Symbol};

/// Other spellings of the terminals.
#[derive(Clone)]
pub(super) struct Vocabulary {
    /// Each terminal with a space, by the one token that a line of words has for it.
    spaced: FxHashMap<Label, Label>,
    /// Whether quotation marks may be spelled as in the Penn Treebank, and accents are composed.
    respells: bool,
}

impl Vocabulary {
    pub(super) fn new(grammar: &Grammar) -> Self {
        let mut spaced = FxHashMap::default();
        for symbol in grammar.rules.iter().flat_map(|rule| &rule.right) {
            if let &Symbol::Terminal(terminal) = symbol
                && terminal.as_str().contains(is_blank)
            {
                let words = terminal.as_str().trim_matches(is_blank);
                let token = words.replace(|character: char| character.is_ascii_whitespace(), "\u{a0}");
                spaced.entry(token.into()).or_insert(terminal);
            }
        }
        Self { spaced, respells: true }
    }
}

impl Parser {
    /// For a stored model whose predictions depend on it.
    #[doc(hidden)]
    pub fn take_tokens_as_written(&mut self) {
        self.vocabulary.respells = false;
    }

    /// The token if the grammar has it, as it is or as the Penn Treebank spells it; or else the narrowest
    /// class of its spelling.
    pub(super) fn terminal_for(&self, token: Label) -> Option<Label> {
        let is_terminal = |label: &Label| self.binarized.terminals.contains_key(label);
        let spaced = || self.vocabulary.spaced.get(&token).copied();
        let escaped = || escape(token.as_str()).map(Label::from).filter(is_terminal);
        let spelled = if self.vocabulary.respells { token.composed() } else { token };
        let class = || class_names_as_written(spelled.as_str()).iter().map(Label::from).find(is_terminal);
        [token.verbatim(), token]
            .into_iter()
            .find(is_terminal)
            .or_else(spaced)
            .or_else(escaped)
            .or_else(class)
    }

    /// The terminal of each word, or of its tag. The Penn Treebank tells opening quotation marks from closing
    /// ones, so a straight mark's spelling depends on those before it.
    #[doc(hidden)]
    pub fn terminals_of(&self, sentence: &Sentence) -> Vec<Option<Label>> {
        let tokens = self.grammar().tags_read(sentence).unwrap_or(sentence.words());
        let is_terminal = |label: &Label| self.binarized.terminals.contains_key(label);
        let mut is_open = false;
        let terminal = |(&token, position): (&Label, usize)| {
            let mark = match token.as_str() {
                _ if !self.vocabulary.respells => None,
                "\"" => {
                    is_open = !is_open && position < tokens.len();
                    Some(if is_open { "``" } else { "''" })
                }
                "“" => Some("``"),
                "”" => Some("''"),
                "‘" => Some("`"),
                "’" => Some("'"),
                _ => None,
            };
            let mark = mark.filter(|_| !is_terminal(&token)).map(Label::new);
            mark.filter(is_terminal).or_else(|| self.terminal_for(token))
        };
        tokens.iter().zip(1..).map(terminal).collect()
    }
}
