//! No split parts the examples of a query, whatever the task.

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::learn::{Learner, PredictorSettings, Search, Task};
use treewise_testing::examples;

/// Each query has a word and a label of its own, so only a split query can be predicted. Its rows lie apart.
fn queries(count: usize, rows: usize) -> Vec<Example> {
    let line =
        |row: usize| format!("{} qid:{query} |BT| (S w{query}) |ET|\n", row % count % 2, query = row % count);
    examples(&(0..count * rows).map(line).collect::<String>())
}

#[test]
fn cross_validation_keeps_a_query_in_one_fold() {
    let headline = |task, learner| {
        let selection =
            Search::new(2).run(&PredictorSettings::new(task, learner), &queries(4, 4), &Progress::new());
        selection.unwrap().trials[0].measures.headline().1
    };
    for learner in [Learner::Svm, Learner::Perceptron, Learner::Ridge, Learner::Recursive] {
        assert_eq!(headline(Task::Classify, learner), 50.0, "{learner}");
    }
    for learner in [Learner::Svm, Learner::Ridge] {
        assert!(headline(Task::Regress, learner) > 0.499, "{learner}");
    }
}

#[test]
fn more_folds_than_queries_are_refused() {
    let refusal =
        Search::new(5).run(&PredictorSettings::default(), &queries(4, 4), &Progress::new()).unwrap_err();
    assert!(refusal.to_string().contains("there are 4"), "{refusal}");
}

#[test]
fn the_network_stops_early_on_whole_queries() {
    let settings = PredictorSettings::new(Task::Classify, Learner::Recursive);
    let (_, training) = settings.fit(&queries(20, 20), None, &Progress::new()).unwrap();
    assert!(!training.dev_loss.is_empty());
    assert!(training.dev_loss.iter().all(|&loss| loss > 0.69), "{:?}", training.dev_loss);
}
