//! Regression depends on neither the unit nor the origin of its labels.

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::learn::{Learner, PredictorSettings, Search, Task};
use treewise_testing::{examples, labelled_sample};

use crate::common::{assert_near, fit, scores};

const UNITS: [(f64, f64); 4] = [(1e-6, 0.0), (1000.0, 0.0), (1.0, 1e6), (-0.01, 273.15)];

fn nouns(unit: f64, origin: f64) -> Vec<Example> {
    labelled_sample(60, |tree, _| (origin + unit * tree.matches("(NN").count() as f64).to_string())
}

fn two(first: f64, second: f64) -> Vec<Example> {
    examples(&format!("label,tree\n{first},(S (N dogs) (V bark))\n{second},(Q (W why) (R not))\n"))
}

#[test]
fn ridge_has_an_intercept() {
    let (train, ridge) = (two(999.5, 1000.5), PredictorSettings::new(Task::Regress, Learner::Ridge));
    assert_near(&scores(&fit(&ridge, &train), &train), &[999.75, 1000.25], 1e-9);
}

#[test]
fn the_tube_is_a_tenth_of_the_deviation_or_as_wide_as_given() {
    let mut svm = PredictorSettings::new(Task::Regress, Learner::Svm);
    let (small, large) = (two(0.01, 0.09), two(300.0, 900.0));
    assert_near(&scores(&fit(&svm, &small), &small), &[0.014, 0.086], 1e-6);
    assert_near(&scores(&fit(&svm, &large), &large), &[330.0, 870.0], 1e-3);
    svm.epsilon = Some(5.0);
    assert_near(&scores(&fit(&svm, &large), &large), &[305.0, 895.0], 1e-3);
}

#[test]
fn every_learner_follows_the_unit_and_the_origin() {
    for (learner, bias) in [Learner::Svm, Learner::Ridge]
        .into_iter()
        .flat_map(|learner| [(learner, true), (learner, false)])
        .chain([(Learner::Recursive, true)])
    {
        let mut settings = PredictorSettings::new(Task::Regress, learner);
        (settings.bias, settings.recursive.max_epochs) = (bias, Some(2));
        let in_nouns = |(unit, origin): (f64, f64)| {
            let all = nouns(unit, origin);
            let found = scores(&fit(&settings, &all[..50]), &all[50..]);
            Vec::from_iter(found.iter().map(|score| (score - origin) / unit))
        };
        // The network's first weights favour one sign.
        let applies = |&(unit, origin): &(f64, f64)| {
            (bias || origin == 0.0) && (unit > 0.0 || learner != Learner::Recursive)
        };
        UNITS
            .into_iter()
            .filter(applies)
            .for_each(|units| assert_near(&in_nouns(units), &in_nouns((1.0, 0.0)), 0.01));
    }
}

#[test]
fn cross_validation_does_too() {
    for learner in [Learner::Svm, Learner::Ridge] {
        let errors = |(unit, origin): (f64, f64)| {
            let (mut search, settings) = (Search::new(3), PredictorSettings::new(Task::Regress, learner));
            search.costs = vec![0.1, 1.0, 10.0];
            let selection = search.run(&settings, &nouns(unit, origin), &Progress::new()).unwrap();
            Vec::from_iter(selection.trials.iter().map(|trial| trial.measures.headline().1 / unit.abs()))
        };
        UNITS.into_iter().for_each(|units| assert_near(&errors(units), &errors((1.0, 0.0)), 0.002));
    }
}

#[test]
fn equal_labels_are_predicted_as_they_are() {
    for learner in [Learner::Svm, Learner::Ridge] {
        let train = two(7e-5, 7e-5);
        assert_near(
            &scores(&fit(&PredictorSettings::new(Task::Regress, learner), &train), &train),
            &[7e-5; 2],
            1e-12,
        );
    }
}
