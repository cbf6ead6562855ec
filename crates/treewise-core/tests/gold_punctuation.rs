//! Bracket scores in which the gold tags decide what is punctuation, and the F1 of single sentences.

use treewise_core::score::{BracketRules, BracketTotals, SentenceScore, SentenceStatus};
use treewise_testing::assert_close;

const GOLD: &str = "(S (NP (N a) (-NONE- 0) (CD 0)) (, ,) (VP (V b) (HYPH -) (N c)) (. .))";

fn score(rules: &BracketRules, gold: &str, test: &str) -> SentenceScore {
    rules.score(&gold.parse().unwrap(), &test.parse().unwrap())
}

#[test]
fn no_sentence_is_lost_to_a_tag() {
    let rules = BracketRules::collins().with_gold_punctuation();
    for test in [
        // A comma as a word, a hyphen as punctuation, and both.
        "(S (NP (N a) (CD 0) (N ,)) (VP (V b) (HYPH -) (N c)) (. .))",
        "(S (NP (N a) (CD 0)) (, ,) (VP (V b) (: -) (N c)) (. .))",
        "(S (NP (N a) (CD 0)) (N ,) (VP (V b) (: -) (N c)) (. .))",
        // Every word as punctuation.
        "(S (NP (. a) (. 0)) (. ,) (VP (. b) (. -) (. c)) (. .))",
        // Other empty elements, another spelling, and less or more punctuation.
        "(S (NP (N a) (CD 0)) (N ,) (VP (-NONE- *) (V b) (HYPH -) (N c)) (. .))",
        "(S (NP (N a) (CD 0)) (N ;) (VP (V b) (HYPH -) (N c)) (. .))",
        "(S (NP (N a) (CD 0)) (VP (V b) (: -) (N c)))",
        "(S (NP (N a) (CD 0)) (N ,) (VP (V b) (HYPH -) (N c)))",
        "(S (`` ``) (NP (N a) (CD 0)) (N ,) (VP (V b) (HYPH -) (N c)) (. .) ('' ''))",
    ] {
        assert_ne!(score(&BracketRules::collins(), GOLD, test).status, SentenceStatus::Valid, "{test}");
        let found = score(&rules, GOLD, test);
        assert_eq!((found.matched, found.test_brackets, found.words), (3, 3, 5), "{test}");
    }
}

#[test]
fn other_words_are_still_an_error_and_other_punctuation_is_none() {
    let rules = BracketRules::collins().with_gold_punctuation();
    let status = |test| score(&rules, "(S (N a) (, ,) (N b))", test).status;
    assert_eq!(status("(S (N a) (, ,) (N c))"), SentenceStatus::Error);
    assert_eq!(status("(S (N a) (, ,))"), SentenceStatus::Error);
    assert_eq!(status("(S (N a) (N b) (. .))"), SentenceStatus::Valid);
    assert_eq!(status("(())"), SentenceStatus::Skipped);
    let only_punctuation = score(&rules, "(X (: --))", "(NP (N --))");
    assert_eq!((only_punctuation.status, only_punctuation.f1), (SentenceStatus::Valid, None));
}

#[test]
fn the_mean_weighs_sentences_alike_and_a_failed_one_is_zero() {
    let gold = "(S (NP (N a) (N b)) (VP (V c)))";
    let scores = [(gold, gold), (gold, "(S (N a) (N b) (V c))"), (gold, "(())"), ("(N a)", "(N a)")]
        .map(|(gold, test)| score(&BracketRules::default(), gold, test));
    assert_close(BracketTotals::of(&scores).mean_sentence_f1, (100.0 + 50.0 + 0.0 + 100.0) / 4.0);
    let counted = scores.map(|score| score.with_failure_counted());
    assert_close(BracketTotals::of(&counted).mean_sentence_f1, 62.5);
}

#[test]
fn nontrivial_spans_are_those_of_unsupervised_parsing() {
    let mut rules = BracketRules::collins().with_gold_punctuation();
    rules.nontrivial_spans = true;
    for (gold, test, expected) in [
        // The gold has one span, twice; the parse has that and another.
        (
            "(S (NP (N a)) (S (VP (V b) (N c) (N d))) (. .))",
            "(X (T a) (X (T b) (X (T c) (X (T d) (T .)))))",
            Some(200.0 / 3.0),
        ),
        ("(S (NP (N a)) (VP (V b)))", "(X (T a) (T b))", Some(100.0)),
        ("(S (N a) (N b) (N c))", "(X (T a) (X (T b) (T c)))", Some(0.0)),
        ("(S (N a) (N b))", "(())", Some(0.0)),
        ("(S (N a) (. .))", "(X (T a) (T .))", None),
    ] {
        let rounded = |f1: Option<f64>| f1.map(|f1| (1e6 * f1).round());
        assert_eq!(rounded(score(&rules, gold, test).f1), rounded(expected), "{gold}");
    }
}
