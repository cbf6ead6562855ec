//! Bracket scores of trees in memory, and the bootstrap.

use proptest::prelude::*;
use treewise_core::evalb::{Evaluation, Parameters, SentenceFile};
use treewise_core::score::{
    BracketRules, BracketTotals, LabelTotals, SentenceScore, SentenceStatus, paired_bootstrap,
};
use treewise_core::tree::Label;

fn score(rules: &BracketRules, gold: &str, test: &str) -> SentenceScore {
    rules.score(&gold.parse().unwrap(), &test.parse().unwrap())
}

fn counts(score: &SentenceScore) -> [usize; 4] {
    [score.matched, score.gold_brackets, score.test_brackets, score.crossing]
}

fn chained_rules() -> BracketRules {
    let mut rules = BracketRules::default();
    rules.equivalent_labels = vec![("A".into(), "B".into()), ("B".into(), "C".into())];
    rules
}

type Span = (char, usize, usize);

/// A tree over `words` words that `choices` shape, and its brackets in order of opening.
fn grow(words: usize, choices: &[u8]) -> (String, Vec<Span>) {
    let (mut text, mut spans, mut open) = ("(R".to_owned(), vec![('R', 0, words)], Vec::new());
    for (word, choice) in choices.chunks(4).take(words).enumerate() {
        for label in choice[..2].iter().filter_map(|&label| "ABC".chars().nth(label.into())) {
            text += &format!(" ({label}");
            open.push(spans.len());
            spans.push((label, word, words));
        }
        text += " (T w)";
        for index in choice[2..].iter().filter(|&&close| close < 3).filter_map(|_| open.pop()) {
            text += ")";
            spans[index].2 = word + 1;
        }
    }
    (text + &")".repeat(open.len() + 1), spans)
}

proptest! {
    #[test]
    fn matches_and_crossings_follow_their_definitions(
        words in 1..10usize,
        choices in proptest::collection::vec(0..6u8, 80),
    ) {
        let ((gold_text, gold), (test_text, test)) = (grow(words, &choices), grow(words, &choices[40..]));
        let mut free = test.clone();
        for &(label, start, end) in &gold {
            let alike = |other: char| (label as u8).abs_diff(other as u8) <= 1;
            if let Some(index) = free.iter().position(|span| alike(span.0) && (span.1, span.2) == (start, end)) {
                free.remove(index);
            }
        }
        let overlaps = |left: &Span, right: &Span| left.1 < right.1 && right.1 < left.2 && left.2 < right.2;
        let crosses = |span: &&Span| gold.iter().any(|other| overlaps(span, other) || overlaps(other, span));
        let expected = [test.len() - free.len(), gold.len(), test.len(), test.iter().filter(crosses).count()];
        let found = score(&chained_rules(), &gold_text, &test_text);
        prop_assert_eq!(counts(&found), expected);

        let mut parameters = Parameters::default();
        parameters.rules = chained_rules();
        let [gold, test] = [gold_text, test_text].map(|text| SentenceFile::from_text("text", text));
        prop_assert_eq!(Evaluation::new(&parameters, &gold, &test).sentences, [found]);
    }

    #[test]
    fn any_text_is_scored_or_refused_at_a_place(gold in "[()()() \nAé\\\\1#\u{feff}]{0,40}", test in "[() \nA']{0,40}") {
        let files = [&gold, &test].map(|text| SentenceFile::from_text("text", text));
        let evaluation = Evaluation::new(&Parameters::default(), &files[0], &files[1]);
        let lines = gold.lines().count().max(test.lines().count());
        prop_assert!(evaluation.faults.iter().chain(&evaluation.stopped).all(|fault| fault.place.line <= lines));
        prop_assert_eq!(evaluation.to_string().contains("Summary"), evaluation.stopped.is_none());
    }
}

#[test]
fn collins_rules_drop_the_root_punctuation_and_empty_elements() {
    let gold = "(TOP (S (NP-SBJ (-NONE- *)) (VP=1 (VB go) (PRT (RP on))) (. .)))";
    let found = score(&BracketRules::collins(), gold, "(S (VP (VB go) (ADVP (RB on)) (. .)))");
    assert_eq!((counts(&found), found.length, found.words, found.correct_tags), ([3, 3, 3, 0], 3, 2, 1));
}

#[test]
fn failures_count_only_when_asked() {
    let gold = "(S (NP (N a)) (V b))";
    let scores =
        [gold, "(())", "(TOP)", "(S (N a) (V c))"].map(|test| score(&BracketRules::default(), gold, test));
    let totals = BracketTotals::of(&scores);
    assert_eq!((totals.valid, totals.skipped, totals.errors), (1, 2, 1));
    assert_eq!((totals.f1, totals.exact, totals.f1_with_failures), (100.0, 100.0, 40.0));
    let counted = BracketTotals::of(&scores.map(|score| score.with_failure_counted()));
    assert_eq!((counted.f1, counted.exact), (40.0, 25.0));
    assert_eq!(BracketTotals::of([]), BracketTotals::default());
}

#[test]
fn a_quote_is_put_back_on_either_side() {
    let (kept, deleted) = ("(S (NP (N a) (POS ')) (V b))", "(S (NP (N a)) (X ('' ')) (V b))");
    let mut rules = BracketRules::collins();
    assert_eq!(score(&rules, kept, deleted).status, SentenceStatus::Error);
    rules.quote_tags.extend(["POS".into(), "''".into()]);
    assert_eq!(counts(&score(&rules, kept, deleted)), [1, 2, 3, 0]);
    assert_eq!(counts(&score(&rules, deleted, kept)), [1, 3, 2, 0]);
}

#[test]
fn each_bracket_counts_under_its_own_label() {
    let found = score(&chained_rules(), "(S (A-1 (T a)) (A (T b)))", "(S (B (T a)) (C (T b)))");
    let labels = LabelTotals::by_label([&found]);
    let shares = |name| (labels[&Label::new(name)].recall, labels[&Label::new(name)].precision);
    assert_eq!(["A", "B", "C", "S"].map(shares), [(50.0, 0.0), (0.0, 100.0), (0.0, 0.0), (100.0, 100.0)]);
}

#[test]
fn huge_trees_are_scored() {
    let size = 340_000;
    let chain = format!("{}(T a){}", "(X ".repeat(3 * size), ")".repeat(3 * size));
    let flat = format!("(S {})", "(X (T a))".repeat(size));
    let right = format!("{}(T a){}", "(X (T a) ".repeat(size), ")".repeat(size));
    let left = format!("{}(T a){}", "(X ".repeat(size), " (T a))".repeat(size));
    for (gold, test, expected) in [
        (&chain, &chain, [3 * size, 3 * size, 3 * size, 0]),
        (&flat, &flat, [size + 1, size + 1, size + 1, 0]),
        (&right, &left, [1, size, size, size - 1]),
    ] {
        assert_eq!(counts(&score(&BracketRules::default(), gold, test)), expected);
        let [gold, test] = [gold, test].map(|text| SentenceFile::from_text("text", text));
        assert_eq!(counts(&Evaluation::new(&Parameters::default(), &gold, &test).sentences[0]), expected);
    }
}

/// Sentences of one bracket each, so that F1 is the percentage that are right.
fn parser(is_right: impl Fn(usize) -> bool) -> Vec<SentenceScore> {
    let parse = |number| if is_right(number) { "(S (T a))" } else { "(X (T a))" };
    (0..400).map(|number| score(&BracketRules::default(), "(S (T a))", parse(number))).collect()
}

#[test]
fn the_bootstrap_agrees_with_the_normal_approximation() {
    // 60 wins and 40 losses: a difference of 5 with a standard error of 2.49, so z = 2.01.
    let (first, second) = (parser(|number| number >= 40), parser(|number| !(40..100).contains(&number)));
    let test = paired_bootstrap(&first, &second, 20_000, 0).unwrap();
    assert!((test.difference - 5.0).abs() < 1e-9 && (test.p_value - 0.05).abs() < 0.01, "{test:?}");
    assert!((test.interval[0] - 0.13).abs() < 0.3 && (test.interval[1] - 9.87).abs() < 0.3, "{test:?}");
    let swapped = paired_bootstrap(&second, &first, 20_000, 0).unwrap();
    assert_eq!((swapped.p_value, -swapped.interval[1]), (test.p_value, test.interval[0]));
}

#[test]
fn a_parser_does_not_differ_from_itself() {
    let scores = parser(|number| number % 3 == 0);
    let test = paired_bootstrap(&scores, &scores, 100, 0).unwrap();
    assert_eq!((test.difference, test.interval, test.p_value), (0.0, [0.0; 2], 1.0));
}

#[test]
fn the_bootstrap_refuses_what_it_cannot_pair() {
    let scores = parser(|_| true);
    let refusal =
        |first, second, samples| paired_bootstrap(first, second, samples, 0).unwrap_err().to_string();
    assert!(refusal(&scores, &scores[1..], 10).contains("400 and 399"));
    assert!(refusal(&[], &[], 10).contains("at least one"));
    assert!(refusal(&scores, &scores, 0).starts_with("samples must be"));
}
