//! The measures of each task, on cases small enough to work out by hand.

use treewise_core::score::{Classification, Ranking, Regression, Unanswered, sign_test};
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

#[test]
fn ties_count_against_a_ranking_and_unanswered_queries_follow_the_rule() {
    let queries = [
        vec![(1.0, 0.9), (0.0, 0.5), (1.0, 0.1)],
        vec![(1.0, 0.3), (0.0, 0.3)],
        vec![(-1.0, 0.2), (-1.0, 0.1)],
    ];
    for (rule, counted) in [(Unanswered::Skip, 2.0), (Unanswered::Zero, 3.0)] {
        let found = Ranking::new(queries.clone(), rule);
        assert_eq!((found.queries, found.unanswered), (3, 1));
        let expected = [100.0 / counted, 150.0 / counted, (250.0 / 3.0 + 50.0) / counted, 200.0 / 3.0];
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
