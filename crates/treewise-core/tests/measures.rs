//! The measures of each task, on cases small enough to work out by hand.

use treewise_core::score::{Classification, Judged, Ranking, Regression, Relevance, Unanswered, sign_test};
use treewise_testing::{assert_all_close, assert_close};

#[test]
fn classes_that_are_only_predicted_count_too() {
    let found = Classification::new([("a", "a"), ("a", "a"), ("a", "c"), ("b", "a"), ("b", "b")]);
    let class =
        |name: &str| [found.by_class[name].precision, found.by_class[name].recall, found.by_class[name].f1];
    assert_all_close(&class("b"), &[100.0, 50.0, 200.0 / 3.0]);
    assert_all_close(&class("c"), &[0.0; 3]);
    assert_all_close(&[found.accuracy, found.macro_f1], &[60.0, 400.0 / 9.0]);
}

#[test]
fn errors_and_correlations() {
    let found = Regression::new([(1.0, 1.0), (2.0, 1.0), (3.0, 7.0)]);
    let correlation = 3f64.sqrt() / 2.0;
    assert_all_close(
        &[found.mse, found.mae, found.pearson.unwrap(), found.spearman.unwrap()],
        &[17.0 / 3.0, 5.0 / 3.0, correlation, correlation],
    );
    assert_close(Regression::new([(1.0, 1.0), (2.0, 2.0), (3.0, 100.0)]).spearman.unwrap(), 1.0);
    assert_eq!(Regression::new([(1.0, 0.1), (2.0, 0.1), (3.0, 0.1)]).pearson, None);
}

/// Each candidate is an id, a label and a score.
fn ranking(queries: &[&[(&str, f64, f64)]], relevance: Relevance) -> Ranking {
    let judged = |&(id, label, score): &(&str, f64, f64)| Judged { id: id.into(), label, score };
    Ranking::new(queries.iter().map(|query| query.iter().map(judged).collect()).collect(), relevance)
}

#[test]
fn every_label_from_the_relevance_level_up_is_a_right_answer() {
    let graded = [("a", 1.0, 3.0), ("b", 2.0, 2.0), ("c", 0.0, 1.0)];
    let found = ranking(&[&graded], Relevance::default());
    let ndcg = (1.0 + 2.0 / 3f64.log2()) / (2.0 + 1.0 / 3f64.log2());
    assert_all_close(&[found.p_at_1, found.mrr, found.map, found.ndcg], &[100.0, 100.0, 100.0, 100.0 * ndcg]);
    assert!(found.is_graded && found.warning().is_none());
    let from = |level| ranking(&[&graded], Relevance { level: Some(level), ..Relevance::default() });
    assert_close(from(2.0).map, 50.0);
    assert!(from(0.0).warning().is_some());
    let fractions = graded.map(|(id, label, score)| (id, label / 4.0, score));
    assert_close(ranking(&[&fractions], Relevance::default()).map, 50.0);
}

#[test]
fn of_equal_scores_the_later_id_comes_first() {
    for (wrong, right, score, expected) in
        [("a", "b", 0.0, 100.0), ("b", "a", 0.0, 50.0), ("10", "9", 0.0, 100.0), ("a", "b", -0.0, 100.0)]
    {
        let found = ranking(&[&[(wrong, 0.0, 0.0), (right, 1.0, score)]], Relevance::default());
        assert_all_close(&[found.map, found.mrr, found.misranked_pairs], &[expected, expected, 100.0]);
    }
}

#[test]
fn an_unanswered_query_scores_zero_unless_it_is_skipped() {
    let queries: [&[_]; 2] =
        [&[("a", 1.0, 0.9), ("b", 0.0, 0.5), ("c", 1.0, 0.1)], &[("a", -1.0, 0.2), ("b", -1.0, 0.1)]];
    for (relevance, counted) in [(Relevance::default(), 2.0), (Unanswered::Skip.into(), 1.0)] {
        let found = ranking(&queries, relevance);
        assert_eq!((found.queries, found.unanswered, found.is_graded), (2, 1, false));
        let expected = [100.0 / counted, 100.0 / counted, 250.0 / 3.0 / counted, 50.0];
        assert_all_close(&[found.p_at_1, found.mrr, found.map, found.misranked_pairs], &expected);
    }
}

#[test]
fn the_sign_test_is_the_two_sided_binomial() {
    assert_all_close(
        &[sign_test(1, 9), sign_test(9, 1), sign_test(3, 3), sign_test(0, 0)],
        &[22.0 / 1024.0, 22.0 / 1024.0, 1.0, 1.0],
    );
}
