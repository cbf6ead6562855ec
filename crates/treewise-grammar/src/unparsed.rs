//! A sentence without a parse: why it has none, and what stands in for it.

use std::fmt;

use treewise_core::Error;
use treewise_core::format::{Known, Sentence};
use treewise_core::tree::{Label, Tree, TreeBuilder};

use super::Parser;
use super::chart::Halt;

/// The tag of a word that a grammar of words cannot place.
const NO_TAG: &str = "X";
const EMPTY: &str = "the sentence is empty";

/// A sentence without a parse.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub struct Unparsed {
    /// Why it has none.
    pub cause: String,
    /// The fewest phrases that cover its words, side by side under the start symbol.
    pub tree: Tree,
    /// Whether the parser gave up, as for lack of memory, so that the sentence may well have a parse.
    pub is_refusal: bool,
}

impl Unparsed {
    /// From a parser without a grammar, which has a tree for any sentence but an empty one, unless it fails.
    #[doc(hidden)]
    pub fn without_grammar(failure: Option<Error>) -> Self {
        let (is_refusal, cause) =
            (failure.is_some(), failure.map_or(EMPTY.into(), |failure| failure.to_string()));
        Self { cause, tree: TreeBuilder::new(Label::new("TOP")).finish(), is_refusal }
    }

    /// The error about the sentence at `place` if this is a refusal, and otherwise itself.
    #[doc(hidden)]
    pub fn unless_refused(self, place: impl fmt::Display) -> Result<Self, Error> {
        if self.is_refusal { Err(Error::Data(format!("{place}: {self}"))) } else { Ok(self) }
    }
}

impl fmt::Display for Unparsed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", if self.is_refusal { "" } else { "no parse: " }, self.cause)
    }
}

impl From<Unparsed> for Error {
    fn from(unparsed: Unparsed) -> Self {
        Self::Data(unparsed.to_string())
    }
}

impl Parser {
    /// A sentence that the parser gives up.
    #[doc(hidden)]
    pub fn refuse(&self, sentence: &Sentence, cause: String) -> Unparsed {
        Unparsed { cause, tree: self.joined(sentence, vec![None; sentence.words().len()]), is_refusal: true }
    }

    /// The same, on the way to so many `parses`.
    pub(super) fn halted(&self, sentence: &Sentence, halt: Halt, parses: usize) -> Unparsed {
        let words = sentence.words().len();
        let cause = match halt {
            Halt::TooLarge(shortage) if parses > 1 => {
                format!("a list of {parses} parses of these {words} words {shortage}; ask for fewer parses")
            }
            Halt::TooLarge(shortage) => {
                format!("the chart for these {words} words {shortage}; split them into shorter sentences")
            }
            Halt::Cycle => {
                "a derivation is endless or huge, as with a cycle of unary rules of probability near 1".into()
            }
            Halt::Clause(rule, cause) => self.grammar().fault_in((rule, cause)).to_string(),
        };
        self.refuse(sentence, cause)
    }

    /// A sentence that the grammar does not derive.
    pub(super) fn without_parse(&self, sentence: &Sentence, fragments: Vec<Option<Vec<usize>>>) -> Unparsed {
        let grammar = self.grammar();
        let kind = if grammar.conventions.reads_tags { "tag" } else { "word" };
        let tokens = grammar.tags_read(sentence).unwrap_or(sentence.words());
        let is_unknown = |(terminal, token): (Option<Label>, &Label)| {
            terminal.is_none()
                && grammar.unifying().is_none_or(|program| !program.possible_words.contains(token))
        };
        let cause = match (
            self.terminals_of(sentence).into_iter().zip(tokens).position(is_unknown),
            sentence.known(),
        ) {
            (Some(index), _) => {
                format!("the {kind} {:?}, at position {}, is not in the grammar", tokens[index], index + 1)
            }
            _ if tokens.is_empty() => EMPTY.into(),
            (_, None) => format!("the rules do not lead from {} to these {kind}s", grammar.start),
            (_, Some(Known::Tree(_))) => "the rules do not derive this tree".into(),
            (_, Some(Known::Pairs(_))) => "the rules do not derive these base pairs".into(),
            (_, Some(_)) => format!("the rules do not lead to these {kind}s without crossing their brackets"),
        };
        Unparsed { cause, tree: self.joined(sentence, fragments), is_refusal: false }
    }

    fn joined(&self, sentence: &Sentence, fragments: Vec<Option<Vec<usize>>>) -> Tree {
        let mut builder = self.builder(sentence);
        for fragment in fragments {
            match fragment {
                Some(rules) => builder.derive(&rules, true),
                None if self.grammar().conventions.reads_tags => builder.next_word(),
                None => {
                    builder.open(Label::new(NO_TAG));
                    builder.next_word();
                    builder.close();
                }
            }
        }
        builder.finish()
    }
}
