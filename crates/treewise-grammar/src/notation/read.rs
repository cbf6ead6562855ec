//! From the lines of a grammar's text to its rules.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use treewise_core::format::locate::Locator;
use treewise_core::tree::Label;
use treewise_core::{Place, Result, memory};

use super::lines::{Line, Mistake, Token, escapes, lines, tokens, words};
use super::spelling::{self, Escapes};
use crate::clauses::{is_clause_notation, program};
use crate::rules::{Conventions, normalize};
use crate::{Grammar, Rule, Symbol};

// The bytes that a grammar takes to read and to prepare for parsing, as measured on rules and on clauses.
const PER_LINE: usize = 600;
const PER_WORD: usize = 180;

/// Rules, and the text from each one on.
type Placed<'a> = (Vec<Rule>, Vec<&'a str>);
/// A rule, the probability that was given for it, and the text from it on.
type Draft<'a> = (Rule, Option<f64>, &'a str);

pub(super) fn grammar(text: &str, name: &str, is_prolog: bool) -> Result<Grammar> {
    let word_count = text.split(|own: char| !own.is_alphanumeric()).filter(|word| !word.is_empty()).count();
    memory::check(PER_LINE * text.lines().count() + PER_WORD * word_count)
        .map_err(|shortage| shortage.refusal(format!("{name}: this grammar"), "prune its rules"))?;
    let has_clauses = is_prolog || (is_clause_notation(text) && !text.starts_with("%start "));
    (if has_clauses { program(text, &[]) } else { assemble(text) })
        .map_err(|(part, cause)| Locator::new(text, Place::new(name, 1)).fault_at(part, cause).into())
}

fn assemble(text: &str) -> std::result::Result<Grammar, Mistake<'_>> {
    let lines = lines(text)?;
    let (mut conventions, mut start) = (Conventions::default(), None);
    for line in &lines {
        let &Line::Directive(directive, value) = line else { continue };
        match (directive, value) {
            ("start", _) if start.is_some_and(|start| start != value) => {
                return Err((value, "this is a second start symbol".into()));
            }
            ("start", _) => start = Some(value),
            ("hide", _) => conventions.hide = Some(spelling::name(value).to_string()),
            ("cut", _) => conventions.cut = Some(spelling::name(value).to_string()),
            ("terminals", "words" | "tags") => conventions.reads_tags = value == "tags",
            ("terminals", _) => return Err((value, "the terminals are words or tags".into())),
            _ => return Err((directive, "the directives are %start, %terminals, %hide and %cut".into())),
        }
    }
    let (rules, places) = match (with_probabilities(&lines, escapes(text))?, with_weights(&lines)?) {
        (only, (none, _)) | ((none, _), only) if none.is_empty() => only,
        (_, (_, places)) => return Err((places[0], "rules with --> and with -> cannot be mixed".into())),
    };
    let first = rules.first().ok_or((text, "this grammar has no rules".into()))?;
    Grammar::checked(start.map_or(first.left, spelling::name), rules, conventions)
        .map_err(|(rule, cause)| (rule.map_or(start.unwrap_or(text), |rule| places[rule]), cause))
}

/// NLTK's notation. A nonterminal without any probabilities gets equal ones, and a repeated rule's add up.
fn with_probabilities<'a>(
    lines: &[Line<'a>],
    escapes: Escapes,
) -> std::result::Result<Placed<'a>, Mistake<'a>> {
    let lines = || {
        lines.iter().filter_map(|line| match line {
            Line::Rules { left, right } => Some((*left, right)),
            _ => None,
        })
    };
    let defined: FxHashSet<&str> = lines().map(|(left, _)| left).collect();
    let mut drafts: Vec<Draft<'a>> = Vec::new();
    for (head, parts) in lines() {
        let left = spelling::name(head);
        let fresh = |place| (Rule { left, right: Vec::new(), probability: 0.0 }, None, place);
        let (mut draft, mut is_whole) = (fresh(head), false);
        for part in parts {
            let in_rule = |(place, cause)| (place, format!("in a rule for {left}, {cause}"));
            for (token, place) in tokens(part, &defined, escapes).map_err(in_rule)? {
                match token {
                    Token::Bar => {
                        drafts.push(std::mem::replace(&mut draft, fresh(place)));
                        is_whole = false;
                    }
                    // NLTK also takes a probability before the symbols.
                    Token::Symbol(symbol) if !is_whole => draft.0.right.push(symbol),
                    Token::Probability(probability) if draft.1.is_none() => {
                        (draft.1, is_whole) = (Some(probability), !draft.0.right.is_empty());
                    }
                    _ => {
                        return Err(in_rule((place, "only | may follow a probability".into())));
                    }
                }
            }
        }
        drafts.push(draft);
    }
    let drafts = without_repeats(drafts);
    let mut tallies = FxHashMap::<Label, (usize, bool)>::default();
    for (rule, probability, _) in &drafts {
        let (count, has_any) = tallies.entry(rule.left).or_default();
        (*count, *has_any) = (*count + 1, *has_any || probability.is_some());
    }
    let finish = |(rule, given, place): Draft<'a>| {
        let (count, has_any) = tallies[&rule.left];
        let probability = given.or((!has_any).then(|| 1.0 / count as f64));
        let lack = || (place, format!("this rule for {} has no probability, while others have", rule.left));
        Ok((Rule { probability: probability.ok_or_else(lack)?, ..rule }, place))
    };
    drafts.into_iter().map(finish).collect()
}

fn without_repeats(drafts: Vec<Draft<'_>>) -> Vec<Draft<'_>> {
    let (mut kept, mut positions) = (Vec::<Draft<'_>>::new(), FxHashMap::default());
    for draft in drafts {
        let as_spelled = |symbol: &Symbol| match *symbol {
            Symbol::Terminal(word) => Symbol::Terminal(word.verbatim()),
            nonterminal => nonterminal,
        };
        let right = Vec::from_iter(draft.0.right.iter().map(as_spelled));
        let position = *positions.entry((draft.0.left, right)).or_insert(kept.len());
        match kept.get_mut(position) {
            Some((_, sum, _)) => *sum = sum.iter().copied().chain(draft.1).reduce(|sum, term| sum + term),
            None => kept.push(draft),
        }
    }
    kept
}

/// The weighted form, in which a terminal is what has no rule, and a repeated rule's weights add up.
fn with_weights<'a>(lines: &[Line<'a>]) -> std::result::Result<Placed<'a>, Mistake<'a>> {
    let mut weights = IndexMap::<(&str, Vec<&str>), f64>::new();
    for line in lines {
        let &Line::Weighted { weight, left, right } = line else { continue };
        let number = |text: &'a str| {
            let number = text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
            number.ok_or((text, format!("in a rule for {left}, {text} is not a weight from 0")))
        };
        let is_probability = |word: &&str| word.trim_matches(['[', ']']).parse::<f64>().is_ok();
        if let Some(word) = words(right).filter(|word| word.starts_with('[')).find(is_probability) {
            return Err((word, format!("in a rule for {left}, a probability in [ ] needs the arrow ->")));
        }
        let right: Vec<&str> = if right == "ε" { Vec::new() } else { words(right).collect() };
        let is_quoted = |word: &str| {
            word.len() > 2
                && ['\'', '"'].iter().any(|&quote| word.starts_with(quote) && word.ends_with(quote))
        };
        // A rule with a weight comes from a treebank, where # is a tag and 'n' is a word.
        let is_foreign = |word: &&&str| {
            (right.len() > 1 && (**word == "|" || (**word == "#" && weight.is_none())))
                || (weight.is_none() && is_quoted(word))
        };
        if let Some(word) = right.iter().find(is_foreign) {
            return Err((word, format!("in a rule for {left}, bars, comments and quotes need the arrow ->")));
        }
        *weights.entry((left, right)).or_default() += weight.map_or(Ok(1.0), number)?;
    }
    let defined: FxHashSet<&str> = weights.keys().map(|(left, _)| *left).collect();
    // In `, --> ,` the tag rewrites to a word; in `NP --> NP` the phrase rewrites to itself.
    let start = weights.keys().next().map(|(left, _)| *left);
    let is_lexical = |left, right: &[&str]| matches!(right, &[only] if (only == left && Some(left) != start) || !defined.contains(only));
    let phrases: FxHashSet<&str> =
        weights.keys().filter(|(left, right)| !is_lexical(*left, right)).map(|(left, _)| *left).collect();
    let rule = |((left, right), &probability): (&(&'a str, Vec<&str>), &f64)| {
        let symbol = |word: &&str| match Label::new(word) {
            label if phrases.contains(left) && defined.contains(word) => Symbol::Nonterminal(label),
            label => Symbol::Terminal(label),
        };
        (Rule { left: Label::new(left), right: right.iter().map(symbol).collect(), probability }, *left)
    };
    let (mut rules, places): Placed<'a> = weights.iter().map(rule).unzip();
    match normalize(&mut rules) {
        Some(rule) => {
            Err((places[rule], format!("the weights for {} have no positive, finite sum", places[rule])))
        }
        None => Ok((rules, places)),
    }
}
