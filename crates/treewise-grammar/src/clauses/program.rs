//! Clauses in the form that is run.

use std::fmt;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use treewise_core::tree::Label;

use super::builtin::BuiltIn;
use super::terms::{Term, Terms};
use crate::nullable::nullable;
use crate::{Grammar, Symbol};

#[derive(Clone, Copy)]
pub(super) enum Goal {
    Word,
    /// Of a nonterminal, or of a plain predicate.
    Call(u32),
    Test(BuiltIn),
}

#[derive(Clone)]
pub(super) struct Clause {
    pub(super) predicate: u32,
    pub(super) head: Term,
    pub(super) goals: Vec<Goal>,
    /// The pair of the first goal's term with the same for the others; after the last comes the head.
    pub(super) body: Term,
    /// The positions among the goals of the two words that it pairs, if it starts and ends with one.
    pub(super) pairs: Option<[usize; 2]>,
    /// Whether it may cover no word.
    pub(super) is_nullable: bool,
}

#[derive(Clone, Default)]
pub(super) struct Predicate {
    /// A plain one is indexed by its first argument, and a nonterminal by its first word.
    pub(super) is_plain: bool,
    pub(super) shown: Option<Label>,
    pub(super) clauses: Vec<u32>,
    by_key: FxHashMap<Term, Vec<u32>>,
    without_key: Vec<u32>,
}

impl Predicate {
    pub(super) fn new(is_plain: bool) -> Self {
        Self { is_plain, ..Self::default() }
    }

    /// The clauses that may apply, given the `key` or that there is none.
    pub(super) fn candidates(&self, key: Option<Term>) -> impl Iterator<Item = u32> {
        key.and_then(|key| self.by_key.get(&key)).into_iter().flatten().chain(&self.without_key).copied()
    }
}

/// A clause as it was written, without its number.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub(super) text: String,
    pub(super) line: usize,
    /// A plain clause without a number counts 1, whatever is learnt.
    pub(super) is_certain: bool,
}

/// The clauses have the numbers of their grammar's rules.
#[derive(Clone)]
pub(crate) struct Program {
    pub(super) terms: Terms,
    pub(super) clauses: Vec<Clause>,
    pub(super) predicates: Vec<Predicate>,
    pub(super) start: (u32, Term),
    pub(super) directives: Vec<String>,
    pub(super) sources: Vec<Source>,
    /// Whether its skeleton says all that it does.
    pub(crate) is_context_free: bool,
    /// All its atoms, if a word can be a variable.
    pub(crate) possible_words: FxHashSet<Label>,
}

treewise_core::opaque_debug!(Program);

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.directives == other.directives
            && self
                .sources
                .iter()
                .map(|source| &source.text)
                .eq(other.sources.iter().map(|source| &source.text))
    }
}

impl Program {
    pub(super) fn empty() -> Self {
        let (terms, clauses, predicates, directives, sources, possible_words) = Default::default();
        Self {
            terms,
            clauses,
            predicates,
            start: (0, Term::NO_ARGUMENTS),
            directives,
            sources,
            is_context_free: true,
            possible_words,
        }
    }

    /// The rules of a context-free `grammar`, as clauses without arguments.
    pub(crate) fn of(grammar: &Grammar) -> Result<Self, &'static str> {
        let names: IndexSet<Label> = [grammar.start]
            .into_iter()
            .chain(grammar.rules.iter().map(|rule| rule.left))
            .chain(grammar.undefined())
            .collect();
        let number = |name: &Label| names.get_index_of(name).unwrap_or(0) as u32;
        let predicates = names
            .iter()
            .map(|&name| Predicate { shown: grammar.conventions.shown(name), ..Predicate::default() })
            .collect();
        let mut program = Self { predicates, ..Self::empty() };
        for rule in &grammar.rules {
            let goal = |symbol: &Symbol| match symbol {
                Symbol::Terminal(word) => (Goal::Word, Term::of_word(*word)),
                Symbol::Nonterminal(name) => (Goal::Call(number(name)), Term::NO_ARGUMENTS),
            };
            program.add((number(&rule.left), Term::NO_ARGUMENTS), rule.right.iter().map(goal).collect())?;
        }
        program.find_nullable();
        Ok(program)
    }

    pub(super) fn add(
        &mut self,
        (predicate, head): (u32, Term),
        goals: Vec<(Goal, Term)>,
    ) -> Result<(), &'static str> {
        let body = goals.iter().try_rfold(head, |rest, &(_, term)| self.terms.pair(term, rest))?;
        let reads = |goal: &(Goal, Term)| match goal.0 {
            Goal::Call(called) => !self.predicates[called as usize].is_plain,
            goal => matches!(goal, Goal::Word),
        };
        let ends = goals.iter().position(reads).zip(goals.iter().rposition(reads)).map(<[usize; 2]>::from);
        let pairs = ends
            .filter(|ends| ends[0] < ends[1] && ends.iter().all(|&end| matches!(goals[end].0, Goal::Word)));
        let (own, number) = (&mut self.predicates[predicate as usize], self.clauses.len() as u32);
        let key = match goals.first() {
            Some(&(Goal::Word, word)) => Some(word).filter(|&word| self.terms.variables(word) == 0),
            _ => self.terms.first_argument(head).filter(|_| own.is_plain),
        };
        own.clauses.push(number);
        key.map_or(&mut own.without_key, |key| own.by_key.entry(key).or_default()).push(number);
        self.clauses.push(Clause {
            predicate,
            head,
            goals: goals.into_iter().map(|goal| goal.0).collect(),
            body,
            pairs,
            is_nullable: false,
        });
        Ok(())
    }

    /// On the skeleton.
    pub(super) fn find_nullable(&mut self) {
        let is_wordless = |clause: &Clause| !clause.goals.iter().any(|goal| matches!(goal, Goal::Word));
        let called = |goal: &Goal| if let Goal::Call(called) = *goal { Some(called) } else { None };
        let wordless = self.clauses.iter().filter(|clause| is_wordless(clause));
        let found =
            nullable(wordless.map(|clause| (clause.predicate, clause.goals.iter().filter_map(called))));
        for clause in &mut self.clauses {
            clause.is_nullable =
                is_wordless(clause) && clause.goals.iter().filter_map(called).all(|own| found.contains(&own));
        }
    }

    /// The positions of the words that a leftmost derivation pairs.
    pub(crate) fn pairs(&self, rules: &[usize]) -> Vec<(usize, usize)> {
        let (mut pairs, mut open, mut words) = (Vec::new(), Vec::new(), 0);
        for clause in rules.iter().filter_map(|&rule| self.clauses.get(rule)) {
            open.push((clause, clause.goals.iter(), words));
            while let Some((clause, rest, start)) = open.last_mut() {
                match rest.next() {
                    Some(Goal::Call(_)) => break,
                    Some(goal) => words += usize::from(matches!(goal, Goal::Word)),
                    None => {
                        pairs.extend(clause.pairs.map(|_| (*start, words - 1)));
                        open.pop();
                    }
                }
            }
        }
        pairs.sort_unstable();
        pairs
    }

    pub(crate) fn is_plain(&self, rule: usize) -> bool {
        self.predicates[self.clauses[rule].predicate as usize].is_plain
    }

    pub(crate) fn is_certain(&self, rule: usize) -> bool {
        self.sources[rule].is_certain
    }

    /// For a message.
    pub(crate) fn describe(&self, rule: usize) -> String {
        let Source { text, line, .. } = &self.sources[rule];
        format!("on line {line}, {}", Vec::from_iter(text.split_whitespace()).join(" ").trim_end_matches('.'))
    }

    /// As it was written, with the probabilities of the `grammar`.
    pub(crate) fn write(&self, grammar: &Grammar, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.directives.iter().try_for_each(|directive| writeln!(out, "{directive}"))?;
        self.sources.iter().zip(&grammar.rules).try_for_each(|(source, rule)| match source.is_certain {
            true => writeln!(out, "{}", source.text),
            false => writeln!(out, "{:?} :: {}", rule.probability, source.text),
        })
    }
}
