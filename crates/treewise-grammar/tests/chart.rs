//! The chart parser against the enumeration of derivations, and against closed forms.

use std::collections::HashMap;

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::format::Sentence;
use treewise_core::tree::Label;
use treewise_grammar::{Grammar, Parser, Reestimation, Rule, RuleScores, Sampler, Symbol};

/// A rule's number and the words that it covers.
pub(crate) type Use = (usize, usize, usize);

/// Every way for `symbols` to cover `words[start..end]`.
pub(crate) fn derivations(
    grammar: &Grammar,
    symbols: &[Symbol],
    words: &[Label],
    span: (usize, usize),
) -> Vec<Vec<Use>> {
    let (start, end) = span;
    match symbols {
        [] => vec![Vec::new(); usize::from(start == end)],
        [Symbol::Terminal(word)] => vec![Vec::new(); usize::from(words[start..end] == [*word])],
        [Symbol::Nonterminal(left)] => {
            let rules = grammar.rules().iter().enumerate().filter(|(_, rule)| rule.left == *left);
            let below = |(number, rule): (usize, &Rule)| {
                let all = derivations(grammar, &rule.right, words, span).into_iter();
                all.map(move |rest| [vec![(number, start, end)], rest].concat())
            };
            rules.flat_map(below).collect()
        }
        [_, rest @ ..] => {
            let mut all = Vec::new();
            // Leaving a word for each terminal keeps left recursion from going round.
            let terminals = rest.iter().filter(|symbol| matches!(symbol, Symbol::Terminal(_))).count();
            for split in start..(end + 1).saturating_sub(terminals) {
                let firsts = derivations(grammar, &symbols[..1], words, (start, split));
                let rests = if firsts.is_empty() {
                    Vec::new()
                } else {
                    derivations(grammar, rest, words, (split, end))
                };
                all.extend(
                    firsts.iter().flat_map(|first| rests.iter().map(move |rest| [&first[..], rest].concat())),
                );
            }
            all
        }
    }
}

/// Without cycles: a rule that has no terminal uses only later nonterminals.
pub(crate) fn grammars() -> impl Strategy<Value = Grammar> {
    let rule = (0..3usize, prop::collection::vec(0..5usize, 0..4), 1..9u32);
    prop::collection::vec(rule, 3..9).prop_map(|drawn| {
        let name = |number: usize| Label::new(["S", "A", "B", "a", "b"][number]);
        let mut rules: Vec<Rule> = Vec::new();
        for (left, mut right, weight) in
            drawn.into_iter().chain((0..3).map(|left| (left, vec![3 + left % 2], 2)))
        {
            if right.iter().all(|&symbol| symbol < 3) {
                right.retain(|&symbol| symbol > left);
            }
            let symbol = |own: usize| {
                if own < 3 { Symbol::Nonterminal(name(own)) } else { Symbol::Terminal(name(own)) }
            };
            let rule = Rule {
                left: name(left),
                right: right.into_iter().map(symbol).collect(),
                probability: weight.into(),
            };
            if rules.iter().all(|other| (other.left, &other.right) != (rule.left, &rule.right)) {
                rules.push(rule);
            }
        }
        let sum =
            |left| rules.iter().filter(|rule| rule.left == left).map(|rule| rule.probability).sum::<f64>();
        let rules =
            rules.iter().map(|rule| Rule { probability: rule.probability / sum(rule.left), ..rule.clone() });
        Grammar::new(name(0), rules.collect()).unwrap()
    })
}

fn log_factor(rule: usize, start: usize, end: usize) -> f64 {
    if rule.is_multiple_of(3) || start == end {
        0.0
    } else {
        ((rule * 7 + start * 3 + end * end) as f64).sin()
    }
}

pub(crate) fn parser(text: &str) -> Parser {
    Parser::new(text.parse().unwrap())
}

pub(crate) fn sentence(text: &str) -> Sentence {
    Sentence::new(text.split_whitespace())
}

#[track_caller]
pub(crate) fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-8 * (1.0 + expected.abs()), "{found} is not {expected}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(400))]

    #[test]
    fn every_result_equals_enumeration(grammar in grammars(), seed in 0..1000u64, by_span: bool) {
        let drawn = Sampler::new(&grammar, Some(5), seed).unwrap().draw().unwrap();
        let words: Vec<Label> = drawn.leaves().filter(|_| !drawn.root().is_leaf()).collect();
        let rules = grammar.rules().len();
        let mut scores = RuleScores::default();
        let mut weights: Vec<f64> = grammar.rules().iter().map(|rule| rule.probability).collect();
        if by_span {
            weights.rotate_left(1);
            let groups = (0..rules as u32).map(|rule| (rule % 3 != 0).then_some(rule)).collect();
            scores = RuleScores::new(weights.clone()).with_spans(groups, words.len(), |span, logs| {
                logs.iter_mut().enumerate().for_each(|(rule, log)| *log = log_factor(rule, span.start, span.end));
            });
        }
        let (sentence, parser) = (Sentence::new(words.clone()), Parser::new(grammar.clone()));
        let parses = parser.k_best(&sentence, 3000, &scores).unwrap();
        prop_assume!(parses.len() < 3000);

        let log_of = |&(rule, start, end): &Use| weights[rule].ln() + if by_span { log_factor(rule, start, end) } else { 0.0 };
        let all = all_derivations(&grammar, &words);
        let mut expected: HashMap<Vec<usize>, f64> =
            all.iter().map(|uses| (uses.iter().map(|own| own.0).collect(), uses.iter().map(log_of).sum())).collect();
        let total: f64 = expected.values().map(|log| log.exp()).sum();
        assert_near(parser.log_probability(&sentence, &scores).unwrap(), total.ln());
        let best = expected.values().copied().fold(f64::MIN, f64::max);
        assert_near(parser.viterbi(&sentence, &scores).unwrap().log_probability, best);
        for (rule, count) in parser.expectations(&sentence, &scores).unwrap().rule_counts.into_iter().enumerate() {
            let share = |(rules, log): (&Vec<usize>, &f64)| log.exp() * rules.iter().filter(|&&own| own == rule).count() as f64;
            assert_near(count, expected.iter().map(share).sum::<f64>() / total);
        }
        assert!(parses.is_sorted_by(|first, second| first.log_probability >= second.log_probability - 1e-8));
        for parse in parses {
            assert_near(parse.log_probability, expected.remove(&parse.rules).unwrap());
            assert!(words.is_empty() || parse.tree.leaves().eq(words.clone()));
        }
        assert!(expected.is_empty());
        let (tree, _) = parser.expected_brackets(&sentence, 0.3, &scores).unwrap();
        assert!(words.is_empty() || tree.leaves().eq(words));
    }

    #[test]
    fn a_sentence_has_a_parse_only_if_it_has_a_derivation(grammar in grammars(), text in "([ab] ){1,3}") {
        let sentence = sentence(&text);
        let parse = Parser::new(grammar.clone()).viterbi(&sentence, &RuleScores::default());
        assert_eq!(parse.is_err(), all_derivations(&grammar, sentence.words()).is_empty());
        if let Err(unparsed) = parse {
            assert!(unparsed.tree.leaves().eq(sentence.words().iter().copied()));
        }
    }

    /// The chart's filters see about sixty positions at a time.
    #[test]
    fn a_phrase_scores_the_same_far_into_a_sentence(
        grammar in grammars(), text in "([ab] ){1,7}", before in prop_oneof![54..65usize, 116..125usize], after in 0..70usize
    ) {
        let right = |name: &str| Symbol::Nonterminal(Label::new(name));
        let padding = |count| vec![Symbol::Terminal(Label::new("z")); count];
        let top = Rule { left: Label::new("T"), right: [padding(before), vec![right("S")], padding(after)].concat(), probability: 1.0 };
        let padded = Grammar::new(top.left, [grammar.rules(), &[top]].concat()).unwrap();
        let (long, scores) = (sentence(&format!("{}{text}{}", "z ".repeat(before), "z ".repeat(after))), RuleScores::default());
        let (alone, within) = (Parser::new(grammar).expectations(&sentence(&text), &scores), Parser::new(padded).expectations(&long, &scores));
        assert_eq!(alone.is_ok(), within.is_ok());
        if let (Ok(alone), Ok(within)) = (alone, within) {
            assert_near(within.log_probability, alone.log_probability);
            within.rule_counts.iter().zip(&alone.rule_counts).for_each(|(&found, &expected)| assert_near(found, expected));
        }
    }
}

fn all_derivations(grammar: &Grammar, words: &[Label]) -> Vec<Vec<Use>> {
    derivations(grammar, &[Symbol::Nonterminal(grammar.start())], words, (0, words.len()))
}

#[test]
fn unary_cycles_are_summed_and_listed() {
    let parser = parser("S -> A [0.5] | 'a' [0.5]\nA -> S [0.4] | A [0.2] | 'b' [0.4]");
    let (word, scores) = (sentence("a"), RuleScores::default());
    // The way round has the probability 0.5 · 0.4 / (1 − 0.2) = 1/4.
    let expected = parser.expectations(&word, &scores).unwrap();
    assert_near(expected.log_probability.exp(), 0.5 / 0.75);
    for (found, count) in expected.rule_counts.into_iter().zip([1.0 / 3.0, 1.0, 1.0 / 3.0, 1.0 / 12.0, 0.0]) {
        assert_near(found, count);
    }
    let parses = parser.k_best(&word, 4, &scores).unwrap();
    assert_eq!(parses[1].tree.to_string(), "(S (A (S a)))");
    parses
        .iter()
        .zip([0.5, 0.1, 0.02, 0.02])
        .for_each(|(parse, own)| assert_near(parse.log_probability.exp(), own));
}

#[test]
fn cycles_through_empty_rules_are_summed() {
    let at = |empty: f64| {
        let scores = RuleScores::new(vec![0.3, empty, 0.5]);
        parser("S -> S S [0.3] | [0.2] | 'a' [0.5]").expectations(&sentence("a"), &scores).unwrap()
    };
    // The empty string's probability solves e = 0.3 e² + 0.2.
    let empty = (1.0 - (1.0 - 4.0 * 0.3 * 0.2_f64).sqrt()) / 0.6;
    assert_near(at(0.2).log_probability.exp(), 0.5 / (1.0 - 0.6 * empty));
    // An expected count is the slope of the log probability in the rule's log weight.
    let slope = (at(0.2 * 1e-5_f64.exp()).log_probability - at(0.2 / 1e-5_f64.exp()).log_probability) / 2e-5;
    assert_near(at(0.2).rule_counts[1], slope);
}

#[test]
fn a_cycle_that_costs_nothing_is_reported() {
    let parser = parser("S -> S [1.0] | 'a' [0.005]");
    let (word, scores) = (sentence("a"), RuleScores::default());
    assert!(parser.viterbi(&word, &scores).unwrap_err().cause.contains("cycle"));
    assert!(parser.log_probability(&word, &scores).unwrap_err().cause.contains("cycle"));
}

#[test]
fn long_sentences_do_not_underflow_even_beside_a_likelier_dead_end() {
    let parser = parser(
        "S -> A 'x' [0.5] | B 'b' [0.5]\nA -> A 'a' [0.999] | 'a' [0.001]\nB -> B 'a' [0.001] | 'a' [0.999]",
    );
    let (words, scores) = (sentence(&("a ".repeat(400) + "b")), RuleScores::default());
    let log_probability = (0.5 * 0.999_f64).ln() + 399.0 * 0.001_f64.ln();
    let expected = parser.expectations(&words, &scores).unwrap();
    assert_near(expected.log_probability, log_probability);
    assert_near(expected.rule_counts[4], 399.0);
    let best = parser.viterbi(&words, &scores).unwrap();
    assert_near(best.log_probability, log_probability);
    assert_eq!(parser.expected_brackets(&words, 0.4, &scores).unwrap().0, best.tree);
}

#[test]
fn expected_brackets_side_with_the_sum_of_weaker_parses() {
    let parser = parser(
        "S -> X 'c' [0.4] | 'a' Y [0.3] | A Y [0.3]\nX -> 'a' 'b' [1]\nY -> Z [1]\nZ -> 'b' 'c' [1]\nA -> 'a' [1]",
    );
    let (words, scores) = (sentence("a b c"), RuleScores::default());
    assert_eq!(parser.viterbi(&words, &scores).unwrap().tree.to_string(), "(S (X a b) c)");
    let tree = |threshold| parser.expected_brackets(&words, threshold, &scores).unwrap().0.to_string();
    assert_eq!([tree(0.1), tree(0.7)], ["(S a (Y (Z b c)))", "(S a b c)"]);
}

#[test]
fn ties_break_one_way_whatever_the_rounding() {
    let parser = parser("S -> S 'c' S [0.2] | 'a' [0.3] | 'b' [0.5]");
    for weight in [0.1, 0.37, 0.731] {
        let parse = parser.viterbi(&sentence("a c b c b c a"), &RuleScores::new(vec![weight, 0.13, 0.7]));
        assert_eq!(parse.unwrap().tree.to_string(), "(S (S a) c (S (S b) c (S (S b) c (S a))))");
    }
}

#[test]
fn a_sentence_without_a_parse_gets_its_cause_and_its_fragments() {
    let parser = parser("S -> NP 'runs' [1]\nNP -> 'the' 'dog' [1]");
    let scores = RuleScores::default();
    let unknown = parser.viterbi(&sentence("the dog flies"), &scores).unwrap_err();
    assert_eq!(unknown.cause, "the word \"flies\", at position 3, is not in the grammar");
    assert_eq!(unknown.tree.to_string(), "(S (NP the dog) (X flies))");
    assert!(
        parser
            .log_probability(&sentence("runs runs"), &scores)
            .unwrap_err()
            .cause
            .contains("do not lead from S")
    );
    assert!(
        parser
            .viterbi(&sentence("the dog runs"), &RuleScores::new(vec![1.0]))
            .unwrap_err()
            .cause
            .contains("each rule")
    );
    let endless = parser.viterbi(&sentence(&"the dog runs ".repeat(1_000_000)), &scores).unwrap_err();
    assert!(endless.is_refusal && endless.cause.contains("the budget of memory") && !unknown.is_refusal);
}

#[test]
fn weights_too_small_for_a_float_still_count() {
    // The two parses tie: one rule of e^-800, and two of e^-400.
    let parser = parser("S -> 'a' [0.5] | A [0.5]\nA -> 'a' [1]");
    let (words, scores) = (sentence("a"), RuleScores::from_logs(vec![-800.0, -400.0, -400.0]));
    assert_eq!(parser.viterbi(&words, &scores).unwrap().log_probability, -800.0);
    let expected = parser.expectations(&words, &scores).unwrap();
    assert!((expected.log_probability + 800.0 - 2_f64.ln()).abs() < 1e-9);
    assert!(expected.rule_counts.iter().all(|count| (count - 0.5).abs() < 1e-9));
}

#[test]
fn reestimation_recovers_the_probabilities_of_a_sample() {
    let truth: Grammar = "S -> S 'c' S [0.3] | 'a' E [0.7]\nE -> 'b' [0.8] | [0.2]".parse().unwrap();
    let mut sampler = Sampler::new(&truth, None, 1).unwrap();
    let sentences: Vec<_> =
        (0..3000).map(|_| Sentence::of_tree(&sampler.draw().unwrap())).chain([sentence("z")]).collect();
    let even = "S -> S 'c' S | 'a' E | 'a'\nE -> 'b' |".parse().unwrap();
    let outcome = Reestimation::default().fit(even, &sentences, &Progress::new()).unwrap();
    assert!(outcome.log_likelihoods.is_sorted_by(|before, after| *before <= after + 1e-6));
    let [join, word, _, ending, _] = outcome.grammar.rules() else { panic!() };
    assert!((join.probability - 0.3).abs() < 0.02);
    assert!((word.probability * ending.probability - 0.7 * 0.8).abs() < 0.02);
    assert_eq!(outcome.unparsed[0].0, 3000);
}

#[test]
fn reestimation_starts_from_normalised_probabilities() {
    let rounded = "S -> 'a' S [0.51] | 'a' [0.5]".parse().unwrap();
    let outcome = Reestimation::default().fit(rounded, &[sentence("a a")], &Progress::new()).unwrap();
    assert!(outcome.log_likelihoods.is_sorted());
}
