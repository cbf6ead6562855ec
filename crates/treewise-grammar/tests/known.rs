//! Parses that respect brackets, a whole tree or base pairs, against enumeration.

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::format::{Known, Sentence};
use treewise_grammar::{Grammar, Parser, Reestimation, RuleScores, Sampler, Symbol};

use crate::chart::{Use, assert_near, derivations, grammars, parser, sentence};

fn drawn(grammar: &Grammar, seed: u64) -> Option<(Sentence, Vec<Vec<Use>>)> {
    let tree =
        Sampler::new(grammar, Some(6), seed).ok()?.draw().ok().filter(|tree| !tree.root().is_leaf())?;
    let words = Vec::from_iter(tree.leaves());
    let all = derivations(grammar, &[Symbol::Nonterminal(grammar.start())], &words, (0, words.len()));
    Some((Sentence::new(words), all))
}

/// The parser's sums for `sentence` are those over the `kept` derivations.
#[track_caller]
fn assert_counts(parser: &Parser, sentence: &Sentence, kept: &[&Vec<Use>]) {
    let (rules, found) = (parser.grammar().rules(), parser.expectations(sentence, &RuleScores::default()));
    assert_eq!(found.is_err(), kept.is_empty());
    let Ok(found) = found else { return };
    let weight = |uses: &Vec<Use>| uses.iter().map(|used| rules[used.0].probability).product::<f64>();
    let total: f64 = kept.iter().map(|uses| weight(uses)).sum();
    assert_near(found.log_probability, total.ln());
    for (rule, &count) in found.rule_counts.iter().enumerate() {
        let weighted =
            |uses: &&Vec<Use>| weight(uses) * uses.iter().filter(|used| used.0 == rule).count() as f64;
        assert_near(count, kept.iter().map(weighted).sum::<f64>() / total);
    }
    let best = kept.iter().map(|uses| weight(uses)).fold(0.0, f64::max);
    assert_near(parser.viterbi(sentence, &RuleScores::default()).unwrap().log_probability, best.ln());
}

fn as_clauses(grammar: &Grammar, argument: &str) -> Grammar {
    let symbol = |symbol: &Symbol| match symbol {
        Symbol::Terminal(word) => format!("[{word}]"),
        Symbol::Nonterminal(name) => format!("'{name}'{argument}"),
    };
    let clauses = grammar.rules().iter().map(|rule| {
        let body = Vec::from_iter(rule.right.iter().map(symbol).chain(["[]".into()])).join(", ");
        format!("{} :: '{}'{argument} --> {body}.\n", rule.probability, rule.left)
    });
    (format!(":- start('S'{argument}).\n") + &clauses.collect::<String>()).parse().unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn brackets_keep_the_derivations_that_cross_none(
        grammar in grammars(),
        seed in 0..1000u64,
        brackets in prop::collection::vec((0..5usize, 2..5usize), 0..3),
    ) {
        let Some((sentence, all)) = drawn(&grammar, seed) else { return Ok(()) };
        let brackets = brackets.into_iter().map(|(start, length)| start..start + length);
        let brackets = Vec::from_iter(brackets.filter(|bracket| bracket.end <= sentence.words().len()));
        let crosses = |&(_, start, end): &Use| {
            brackets.iter().any(|b| (start < b.start && b.start < end && end < b.end) || (b.start < start && start < b.end && b.end < end))
        };
        let kept = Vec::from_iter(all.iter().filter(|uses| !uses.iter().any(crosses)));
        let sentence = sentence.knowing(Known::Brackets(brackets.clone()));
        assert_counts(&Parser::new(as_clauses(&grammar, "(X)")), &sentence, &kept);
        assert_counts(&Parser::new(grammar), &sentence, &kept);
    }

    #[test]
    fn base_pairs_keep_the_derivations_that_make_just_those(grammar in grammars(), seed in 0..1000u64) {
        let Some((sentence, all)) = drawn(&grammar, seed) else { return Ok(()) };
        let pairs = |uses: &Vec<Use>| {
            let pairs = |used: &&Use| matches!(grammar.rules()[used.0].right[..], [Symbol::Terminal(_), .., Symbol::Terminal(_)]);
            Vec::from_iter(uses.iter().filter(pairs).map(|&(_, start, end)| (start, end - 1)))
        };
        let given = pairs(&all[seed as usize % all.len()]);
        let kept = Vec::from_iter(all.iter().filter(|uses| pairs(uses) == given));
        let (parser, sentence) = (Parser::new(grammar.clone()), sentence.knowing(Known::Pairs(given.clone())));
        assert_counts(&parser, &sentence, &kept);
        assert_eq!(parser.pairs(&parser.viterbi(&sentence, &RuleScores::default()).unwrap().rules).unwrap(), given);
    }

    #[test]
    fn a_known_tree_keeps_the_derivations_that_show_as_it(grammar in grammars(), seed in 0..1000u64) {
        let Some((sentence, all)) = drawn(&grammar, seed) else { return Ok(()) };
        let parser = Parser::new(grammar);
        let parses = parser.k_best(&sentence, all.len(), &RuleScores::default()).unwrap();
        let tree = &parses[seed as usize % parses.len()].tree;
        let shows = |uses: &&Vec<Use>| {
            parses.iter().any(|parse| parse.tree == *tree && parse.rules.iter().eq(uses.iter().map(|used| &used.0)))
        };
        assert_counts(&parser, &sentence.knowing(Known::Tree(tree.clone())), &Vec::from_iter(all.iter().filter(shows)));
    }

    /// An argument that nothing binds sends the same grammar through the deduction.
    #[test]
    fn a_context_free_grammar_as_clauses_gives_the_chart_parsers_numbers(grammar in grammars(), seed in 0..1000u64) {
        let Some((sentence, all)) = drawn(&grammar, seed) else { return Ok(()) };
        let best = |grammar: Grammar| Parser::new(grammar).k_best(&sentence, 5, &RuleScores::default()).unwrap();
        for argument in ["", "(X)"] {
            let clauses = as_clauses(&grammar, argument);
            assert_eq!(clauses.is_context_free(), argument.is_empty());
            assert_counts(&Parser::new(clauses.clone()), &sentence, &Vec::from_iter(&all));
            let (ours, theirs) = (best(clauses), best(grammar.clone()));
            assert_eq!(ours.len(), theirs.len());
            ours.iter().zip(theirs).for_each(|(ours, theirs)| assert_near(ours.log_probability, theirs.log_probability));
        }
    }
}

#[test]
fn reestimation_follows_the_brackets() {
    let grammar = parser("S -> L 'c' | 'a' R\nL -> 'a' 'b'\nR -> 'b' 'c'").grammar().clone();
    let left = sentence("a b c").knowing(Known::Brackets(vec![0..2, 0..3]));
    let sentences =
        [left.clone(), left.clone(), left, sentence("a b c").knowing(Known::Brackets(vec![0..3, 1..3]))];
    let fitted = Reestimation::default().fit(grammar, &sentences, &Progress::new()).unwrap();
    assert_near(fitted.grammar.rules()[0].probability, 0.75);
}
