//! Features with large offsets and scales: every solver reaches its optimum, or refuses.

use treewise_core::Progress;
use treewise_core::example::{Example, Item};
use treewise_core::score::Unanswered;
use treewise_learn::learn::{Learner, Predictor, PredictorSettings, Search, Task};
use treewise_learn::svm_light::Options;
use treewise_testing::{examples, labelled_sample};

use crate::common::{assert_near, fit, gram, label, scores};

fn settings(task: Task, learner: Learner, kernel: &str) -> PredictorSettings {
    let mut settings = PredictorSettings::new(task, learner);
    settings.kernel.expression = kernel.into();
    settings
}

fn hinge_loss(examples: &[Example], scores: &[f64]) -> f64 {
    examples.iter().zip(scores).map(|(example, score)| (1.0 - label(example) * score).max(0.0)).sum()
}

/// Two classes that overlap, in queries of four.
fn overlapping(count: u32, offset: f64, scale: f64) -> Vec<Example> {
    let line = |number: u32| {
        let [first, second, noise] = [1.0, 2.3, 5.7].map(|speed| (speed * f64::from(number * number)).sin());
        let class = if first + 0.5 * second + noise > 0.2 { 1 } else { -1 };
        let [first, second] = [first, second].map(|value| offset + scale * (64.0 * value).round() / 16.0);
        format!("{class} qid:{} 1:{first} 2:{second}\n", number / 4)
    };
    examples(&(0..count).map(line).collect::<String>())
}

#[test]
fn six_points_that_take_smo_billions_of_steps() {
    let points = examples(
        "1 1:60000 2:60000\n-1 1:80000 2:50000\n1 1:70000 2:70000\n\
         -1 1:20000 2:10000\n1 1:30000 2:30000\n-1 1:70000 2:80000\n",
    );
    let model = fit(&settings(Task::Classify, Learner::Svm, "linear"), &points);
    assert_near(&[hinge_loss(&points, &scores(&model, &points))], &[4.0], 0.01);
    let mut options = Options::default();
    options.set('c', "1").unwrap();
    let (model, _) = options.fit(&points, &Progress::new()).unwrap();
    assert_near(&[hinge_loss(&points, &model.scores(&points, &Progress::new()).unwrap())], &[4.0], 0.01);
}

/// The KKT conditions, which only the optimum meets, on a kernel of full rank with one huge direction.
#[test]
fn trees_beside_incomes_meet_the_conditions_of_optimality() {
    let mut train = labelled_sample(150, |tree, _| if tree.contains("(PP") { "1" } else { "-1" }.into());
    for (example, number) in train.iter_mut().zip(0..) {
        let income = 50_000.0 + 30_000.0 * f64::from(number).sin() + 5_000.0 * label(example);
        example.add("income", [Item::Vector(vec![("1".into(), income)])]);
        example.id = Some(number.to_string());
    }
    for bias in [true, false] {
        let mut settings = settings(Task::Classify, Learner::Svm, "sst(tree) + linear(income)");
        settings.bias = bias;
        let (model, mut weights) = (fit(&settings, &train), vec![0.0; train.len()]);
        for support in &model.explain(train.len(), &Progress::new()).unwrap()[0].support {
            weights[support.id.as_ref().unwrap().parse::<usize>().unwrap()] = support.contribution;
        }
        assert!(!bias || weights.iter().sum::<f64>().abs() < 1e-6);
        for ((example, score), weight) in train.iter().zip(scores(&model, &train)).zip(weights) {
            let (margin, multiplier) = (label(example) * score, label(example) * weight);
            assert!((0.0..=1.0).contains(&multiplier));
            assert!(
                (multiplier == 0.0 || margin < 1.002) && (multiplier == 1.0 || margin > 0.998),
                "{margin}"
            );
        }
    }
}

/// The loss that the learner minimises.
fn loss(settings: &PredictorSettings, train: &[Example]) -> f64 {
    let scores = scores(&fit(settings, train), train);
    let errors = train.iter().zip(&scores).map(|(example, score)| label(example) - score);
    match (settings.learner, settings.task) {
        (Learner::Ridge, Task::Rank) => {
            let spread = |query: &[f64]| {
                query.iter().map(|own| own * own).sum::<f64>() - query.iter().sum::<f64>().powi(2) / 4.0
            };
            // Its targets are 0 and 1.
            let errors: Vec<f64> =
                train.iter().zip(&scores).map(|(own, score)| label(own) / 2.0 - score).collect();
            errors.chunks(4).map(spread).sum()
        }
        (Learner::Ridge, _) => errors.map(|error| error * error).sum(),
        (_, Task::Regress) => errors.map(|error| (error.abs() - 0.1).max(0.0)).sum(),
        (_, Task::Classify) => hinge_loss(train, &scores),
        _ => {
            let pairs = (0..train.len())
                .flat_map(|item| (item / 4 * 4..item / 4 * 4 + 4).map(move |rival| (item, rival)));
            let pairs = pairs.filter(|&(item, rival)| label(&train[item]) > label(&train[rival]));
            pairs.map(|(item, rival)| (1.0 - scores[item] + scores[rival]).max(0.0)).sum()
        }
    }
}

/// At any large scale the penalty is next to nothing, so the loss is the least that a line can have.
#[test]
fn a_large_scale_gives_the_least_loss() {
    for (learner, bias) in [(Learner::Svm, true), (Learner::Svm, false), (Learner::Ridge, true)] {
        for task in [Task::Classify, Task::Regress, Task::Rank] {
            let mut settings = settings(task, learner, "linear");
            (settings.bias, settings.epsilon) = (bias, Some(0.1));
            let least = loss(&settings, &overlapping(80, 0.0, 10.0));
            for scale in if bias { &[1e3, 1e4, 1e6, 1e12][..] } else { &[1e3, 1e4] } {
                let found = loss(&settings, &overlapping(80, 0.0, *scale));
                assert!((found - least).abs() < 0.05, "{learner} {task} {bias} {scale}: {found} for {least}");
            }
        }
    }
}

#[test]
fn an_offset_changes_no_score_in_a_saved_model_or_in_a_fold() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (learner, kernel) in [(Learner::Svm, "linear"), (Learner::Ridge, "2*linear"), (Learner::Svm, "rbf")] {
        for task in [Task::Classify, Task::Regress, Task::Rank] {
            let mut settings = settings(task, learner, kernel);
            settings.tolerance = 1e-5;
            let results = |offset: f64| {
                let train = overlapping(80, offset, 1.0);
                fit(&settings, &train).save(file.path()).unwrap();
                let mut found = scores(&Predictor::load(file.path()).unwrap(), &train);
                // A ranker's scores count only against each other.
                let origin = if task == Task::Rank { found[0] } else { 0.0 };
                found.iter_mut().for_each(|score| *score -= origin);
                let selection = Search::new(4).run(&settings, &train, &Progress::new()).unwrap();
                found.push(selection.trials[0].measures.headline().1);
                found
            };
            for offset in [1e5, -1.7e9, 1e14] {
                assert_near(&results(offset), &results(0.0), 0.01);
            }
        }
    }
}

#[test]
fn every_learner_finds_a_threshold_far_from_zero() {
    let line = |number: u32| format!("{} 1:{}\n", number / 20, 100_000.0 + 0.5 * f64::from(number));
    let train = examples(&(0..40).map(line).collect::<String>());
    for (learner, least) in [(Learner::Svm, 100.0), (Learner::Ridge, 100.0), (Learner::Perceptron, 97.5)] {
        let model = fit(&settings(Task::Classify, learner, "linear"), &train);
        let measures = model.predict(&train, &Progress::new()).unwrap().measure(Unanswered::Skip).unwrap();
        assert!(measures.headline().1 >= least, "{learner}");
    }
}

#[test]
fn a_missing_feature_or_vector_is_still_zero() {
    let line = |number: u32| format!("{} 1:{}\n", 3 * number + 3000, 1000 + number);
    let mut settings = settings(Task::Regress, Learner::Ridge, "linear");
    settings.cost = 1e6;
    let mut test = examples("0 2:1\n0 2:1\n");
    test[1].views.iter_mut().for_each(|view| view.items = vec![Item::Empty]);
    let model = fit(&settings, &examples(&(0..9).map(line).collect::<String>()));
    assert_near(&scores(&model, &test), &[0.0, 0.0], 0.01);
}

#[test]
fn distances_keep_their_digits() {
    let found = gram("rbf", &examples("1 1:1700000000\n1 1:1700000001\n")).unwrap();
    assert_near(&found, &[1.0, (-1.0f64).exp(), (-1.0f64).exp(), 1.0], 1e-12);
}

#[test]
fn what_double_precision_cannot_hold_is_refused() {
    for learner in [Learner::Svm, Learner::Ridge] {
        for task in [Task::Classify, Task::Regress, Task::Rank] {
            let refusal =
                settings(task, learner, "poly").fit(&overlapping(400, 0.0, 1e4), None, &Progress::new());
            let refusal = refusal.expect_err(&format!("{learner} {task}")).to_string();
            assert!(
                refusal.contains("double precision") && refusal.contains("scale the features"),
                "{refusal}"
            );
        }
    }
}

#[test]
fn a_solution_that_only_an_indefinite_kernel_allows_is_refused() {
    let (train, progress) = (overlapping(80, 0.0, 1.0), Progress::new());
    let mut mild = settings(Task::Classify, Learner::Svm, "sigmoid(scale=0.01, offset=-1)");
    assert!(mild.fit(&train, None, &progress).is_ok());
    (mild.kernel.expression, mild.cost) = ("sigmoid(scale=1, offset=1)".into(), 10.0);
    assert!(mild.fit(&train, None, &progress).unwrap_err().to_string().contains("positive semi-definite"));
    assert!(gram("sigmoid", &train).unwrap_err().to_string().contains("sigmoid is indefinite"));
}
