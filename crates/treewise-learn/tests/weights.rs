//! Weights for examples, and calibrated probabilities.

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::learn::{Cell, Learner, PredictorSettings, Task};
use treewise_testing::{examples, labelled_sample};

use crate::common::{assert_near, fit, scores};

#[test]
fn a_weight_is_as_good_as_so_many_copies() {
    let mut weighted =
        labelled_sample(50, |text, number| u8::from(text.contains("(PP") != (number % 7 == 0)).to_string());
    let copies = Vec::from_iter(
        weighted.iter().enumerate().flat_map(|(number, example)| vec![example.clone(); number % 4]),
    );
    weighted.iter_mut().enumerate().for_each(|(number, example)| example.weight = (number % 4) as f64);
    for learner in [Learner::Svm, Learner::Ridge, Learner::Linear] {
        let mut settings = PredictorSettings::new(Task::Classify, learner);
        (settings.tolerance, settings.kernel.keeps_decays) = (1e-7, true);
        assert_near(
            &scores(&fit(&settings, &weighted), &weighted),
            &scores(&fit(&settings, &copies), &weighted),
            2e-3,
        );
    }
}

#[test]
fn the_heavier_of_two_labels_wins_for_every_learner() {
    for (learner, cell) in
        Learner::ALL.iter().map(|&learner| (learner, Cell::Tanh)).chain([(Learner::Recursive, Cell::Gated)])
    {
        for heavier in ["0", "1"] {
            let mut all = examples(&"0 |BT| (A (B b)) |ET|\n1 |BT| (A (B b)) |ET|\n".repeat(30));
            all.iter_mut()
                .filter(|example| example.label.as_deref() == Some(heavier))
                .for_each(|example| example.weight = 5.0);
            let mut settings = PredictorSettings::new(Task::Classify, learner);
            settings.cell = cell;
            assert_eq!(
                fit(&settings, &all).predict(&all, &Progress::new()).unwrap().classes()[0],
                heavier,
                "{learner}"
            );
        }
    }
}

/// Each of three trees has its own class in eight of ten cases.
#[test]
fn calibrated_probabilities_are_the_frequencies() {
    let line = |number: usize| {
        format!("{} |BT| (A w{}) |ET|\n", (number + (number / 3 % 10).saturating_sub(7)) % 3, number % 3)
    };
    let all: Vec<Example> = examples(&(0..600).map(line).collect::<String>());
    for learner in [Learner::Svm, Learner::Linear] {
        let mut settings = PredictorSettings::new(Task::Classify, learner);
        let plain = fit(&settings, &all);
        assert!(plain.probabilities(&plain.predict(&all, &Progress::new()).unwrap()).is_err());
        settings.probabilities = true;
        let model = fit(&settings, &all);
        let found = model.probabilities(&model.predict(&all[..2], &Progress::new()).unwrap()).unwrap();
        assert_near(&found.concat(), &[0.8, 0.1, 0.1, 0.1, 0.8, 0.1], 0.02);
    }
}
