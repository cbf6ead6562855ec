//! Definite clause grammars against plain resolution, closed forms and their limits.

use std::collections::HashMap;

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::format::Sentence;
use treewise_grammar::{Grammar, Reestimation, RuleScores, Sampler};

use crate::chart::{assert_near, parser, sentence};

const COUNTING: &str = "
    1.0  :: s --> as(N), bs(N), cs(N).
    0.25 :: as(s(N)) --> [a], as(N).
    0.75 :: as(z) --> [].
    0.5 :: bs(s(N)) --> [b], bs(N).
    0.5 :: bs(z) --> [].
    0.5 :: cs(s(N)) --> cs(N), [c].
    0.5 :: cs(z) --> [].";

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Variable(usize),
    Atom(char),
    Pair(Box<[Term; 2]>),
}

impl Term {
    fn text(&self) -> String {
        match self {
            Self::Variable(number) => format!("V{number}"),
            Self::Atom(name) => name.to_string(),
            Self::Pair(parts) => format!("f({}, {})", parts[0].text(), parts[1].text()),
        }
    }

    fn replaced(&self, by: &impl Fn(usize) -> Self) -> Self {
        match self {
            Self::Variable(number) => by(*number),
            Self::Atom(_) => self.clone(),
            Self::Pair(parts) => Self::Pair(parts.each_ref().map(|part| part.replaced(by)).into()),
        }
    }

    fn under(&self, bound: &HashMap<usize, Self>) -> Self {
        self.replaced(&|number| bound.get(&number).map_or(Self::Variable(number), |value| value.under(bound)))
    }
}

fn unify(first: &Term, second: &Term, bound: &mut HashMap<usize, Term>) -> bool {
    match (first.under(bound), second.under(bound)) {
        (first, second) if first == second => true,
        (Term::Variable(number), value) | (value, Term::Variable(number)) => {
            let occurs = value.under(&[(number, Term::Atom('?'))].into()) != value;
            !occurs && bound.insert(number, value).is_none()
        }
        (Term::Pair(first), Term::Pair(second)) => (0..2).all(|at| unify(&first[at], &second[at], bound)),
        _ => false,
    }
}

type Goal = (usize, Term);

/// Without a word, it calls only later predicates, so that resolution ends.
#[derive(Clone, Debug)]
struct Clause {
    head: Goal,
    word: Option<char>,
    body: Vec<Goal>,
    weight: f64,
}

fn programs() -> impl Strategy<Value = Vec<Clause>> {
    let leaf = || prop_oneof![3 => (0..2usize).prop_map(Term::Variable), 1 => Just(Term::Atom('x')), 1 => Just(Term::Atom('y'))];
    let goal = move || {
        (
            0..3usize,
            prop_oneof![4 => leaf(), 1 => [leaf(), leaf()].prop_map(|parts| Term::Pair(parts.into()))],
        )
    };
    let clause = (
        goal(),
        prop::option::weighted(0.7, prop::char::range('a', 'b')),
        prop::collection::vec(goal(), 0..3),
        1..10u8,
    );
    prop::collection::vec(clause, 3..9).prop_map(|drawn| {
        let ends = (0..3).map(|predicate| ((predicate, Term::Variable(0)), Some('a'), Vec::new(), 3));
        let clause = |(head, word, mut body, weight): (Goal, Option<char>, Vec<Goal>, u8)| {
            body.retain(|goal| word.is_some() || goal.0 > head.0);
            Clause { head, word, body, weight: f64::from(weight) / 10.0 }
        };
        ends.chain(drawn).map(clause).collect()
    })
}

/// Adds the clauses of each SLD refutation of the `goals`.
fn resolve(
    program: &[Clause],
    goals: &[Goal],
    words: &[char],
    bound: &HashMap<usize, Term>,
    used: &[usize],
    proofs: &mut Vec<Vec<usize>>,
) {
    let Some((goal, rest)) = goals.split_first() else {
        return proofs.extend(words.is_empty().then(|| used.to_vec()));
    };
    let fresh = |(predicate, term): &Goal| {
        (*predicate, term.replaced(&|number| Term::Variable(number + 2 * used.len() + 1)))
    };
    for (number, clause) in program.iter().enumerate().filter(|(_, clause)| clause.head.0 == goal.0) {
        let (mut bound, words) = (bound.clone(), words.strip_prefix(clause.word.as_slice()));
        if let Some(words) = words.filter(|_| unify(&goal.1, &fresh(&clause.head).1, &mut bound)) {
            let goals = Vec::from_iter(clause.body.iter().map(fresh).chain(rest.iter().cloned()));
            resolve(program, &goals, words, &bound, &[used, &[number]].concat(), proofs);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn every_result_equals_that_of_plain_resolution(program in programs(), words in "[aab]{0,4}") {
        let goal = |(predicate, term): &Goal| format!("p{predicate}({})", term.text());
        let line = |clause: &Clause| {
            let calls: String = clause.body.iter().map(|call| format!(", {}", goal(call))).collect();
            format!("{} :: {} --> [{}]{calls}.\n", clause.weight, goal(&clause.head), String::from_iter(clause.word))
        };
        let (parser, scores) = (parser(&program.iter().map(line).collect::<String>()), RuleScores::default());
        let (sentence, mut proofs) = (Sentence::new(words.chars().map(String::from)), Vec::new());
        resolve(&program, &[(0, Term::Variable(0))], &Vec::from_iter(words.chars()), &HashMap::new(), &[], &mut proofs);
        let Ok(found) = parser.expectations(&sentence, &scores) else {
            prop_assert!(proofs.is_empty());
            return Ok(());
        };
        let weight = |proof: &Vec<usize>| proof.iter().map(|&clause| program[clause].weight).product::<f64>();
        let total: f64 = proofs.iter().map(weight).sum();
        assert_near(found.log_probability, total.ln());
        for (clause, &count) in found.rule_counts.iter().enumerate() {
            let weighted = |proof: &Vec<usize>| weight(proof) * proof.iter().filter(|&&used| used == clause).count() as f64;
            assert_near(count, proofs.iter().map(weighted).sum::<f64>() / total);
        }
        proofs.sort_by(|first, second| weight(second).total_cmp(&weight(first)));
        let best = parser.k_best(&sentence, 20, &scores).unwrap();
        prop_assert_eq!(best.len(), proofs.len().min(20));
        for (parse, proof) in best.iter().zip(&proofs) {
            assert_near(parse.log_probability, weight(proof).ln());
            prop_assert!(proofs.contains(&parse.rules));
        }
    }
}

#[test]
fn three_counts_agree_and_left_recursion_ends() {
    let (parser, scores) = (parser(COUNTING), RuleScores::default());
    let best = parser.viterbi(&sentence("a a b b c c"), &scores).unwrap();
    assert_eq!(best.tree.to_string(), "(s (as a (as a)) (bs b (bs b)) (cs (cs c) c))");
    assert_near(best.log_probability, (0.25f64.powi(2) * 0.75 / 64.0).ln());
    assert!(!parser.viterbi(&sentence("a a b c c"), &scores).unwrap_err().is_refusal);
    let long = ["a ", "b ", "c "].map(|word| word.repeat(600)).concat();
    assert_near(
        parser.log_probability(&sentence(&long), &scores).unwrap(),
        600.0 * 0.0625f64.ln() + 0.1875f64.ln(),
    );
    assert_eq!(&parser.grammar().to_string().parse::<Grammar>().unwrap(), parser.grammar());
}

#[test]
fn plain_clauses_and_arithmetic_are_goals_in_braces() {
    let text = "1 :: s --> n(0, N), [W], {says(W, N)}.
        0.5 :: n(A, C) --> [x], {B is A + 1, B =< 2}, n(B, C).  0.5 :: n(A, A) --> [].
        says(two, 2).  says(three, 3).";
    let log = |words: &str| parser(text).log_probability(&sentence(words), &RuleScores::default()).ok();
    assert_near(log("x x two").unwrap(), 0.125f64.ln());
    assert_eq!([log("x two"), log("x x x three")], [None, None]);
}

#[test]
fn samples_follow_the_weights_of_the_derivations_that_succeed() {
    let grammar: Grammar = COUNTING.parse().unwrap();
    let trees = Sampler::new(&grammar, None, 0).unwrap().draw_many(8000, &Progress::new()).unwrap();
    let share = trees.iter().filter(|tree| tree.to_sentence() == "a b c").count() as f64 / 8000.0;
    assert!((share - 0.0625 * 0.9375).abs() < 0.01, "{share}");
}

/// Agreement squares the odds, so relative frequencies would give 0.9 where the likelihood is highest at 0.75.
#[test]
fn reestimation_accounts_for_the_derivations_that_fail() {
    let grammar = "1 :: s --> w(X), w(X).  0.5 :: w(a) --> [a].  0.5 :: w(b) --> [b].".parse().unwrap();
    let sentences = Vec::from_iter((0..10).map(|number| sentence(if number == 0 { "b b" } else { "a a" })));
    let mut settings = Reestimation::default();
    (settings.iterations, settings.tolerance) = (200, 0.0);
    let fitted = settings.fit(grammar, &sentences, &Progress::new()).unwrap();
    assert!((fitted.grammar.rules()[1].probability - 0.75).abs() < 1e-6, "{}", fitted.grammar);
    assert!(fitted.log_likelihoods.is_sorted() && fitted.note.is_none());
    assert_near(*fitted.log_likelihoods.last().unwrap(), 9.0 * 0.9f64.ln() + 0.1f64.ln());
}

#[test]
fn so_it_does_where_the_proofs_have_no_end() {
    let sentences = ["", "", "", "a b c"].map(sentence);
    let fitted =
        Reestimation::default().fit(COUNTING.parse().unwrap(), &sentences, &Progress::new()).unwrap();
    let ratio: f64 = [1, 3, 5].map(|rule| fitted.grammar.rules()[rule].probability).iter().product();
    assert!((ratio - 0.2).abs() < 0.01, "{}", fitted.grammar);
}

#[test]
fn a_program_that_does_not_end_names_its_rule() {
    for (text, rule) in [
        ("1 :: s --> n(z).\n0.5 :: n(X) --> n(s(X)).\n0.5 :: n(z) --> [a].", "line 2, n(X) --> n(s(X))"),
        (
            "1 :: s --> n(_), [a].\n0.5 :: n(z) --> [].\n0.5 :: n(f(X, X)) --> n(X).",
            "line 3, n(f(X, X)) --> n(X)",
        ),
        ("1 :: s --> n(0).\n0.5 :: n(X) --> {Y is X + 1}, n(Y).\n0.5 :: n(_) --> [a].", "line 2"),
    ] {
        let unparsed = parser(text).viterbi(&sentence("a"), &RuleScores::default()).unwrap_err();
        assert!(
            unparsed.is_refusal && unparsed.cause.contains("limit") && unparsed.cause.contains(rule),
            "{unparsed}"
        );
    }
}

#[test]
fn a_mistake_in_a_program_has_its_place() {
    for (text, message) in [
        ("1 :: s --> [a]\n1 :: t --> [b].", ":2:1: expected a comma or a full stop"),
        ("1 :: s --> [a] ; [b].", ":1:16: write each alternative"),
        ("1 :: s --> dog.", ":1:12: dog has no rule"),
        ("1.5 :: s --> [a].", ":1:1: a rule's number is from 0 to 1"),
        ("0.5 :: s --> [a].\ns --> [b].", ":2:1: this rule for s has no number"),
    ] {
        let error = text.parse::<Grammar>().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
