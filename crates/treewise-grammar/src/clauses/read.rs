//! From the statements of a program to its clauses, and to their skeleton.

use indexmap::{IndexMap, IndexSet};
use treewise_core::format::is_blank;
use treewise_core::tree::Label;

use super::builtin::BuiltIn;
use super::program::{Goal, Predicate, Program, Source};
use super::syntax::{Form, Statement, Written, statements};
use super::terms::Term;
use crate::notation::Mistake;
use crate::rules::Conventions;
use crate::{Grammar, Rule, Symbol};

/// Directives to a Prolog system, which change no proof.
const IDLE: [&str; 7] =
    ["table", "dynamic", "discontiguous", "use_module", "module", "set_prolog_flag", "encoding"];

/// A name, an arity, and whether it is a plain predicate.
type Indicator = (Label, usize, bool);

/// Whether a rule has a number before `::`, or ends in a list of words and a full stop. No other notation has either.
pub(crate) fn is_clause_notation(text: &str) -> bool {
    let is_number =
        |text: &str| text.split('/').all(|part| part.trim_matches(is_blank).parse::<f64>().is_ok());
    let mut lines =
        text.lines().map(|line| line.split('%').next().unwrap_or_default().trim_matches(is_blank));
    text.contains("-->")
        && lines.any(|line| {
            line.split_once("::").is_some_and(|(start, _)| is_number(start))
                || (line.ends_with("].") && line.contains('[') && !line.starts_with('#'))
        })
}

struct Compiler<'a, 'b> {
    program: Program,
    /// Each with the place where it is first named.
    predicates: IndexMap<Indicator, &'a str>,
    /// Of the current clause.
    variables: IndexSet<(&'a str, usize)>,
    renamed: &'b [(Label, Label)],
    has_variable_words: bool,
}

/// The grammar of a program's `text`, with some nonterminals `renamed`.
pub(crate) fn program<'a>(text: &'a str, renamed: &[(Label, Label)]) -> Result<Grammar, Mistake<'a>> {
    let (predicates, variables) = Default::default();
    let mut compiler =
        Compiler { program: Program::empty(), predicates, variables, renamed, has_variable_words: false };
    let (mut conventions, mut start, mut hidden) = (Conventions::default(), None, Vec::new());
    let (mut rules, mut numbers, mut line) = (Vec::new(), Vec::new(), (1, text));
    for Statement { number, text: source, term } in &statements(text)? {
        compiler.variables.clear();
        let (head, body, is_plain) = match &term.form {
            Form::Compound(arrow, sides)
                if let [directive] = &sides[..]
                    && arrow == ":-" =>
            {
                match &directive.form {
                    Form::Compound(name, _) if IDLE.contains(&name.as_str()) => continue,
                    Form::Compound(name, values)
                        if let [value] = &values[..]
                            && let Form::Compound(word, _) = &value.form =>
                    {
                        match (&**name, &**word) {
                            ("start", _) if start.is_none() => start = Some(compiler.goal(value, false)?),
                            ("hide", _) => hidden.push(Label::new(word)),
                            ("terminals", "words" | "tags") => conventions.reads_tags = word == "tags",
                            _ => return Err(unknown_directive(directive)),
                        }
                    }
                    _ => return Err(unknown_directive(directive)),
                }
                compiler.program.directives.push((*source).into());
                continue;
            }
            Form::Compound(arrow, sides)
                if let [head, body] = &sides[..]
                    && matches!(&**arrow, "-->" | ":-") =>
            {
                (head, Some(body), arrow == ":-")
            }
            _ => (term, None, true),
        };
        if let Some((number, at)) = number.filter(|(number, _)| !(0.0..=1.0).contains(number)) {
            return Err((at, format!("a rule's number is from 0 to 1, not {number}")));
        }
        let (head, mut goals) = (compiler.goal(head, is_plain)?, Vec::new());
        body.map_or(Ok(()), |body| compiler.body(body, is_plain, &mut goals))?;
        let symbol = |&(goal, term): &(Goal, Term)| match goal {
            Goal::Word => Some(Symbol::Terminal(term.to_word().unwrap_or_else(|| "_".into()))),
            Goal::Call(predicate) => Some(Symbol::Nonterminal(compiler.name_of(predicate))),
            Goal::Test(_) => None,
        };
        rules.push(Rule {
            left: compiler.name_of(head.0),
            right: goals.iter().filter_map(symbol).collect(),
            probability: 1.0,
        });
        compiler.program.add(head, goals).map_err(|cause| (term.at, cause.into()))?;
        line = (line.0 + line.1[..line.1.len() - term.at.len()].matches('\n').count(), term.at);
        compiler.program.sources.push(Source {
            text: (*source).into(),
            line: line.0,
            is_certain: is_plain && number.is_none(),
        });
        numbers.push((number.map(|number| number.0), term.at));
    }
    let first = compiler
        .predicates
        .keys()
        .position(|&(.., is_plain)| !is_plain)
        .ok_or((text, "this grammar has no rules with -->".to_owned()))?;
    for number in 0..compiler.predicates.len() {
        let (label, name) = (
            compiler.predicates.get_index(number).map_or("".into(), |(key, _)| key.0),
            compiler.name_of(number as u32),
        );
        let predicate = &mut compiler.program.predicates[number];
        predicate.shown = Some(label).filter(|label| !predicate.is_plain && !hidden.contains(label));
        conventions.labels.insert(name, predicate.shown);
        if predicate.clauses.is_empty() {
            let advice = if predicate.is_plain {
                "; the built-in predicates are =, \\=, is and the comparisons of integers"
            } else {
                "; a word stands in a list, as in [dog]"
            };
            return Err((compiler.predicates[number], format!("{name} has no rule{advice}")));
        }
        let has_numbers = predicate.clauses.iter().any(|&clause| numbers[clause as usize].0.is_some());
        let share = if predicate.is_plain { 1.0 } else { 1.0 / predicate.clauses.len() as f64 };
        for &clause in &predicate.clauses {
            let (number, at) = numbers[clause as usize];
            let lack = || (at, format!("this rule for {name} has no number, while others have"));
            rules[clause as usize].probability =
                number.or((!has_numbers).then_some(share)).ok_or_else(lack)?;
        }
    }
    let arity = compiler.predicates.get_index(first).map_or(0, |(key, _)| key.1 as u32);
    let free = (0..arity).try_fold(Term::NO_ARGUMENTS, |earlier, number| {
        compiler.program.terms.pair(earlier, Term::Variable(number))
    });
    compiler.program.start = start.unwrap_or((first as u32, free.map_err(|cause| (text, cause.into()))?));
    if !compiler.has_variable_words {
        compiler.program.possible_words.clear();
    }
    compiler.program.find_nullable();
    Ok(Grammar::of_program(compiler.name_of(compiler.program.start.0), rules, conventions, compiler.program))
}

fn unknown_directive<'a>(directive: &Written<'a>) -> Mistake<'a> {
    (directive.at, "the directives are one start(GOAL), hide(NAME) and terminals(tags)".into())
}

impl<'a> Compiler<'a, '_> {
    /// As Prolog writes it, but a nonterminal without arguments has just its name.
    fn name_of(&self, predicate: u32) -> Label {
        match self.predicates.get_index(predicate as usize).map(|entry| *entry.0) {
            Some((name, 0, false)) => name,
            Some((name, arity, is_plain)) => {
                format!("{name}{}{arity}", if is_plain { "/" } else { "//" }).into()
            }
            None => "".into(),
        }
    }

    fn goal(&mut self, written: &Written<'a>, is_plain: bool) -> Result<(u32, Term), Mistake<'a>> {
        let (name, arguments) = match &written.form {
            Form::Compound(name, _) if name == "," => {
                return Err((written.at, "a rule has one symbol before its arrow".into()));
            }
            Form::Compound(name, _) if name == "->" || name == "-->" || name == ":-" => {
                return Err((written.at, "a rule has one arrow, and ends in a full stop".into()));
            }
            Form::Compound(name, arguments) => (Label::new(name), arguments),
            _ => {
                return Err((
                    written.at,
                    "expected a name, which starts in lower case or stands in single quotes".into(),
                ));
            }
        };
        let name = self.renamed.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| *new);
        let entry = self.predicates.entry((name, arguments.len(), is_plain));
        let number = entry.index();
        entry.or_insert(written.at);
        self.program.predicates.resize_with(self.predicates.len(), || Predicate::new(is_plain));
        self.program.is_context_free &= arguments.is_empty() && !is_plain;
        Ok((number as u32, self.applied(Term::NO_ARGUMENTS, arguments)?))
    }

    fn body(
        &mut self,
        written: &Written<'a>,
        is_plain: bool,
        goals: &mut Vec<(Goal, Term)>,
    ) -> Result<(), Mistake<'a>> {
        match &written.form {
            Form::Compound(name, parts) if name == "," => {
                parts.iter().try_for_each(|part| self.body(part, is_plain, goals))?
            }
            Form::Braces(inner) if !is_plain => self.body(inner, true, goals)?,
            Form::List(words, None) if !is_plain => {
                for word in words {
                    let term = self.term(word)?;
                    if let Term::Pair(_) = term {
                        return Err((
                            word.at,
                            "a word is an atom, a number or a variable; put this one in single quotes".into(),
                        ));
                    }
                    self.has_variable_words |= matches!(term, Term::Variable(_));
                    self.program.is_context_free &= !self.has_variable_words;
                    goals.push((Goal::Word, term));
                }
            }
            Form::Compound(name, none) if is_plain && name == "true" && none.is_empty() => {}
            Form::Compound(name, sides)
                if let [left, right] = &sides[..]
                    && let Some(test) = BuiltIn::named(name) =>
            {
                if !is_plain {
                    return Err((written.at, "a test stands in braces, as in {X = Y}".into()));
                }
                let left = self.term(left)?;
                goals.push((Goal::Test(test), self.applied(left, std::slice::from_ref(right))?));
                self.program.is_context_free = false;
            }
            _ => goals.push(
                self.goal(written, is_plain)
                    .map(|(predicate, arguments)| (Goal::Call(predicate), arguments))?,
            ),
        }
        Ok(())
    }

    fn applied(&mut self, functor: Term, arguments: &[Written<'a>]) -> Result<Term, Mistake<'a>> {
        arguments.iter().try_fold(functor, |earlier, argument| {
            let term = self.term(argument)?;
            self.program.terms.pair(earlier, term).map_err(|cause| (argument.at, cause.into()))
        })
    }

    fn term(&mut self, written: &Written<'a>) -> Result<Term, Mistake<'a>> {
        match &written.form {
            Form::Variable(name) => {
                // Each anonymous variable is told apart by its place.
                let key = (*name, if *name == "_" { written.at.len() } else { 0 });
                Ok(Term::Variable(self.variables.insert_full(key).0 as u32))
            }
            Form::Compound(name, arguments) => {
                self.program.possible_words.insert(name.into());
                self.applied(Term::of_word(name.into()), arguments)
            }
            Form::List(items, tail) => {
                let tail = tail.as_ref().map_or(Ok(Term::Atom("[]".into())), |tail| self.term(tail))?;
                items.iter().try_rfold(tail, |rest, item| {
                    let cell = self.applied(Term::Atom("[|]".into()), std::slice::from_ref(item))?;
                    self.program.terms.pair(cell, rest).map_err(|cause| (item.at, cause.into()))
                })
            }
            Form::Braces(inner) => self.applied(Term::Atom("{}".into()), std::slice::from_ref(inner)),
        }
    }
}
