//! Every learner on every task, the choice of settings, and saved predictors.

use std::fs;

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_core::format::{Dataset, OnMalformed};
use treewise_core::score::{Relevance, Unanswered};
use treewise_learn::learn::{
    Cell, ClassWeights, Learner, Measures, Order, Predictor, PredictorSettings, Recipe, Search, Task,
};
use treewise_testing::{examples, labelled_sample};

const LEARNERS: [Learner; 5] =
    [Learner::Svm, Learner::Perceptron, Learner::Ridge, Learner::Linear, Learner::Recursive];

fn measure(settings: &PredictorSettings, examples: &[Example]) -> Measures {
    let ((train, test), progress) = (examples.split_at(examples.len() * 3 / 5), Progress::new());
    let (model, _) = settings.fit(train, None, &progress).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    model.save(file.path()).unwrap();
    let predictions = Predictor::load(file.path()).unwrap().predict(test, &progress).unwrap();
    assert_eq!(predictions.scores(), model.predict(test, &progress).unwrap().scores());
    let highest = test.iter().filter_map(|example| example.label.as_ref()?.parse().ok()).reduce(f64::max);
    predictions.measure(Relevance { level: highest, unanswered: Unanswered::Skip }).unwrap()
}

/// The label is the depth at which the tree has an `X`; its words say nothing.
fn depths() -> Vec<Example> {
    let line = |number: usize| {
        let (depth, word) = (number % 3, number * 7 % 11);
        format!(
            "{depth} qid:{} |BT| (S (N w{word}) {}(X x){}) |ET|\n",
            number / 3,
            "(A ".repeat(depth),
            ")".repeat(depth)
        )
    };
    examples(&(0..300).map(line).collect::<String>())
}

#[test]
fn every_learner_learns_every_task_and_comes_back_whole() {
    for (learner, cell) in
        LEARNERS.map(|learner| (learner, Cell::Tanh)).into_iter().chain([(Learner::Recursive, Cell::Gated)])
    {
        for (task, order) in [
            (Task::Classify, Order::Best),
            (Task::Regress, Order::Best),
            (Task::Rank, Order::Best),
            (Task::Rank, Order::Full),
        ] {
            let mut settings = PredictorSettings::new(task, learner);
            (settings.order, settings.epochs) = (order, 3);
            (settings.cell, settings.recursive) = (cell, cell.defaults(Recipe::Tuned));
            if (task, learner) == (Task::Regress, Learner::Perceptron) {
                assert!(settings.check().is_err());
                continue;
            }
            match measure(&settings, &depths()) {
                Measures::Classification(found) => assert_eq!(found.accuracy, 100.0, "{learner}"),
                Measures::Regression(found) => assert!(found.rmse < 0.2, "{learner}: {found:?}"),
                Measures::Ranking(found) if order == Order::Full => {
                    assert_eq!(found.misranked_pairs, 0.0, "{learner}")
                }
                Measures::Ranking(found) => assert_eq!(found.map, 100.0, "{learner}"),
            }
        }
    }
}

#[test]
fn a_base_score_counts_for_every_learner() {
    let mut examples = labelled_sample(300, |_, number| {
        format!("{} qid:{}", u8::from(number % 5 == number / 5 % 5), number / 5)
    });
    for learner in LEARNERS {
        let settings = PredictorSettings::new(Task::Rank, learner);
        examples.iter_mut().for_each(|example| example.base_score = None);
        assert!(measure(&settings, &examples).headline().1 < 70.0, "{learner}");
        for (example, number) in examples.iter_mut().zip(0..) {
            let of_query = -500.0 * f64::from(number / 5);
            example.base_score = Some(of_query + 0.01 * f64::from(example.label.as_deref() == Some("1")));
        }
        assert!(measure(&settings, &examples).headline().1 > 85.0, "{learner}");
    }
}

#[test]
fn a_heavier_class_is_predicted_more_often() {
    let examples = labelled_sample(300, |_, number| if number % 4 == 0 { "rare" } else { "common" }.into());
    for learner in LEARNERS {
        let recall = |weights: ClassWeights| {
            let mut settings = PredictorSettings::new(Task::Classify, learner);
            (settings.class_weights, settings.cost, settings.recursive.max_epochs) = (weights, 0.1, Some(3));
            let Measures::Classification(found) = measure(&settings, &examples) else { unreachable!() };
            found.by_class["rare"].recall
        };
        let heavy = recall(ClassWeights::Given(vec![("rare".into(), 30.0)]));
        assert!(heavy > recall(ClassWeights::Given(Vec::new())), "{learner}");
    }
}

#[test]
fn the_network_reads_real_valued_labels_in_graphs() {
    let line = |number: u32| {
        let (first, second) = (f64::from(number).sin() * 100.0, f64::from(number * 3).cos());
        let nodes = format!(
            r#"{{"id":0,"label":"top","children":[1,2]}},{{"id":1,"label":"via","children":[2]}},{{"id":2,"features":[{first},{second}]}}"#
        );
        format!("{{\"label\":{},\"graph\":{{\"nodes\":[{nodes}]}}}}\n", 50.0 + first / 100.0 - second)
    };
    let examples = examples(&(0..500).map(line).collect::<String>());
    assert!(
        measure(&PredictorSettings::new(Task::Regress, Learner::Recursive), &examples).headline().1 < 0.2
    );
    let refusal = PredictorSettings::new(Task::Regress, Learner::Svm)
        .fit(&examples, None, &Progress::new())
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("holds a graph"), "{refusal}");
}

#[test]
fn leaving_one_out_equals_training_without_it() {
    let (examples, progress) =
        (labelled_sample(12, |tree, _| tree.matches("(NN").count().to_string()), Progress::new());
    for learner in [Learner::Svm, Learner::Ridge] {
        let mut search = Search::new(12);
        (search.lambdas, search.mus, search.costs) = (vec![0.1, 1.0], vec![0.3, 0.4], vec![0.01, 5.0]);
        let mut settings = PredictorSettings::new(Task::Regress, learner);
        settings.tolerance = 1e-7;
        let selection = search.run(&settings, &examples, &progress).unwrap();
        let errors: Vec<f64> = selection.trials.iter().map(|trial| trial.measures.headline().1).collect();
        assert_eq!(
            (errors.len(), errors[selection.best]),
            (4, errors.iter().copied().fold(f64::MAX, f64::min))
        );
        for (trial, error) in selection.trials.iter().zip(errors) {
            let squared_error = |out: usize| {
                let (model, _) = trial
                    .settings
                    .fit(&[&examples[..out], &examples[out + 1..]].concat(), None, &progress)
                    .unwrap();
                model
                    .predict(&examples[out..=out], &progress)
                    .unwrap()
                    .measure(Unanswered::Skip)
                    .unwrap()
                    .headline()
                    .1
                    .powi(2)
            };
            assert!(
                ((0..12).map(squared_error).sum::<f64>() / 12.0 - error * error).abs() < 1e-4,
                "{learner}"
            );
        }
    }
}

#[test]
fn cross_validation_sees_no_held_out_label() {
    let noise = labelled_sample(200, |_, number| format!("{} qid:{}", (number * number / 7) % 2, number / 4));
    for (task, learner) in
        LEARNERS.into_iter().flat_map(|learner| [(Task::Classify, learner), (Task::Rank, learner)])
    {
        let mut settings = PredictorSettings::new(task, learner);
        (settings.cost, settings.epochs) = (100.0, 5);
        let selection = Search::new(3).run(&settings, &noise, &Progress::new()).unwrap();
        assert!(selection.trials[0].measures.headline().1 < 85.0, "{task} {learner}");
    }
}

/// Never regenerate these: they stand for the files that users hold.
#[test]
fn kept_predictors_still_give_their_predictions() {
    let folder = treewise_testing::kept_models();
    for name in ["svm", "perceptron", "ridge", "recursive"].map(|learner| format!("predictor-1-{learner}")) {
        let model = Predictor::load(folder.join(format!("{name}.model"))).unwrap();
        let data =
            Dataset::read(&[folder.join("predictor-examples.tsv")], model.columns(), OnMalformed::Stop)
                .unwrap();
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join(format!("{name}.json"))).unwrap()).unwrap();
        let expected: Vec<Vec<f64>> = serde_json::from_value(expected).unwrap();
        let found = model.predict(&data.examples, &Progress::new()).unwrap().scores().concat();
        assert_eq!(found.len(), expected.concat().len());
        // Single precision, whose rounding depends on the processor, is in the network and the cosines.
        assert!(
            found.iter().zip(expected.concat()).all(|(found, expected)| (found - expected).abs() < 1e-4),
            "{name}"
        );
    }
}
