//! A grammar and what makes it sound.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use treewise_core::tree::Label;
use treewise_core::{Error, choices};

use crate::clauses::Program;
use crate::nullable::nullable;

/// How far from 1 a symbol's probabilities may sum, as in NLTK.
pub(super) const SUM_TOLERANCE: f64 = 0.01 + 1e-9;

/// A symbol on the right of a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// One that rules rewrite.
    Nonterminal(Label),
    /// A token of the sentence.
    Terminal(Label),
}

/// One way to rewrite a nonterminal.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// What is rewritten.
    pub left: Label,
    /// What it becomes; nothing, for an ε-rule.
    pub right: Vec<Symbol>,
    /// Among the rules with the same left side.
    pub probability: f64,
}

impl Rule {
    pub(super) fn nonterminals(&self) -> impl Iterator<Item = Label> {
        self.right.iter().filter_map(|symbol| match *symbol {
            Symbol::Nonterminal(label) => Some(label),
            Symbol::Terminal(_) => None,
        })
    }
}

choices! {
    /// What a grammar's terminals stand for.
    #[derive(Default)]
    pub enum Terminals {
        /// The words of a sentence.
        Words = "words" default,
        /// Their tags. A parse of a tagged sentence has the words below them.
        Tags = "tags",
    }
}

/// How the symbols of a grammar relate to the trees that it stands for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Conventions {
    /// Whether the terminals are tags, not words.
    pub(super) reads_tags: bool,
    /// A nonterminal that starts with this is spliced out of trees, as those of Markovisation are.
    pub(super) hide: Option<String>,
    /// What follows this in a nonterminal is an annotation, such as its parent, and is left out of trees.
    pub(super) cut: Option<String>,
    /// What each predicate of a program shows as.
    pub(super) labels: FxHashMap<Label, Option<Label>>,
}

impl Conventions {
    /// The nonterminal's label in a tree, unless it is hidden.
    pub(super) fn shown(&self, nonterminal: Label) -> Option<Label> {
        if let Some(&label) = self.labels.get(&nonterminal) {
            return label;
        }
        let name = nonterminal.as_str();
        if self.hide.as_ref().is_some_and(|hide| name.starts_with(hide)) {
            return None;
        }
        let base = self.cut.as_ref().and_then(|cut| name.split_once(cut)).map(|(base, _)| base);
        Some(base.filter(|base| !base.is_empty()).map_or(nonterminal, Label::new))
    }
}

/// A stochastic grammar: a context-free one in NLTK's notation, or one of definite clauses in Prolog's. It parses from its
/// text, and prints as that.
#[derive(Clone, Debug, PartialEq)]
pub struct Grammar {
    pub(super) start: Label,
    pub(super) rules: Vec<Rule>,
    pub(super) conventions: Conventions,
    /// For each rule, the label of its node in a tree, unless it is hidden.
    pub(super) shown: Vec<Option<Label>>,
    /// If it was written as clauses. The rules are then their skeletons, without the arguments.
    pub(super) program: Option<Arc<Program>>,
}

/// Two terminals that Unicode holds to be the same, such as Ω and the ohm sign, stay two if a rule has each.
fn keep_spellings_apart(rules: &mut [Rule]) {
    let has_other_spelling =
        |symbol: &Symbol| matches!(symbol, Symbol::Terminal(word) if word.verbatim() != *word);
    if !rules.iter().flat_map(|rule| &rule.right).any(has_other_spelling) {
        return;
    }
    let words = rules.iter_mut().flat_map(|rule| &mut rule.right).filter_map(|symbol| match symbol {
        Symbol::Terminal(word) => Some(word),
        Symbol::Nonterminal(_) => None,
    });
    let words = Vec::from_iter(words);
    let spellings = FxHashSet::from_iter(words.iter().map(|word| word.verbatim()));
    words
        .into_iter()
        .filter(|word| spellings.contains(&word.composed()))
        .for_each(|word| *word = word.verbatim());
}

/// The rule at fault, unless it is the start symbol, and what is wrong.
type Flaw = (Option<usize>, String);

impl Grammar {
    /// Refuses a rule that is given twice, and probabilities that do not sum to 1 within 0.01. A nonterminal
    /// without rules derives nothing.
    pub fn new(start: Label, rules: Vec<Rule>) -> Result<Self, Error> {
        Self::checked(start, rules, Conventions::default()).map_err(|(_, cause)| Error::Data(cause))
    }

    pub(super) fn checked(
        start: Label,
        mut rules: Vec<Rule>,
        conventions: Conventions,
    ) -> Result<Self, Flaw> {
        keep_spellings_apart(&mut rules);
        let shown = rules.iter().map(|rule| conventions.shown(rule.left)).collect();
        let grammar = Self { start, rules, conventions, shown, program: None };
        grammar.flaw().map_or(Ok(grammar), Err)
    }

    pub(super) fn of_program(
        start: Label,
        rules: Vec<Rule>,
        conventions: Conventions,
        program: Program,
    ) -> Self {
        let shown = rules.iter().map(|rule| conventions.shown(rule.left)).collect();
        Self { start, rules, conventions, shown, program: Some(program.into()) }
    }

    /// Its program, if that says more than the rules do.
    pub(super) fn unifying(&self) -> Option<&Program> {
        self.program.as_deref().filter(|program| !program.is_context_free)
    }

    /// Whether it has no arguments and no tests, so that the chart parser takes it.
    pub fn is_context_free(&self) -> bool {
        self.unifying().is_none()
    }

    /// A rule, for a message.
    pub(super) fn describe(&self, rule: usize) -> String {
        self.program.as_ref().map_or_else(|| self.rules[rule].to_string(), |program| program.describe(rule))
    }

    pub(super) fn fault_in(&self, (rule, cause): (usize, &str)) -> Error {
        Error::Data(format!("{cause}, in the rule {}", self.describe(rule)))
    }

    /// The first nonterminal whose probabilities do not sum to 1, and their sum.
    pub(super) fn unnormalized(&self) -> Option<(usize, f64)> {
        let sum =
            |numbers: &Vec<usize>| numbers.iter().map(|&number| self.rules[number].probability).sum::<f64>();
        let mut sums = self.alternatives().into_values().map(|numbers| (numbers[0], sum(&numbers)));
        sums.find(|(_, sum)| (sum - 1.0).abs() > SUM_TOLERANCE)
            .map(|(rule, sum)| (rule, (sum * 1e9).round() / 1e9))
    }

    /// The label at the root of its trees.
    pub fn root(&self) -> Label {
        self.conventions.shown(self.start).unwrap_or(self.start)
    }

    fn flaw(&self) -> Option<Flaw> {
        let alternatives = self.alternatives();
        let at = |number: usize, cause: String| {
            Some((Some(number), format!("in the rule {}, {cause}", self.rules[number])))
        };
        let mut seen = FxHashSet::default();
        let has_terminals = self.rules.iter().any(|rule| rule.nonterminals().count() < rule.right.len());
        for (number, rule) in self.rules.iter().enumerate() {
            if !(0.0..=1.0).contains(&rule.probability) {
                return at(number, "the probability is not between 0 and 1".into());
            }
            if let Some(name) =
                rule.nonterminals().find(|name| !has_terminals && !alternatives.contains_key(name))
            {
                let cause = format!("{name} is undefined: it has no rule, and a terminal needs quotes");
                return at(number, cause);
            }
            if !seen.insert((rule.left, &rule.right)) {
                return at(number, "an earlier rule is repeated".into());
            }
        }
        if let Some((rule, sum)) = self.unnormalized() {
            return at(rule, format!("the probabilities for {} sum to {sum}, not 1", self.rules[rule].left));
        }
        (!alternatives.contains_key(&self.start))
            .then(|| (None, format!("the start symbol {} has no rule", self.start)))
    }

    /// The nonterminals that may cover no word.
    #[doc(hidden)]
    pub fn nullable(&self) -> FxHashSet<Label> {
        let wordless = self.rules.iter().filter(|rule| rule.nonterminals().count() == rule.right.len());
        nullable(wordless.map(|rule| (rule.left, rule.nonterminals())))
    }

    /// The nonterminals that have no rules.
    pub(super) fn undefined(&self) -> IndexSet<Label> {
        let defined: FxHashSet<Label> = self.rules.iter().map(|rule| rule.left).collect();
        self.rules.iter().flat_map(Rule::nonterminals).filter(|name| !defined.contains(name)).collect()
    }

    /// What its user should know about it.
    #[doc(hidden)]
    pub fn note(&self) -> Option<String> {
        if let Some((rule, sum)) = self.unnormalized() {
            return Some(format!(
                "the numbers for {} sum to {sum}, not 1, and are used as written",
                self.rules[rule].left
            ));
        }
        let undefined = self.undefined();
        let names = Vec::from_iter(undefined.iter().take(5).map(|name| name.as_str())).join(", ");
        let more =
            if undefined.len() > 5 { format!(" and {} more", undefined.len() - 5) } else { String::new() };
        let note = format!("no rule rewrites {names}{more}, so no tree has that; a terminal needs quotes");
        (!undefined.is_empty()).then_some(note)
    }

    /// The symbol at the root of every tree.
    pub fn start(&self) -> Label {
        self.start
    }

    /// The rules. Elsewhere, a rule's number is its position here.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Whether its terminals are words or tags.
    pub fn terminals(&self) -> Terminals {
        if self.conventions.reads_tags { Terminals::Tags } else { Terminals::Words }
    }

    /// A test of whether a token is one of the terminals.
    #[doc(hidden)]
    pub fn has_terminal(&self) -> Box<dyn Fn(Label) -> bool + Sync> {
        let mut symbols: FxHashSet<Symbol> =
            self.rules.iter().flat_map(|rule| &rule.right).copied().collect();
        symbols.extend(
            self.program.iter().flat_map(|program| &program.possible_words).copied().map(Symbol::Terminal),
        );
        Box::new(move |token| symbols.contains(&Symbol::Terminal(token)))
    }

    /// The label that a rule gives its node in a tree; none for the rules of binarisation.
    #[doc(hidden)]
    pub fn label_of(&self, rule: usize) -> Option<Label> {
        self.shown.get(rule).copied().flatten()
    }

    /// Whether a rule rewrites a tag to a word, or is a plain clause, as those of a lexicon are.
    #[doc(hidden)]
    pub fn is_lexical(&self, rule: usize) -> bool {
        let is_plain = self.program.as_ref().is_some_and(|program| program.is_plain(rule));
        is_plain
            || (!self.conventions.reads_tags && matches!(self.rules[rule].right[..], [Symbol::Terminal(_)]))
    }

    /// The numbers of each nonterminal's rules. Plain clauses that always count 1 are not among them.
    #[doc(hidden)]
    pub fn alternatives(&self) -> IndexMap<Label, Vec<usize>> {
        let mut alternatives = IndexMap::<_, Vec<_>>::new();
        let is_certain =
            |number: usize| self.program.as_ref().is_some_and(|program| program.is_certain(number));
        for (number, rule) in self.rules.iter().enumerate().filter(|(number, _)| !is_certain(*number)) {
            alternatives.entry(rule.left).or_default().push(number);
        }
        alternatives
    }
}

/// Makes each nonterminal's weights sum to 1. Returns the first rule of one whose weights cannot.
pub(super) fn normalize(rules: &mut [Rule]) -> Option<usize> {
    let mut sums = IndexMap::<Label, f64>::new();
    rules.iter().for_each(|rule| *sums.entry(rule.left).or_default() += rule.probability);
    rules.iter_mut().for_each(|rule| rule.probability /= sums[&rule.left]);
    rules.iter().position(|rule| !sums[&rule.left].is_normal())
}
