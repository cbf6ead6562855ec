//! The kernel learners against scikit-learn, their conditions of optimality, and plain definitions.

use treewise_core::example::{Example, Item};
use treewise_core::score::mean;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress};
use treewise_learn::kernel::Kernel;
use treewise_learn::learn::{ClassWeights, Learner, Order, Predictor, PredictorSettings, Task, Vote};
use treewise_testing::{assert_all_close, labelled_sample};

use crate::common::{assert_near, fit, gram, label, scores};

fn settings(task: Task, learner: Learner, change: impl FnOnce(&mut PredictorSettings)) -> PredictorSettings {
    let mut settings = PredictorSettings::new(task, learner);
    settings.tolerance = 1e-6;
    change(&mut settings);
    settings
}

fn by_pp(count: usize) -> Vec<Example> {
    labelled_sample(count, |tree, _| u8::from(tree.contains("(PP")).to_string())
}

fn by_nouns(count: usize) -> Vec<Example> {
    labelled_sample(count, |tree, number| format!("{} qid:{}", tree.matches("(NN").count(), number / 6))
}

fn deviation(examples: &[Example]) -> f64 {
    let center = mean(examples.iter().map(label));
    mean(examples.iter().map(|example| (label(example) - center).powi(2))).sqrt()
}

/// The values are those of `SVC`, `SVR` and `KernelRidge` on the precomputed matrix.
#[test]
fn scores_agree_with_scikit_learn() {
    let weighted = |settings: &mut PredictorSettings| {
        settings.class_weights = ClassWeights::Given(vec![("0".into(), 0.2)])
    };
    for (settings, examples, expected) in [
        (
            settings(Task::Classify, Learner::Svm, |settings| settings.cost = 2.0),
            by_pp(63),
            [0.57112, 0.81279, 0.46767],
        ),
        (settings(Task::Classify, Learner::Svm, weighted), by_pp(63), [0.89134, 0.96611, 0.90882]),
        (
            settings(Task::Regress, Learner::Svm, |settings| {
                (settings.epsilon, settings.cost) = (Some(0.3), deviation(&by_nouns(60)).recip())
            }),
            by_nouns(63),
            [2.67916, 2.74453, 2.92845],
        ),
        (
            settings(Task::Regress, Learner::Ridge, |settings| (settings.cost, settings.bias) = (4.0, false)),
            by_nouns(63),
            [1.97319, 2.44113, 2.69783],
        ),
    ] {
        assert_near(&scores(&fit(&settings, &examples[..60]), &examples[60..]), &expected, 1e-4);
    }
}

/// A given matrix as a kernel. A tree's label is its row, and the rows past the last are those of
/// `PROBE` times the identity, which show a model's weights.
#[derive(Clone)]
struct Dense(Vec<f64>);

/// A power of two, so that dividing by it is exact.
const PROBE: f64 = 8.0;

impl Kernel for Dense {
    type Prepared = usize;

    fn prepare(&self, tree: &Tree) -> usize {
        tree.root().label().as_str().parse().unwrap()
    }

    fn evaluate(&self, &row: &usize, &column: &usize) -> treewise_core::Result<f64> {
        let size = self.0.len().isqrt();
        Ok(if row < size { self.0[row * size + column] } else { PROBE * f64::from(row - size == column) })
    }
}

impl Dense {
    /// A model's scores for the probes, and for the examples.
    fn probe(&self, settings: &PredictorSettings, examples: &[Example]) -> (Vec<f64>, Vec<f64>) {
        let (mut settings, matrix) = (settings.clone(), self.clone());
        settings.kernel.expression = "dense(row, normalize=false)".into();
        settings.kernel.define("dense", move |_| Ok(matrix.clone())).unwrap();
        let mut rows = [examples, examples].concat();
        for (row, example) in rows.iter_mut().enumerate() {
            example.add("row", [Item::Tree(format!("({row} x)").parse().unwrap())]);
        }
        let (examples, probes) = rows.split_at(examples.len());
        let model = fit(&settings, examples);
        (scores(&model, probes), scores(&model, examples))
    }

    /// The weight of each example in a linear model without a bias, and its scores for them.
    fn solve(&self, settings: &PredictorSettings, examples: &[Example]) -> (Vec<f64>, Vec<f64>) {
        let (probed, scores) = self.probe(settings, examples);
        (probed.iter().map(|score| score / PROBE).collect(), scores)
    }
}

fn pairs(examples: &[Example], order: Order) -> Vec<(usize, usize)> {
    let rivals =
        |item: usize| (0..examples.len()).filter(move |&rival| examples[rival].query == examples[item].query);
    let counts = |&item: &usize| {
        order == Order::Full || rivals(item).all(|rival| label(&examples[rival]) <= label(&examples[item]))
    };
    let below = |item: usize| {
        rivals(item)
            .filter(move |&rival| label(&examples[rival]) < label(&examples[item]))
            .map(move |rival| (item, rival))
    };
    (0..examples.len()).filter(counts).flat_map(below).collect()
}

#[test]
fn the_ranking_svm_equals_a_classifier_on_the_differences_of_pairs() {
    let examples = by_nouns(36);
    let matrix = Dense(gram("sst", &examples).unwrap());
    for order in [Order::Best, Order::Full] {
        let (_, found) =
            matrix.solve(&settings(Task::Rank, Learner::Svm, |settings| settings.order = order), &examples);
        // Each pair both ways round at half the cost, which leaves LIBSVM's bias at zero.
        let both: Vec<_> = pairs(&examples, order)
            .into_iter()
            .flat_map(|(item, rival)| [(item, rival), (rival, item)])
            .collect();
        let k = |item: usize, rival: usize| matrix.0[item * 36 + rival];
        let differences = both
            .iter()
            .flat_map(|&(a, b)| both.iter().map(move |&(c, d)| k(a, c) - k(a, d) - k(b, c) + k(b, d)));
        let sides = labelled_sample(both.len(), |_, number| (1 - number % 2).to_string());
        let (_, expected) = Dense(differences.collect())
            .solve(&settings(Task::Classify, Learner::Svm, |settings| settings.cost = 0.5), &sides);
        assert_near(
            &both.iter().map(|&(item, rival)| found[item] - found[rival]).collect::<Vec<_>>(),
            &expected,
            1e-3,
        );
    }
}

#[test]
fn without_a_bias_the_conditions_of_optimality_hold() {
    let examples = by_nouns(50);
    let unit = mean(examples.iter().map(|example| label(example).powi(2))).sqrt();
    let no_bias = settings(Task::Regress, Learner::Svm, |settings| {
        (settings.bias, settings.cost, settings.epsilon) = (false, 2.0 / unit, Some(0.1))
    });
    let (weights, scores) = Dense(gram("sst", &examples).unwrap()).solve(&no_bias, &examples);
    let is_bound = |weight: &f64| weight.abs() > 2.0 - 1e-12;
    assert!(weights.iter().any(is_bound) && weights.iter().any(|weight| (0.01..1.99).contains(weight)));
    for ((weight, score), example) in weights.iter().zip(scores).zip(&examples) {
        let error = label(example) - score;
        let outside = if *weight == 0.0 { error.abs() } else { error * weight.signum() } - 0.1;
        assert!(
            (*weight == 0.0 || outside > -1e-4) && (is_bound(weight) || outside < 1e-4),
            "{weight} {error}"
        );
    }
}

/// Each weight is C times its weighted residual, and a bias without a penalty makes them sum to 0.
#[test]
fn ridge_with_a_bias_meets_its_normal_equations() {
    let examples = by_pp(40);
    let ridge = settings(Task::Classify, Learner::Ridge, |settings| {
        settings.class_weights = ClassWeights::Given(vec![("1".into(), 3.0)])
    });
    let (probed, scores) = Dense(gram("sst", &examples).unwrap()).probe(&ridge, &examples);
    let bias = mean(probed.iter().copied());
    let weights: Vec<f64> = probed.iter().map(|score| (score - bias) / PROBE).collect();
    let weighted = |(example, score): (&Example, f64)| {
        if label(example) == 1.0 { 3.0 * (1.0 - score) } else { -1.0 - score }
    };
    assert_near(&weights, &Vec::from_iter(examples.iter().zip(scores).map(weighted)), 1e-9);
}

#[test]
fn ridge_ranks_by_the_residuals_within_each_query() {
    let examples = by_nouns(36);
    let ridge =
        settings(Task::Rank, Learner::Ridge, |settings| (settings.order, settings.cost) = (Order::Full, 3.0));
    let (weights, scores) = Dense(gram("sst", &examples).unwrap()).solve(&ridge, &examples);
    let residuals: Vec<f64> =
        examples.iter().zip(scores).map(|(example, score)| label(example) - score).collect();
    let centred = residuals
        .chunks(6)
        .flat_map(|query| query.iter().map(|value| 3.0 * (value - query.iter().sum::<f64>() / 6.0)));
    assert_all_close(&weights, &centred.collect::<Vec<_>>());
}

#[test]
fn every_solver_copes_with_an_indefinite_matrix() {
    let examples = by_nouns(30);
    let matrix = Dense((0..900).map(|cell| f64::from((cell / 30 + 1) * (cell % 30 + 1)).cos()).collect());
    assert!((0..30).any(|item| matrix.0[item * 30 + item] < 0.0));
    for (task, learner) in
        [(Task::Regress, Learner::Svm), (Task::Rank, Learner::Svm), (Task::Regress, Learner::Ridge)]
    {
        let (weights, scores) = matrix.solve(&settings(task, learner, |_| ()), &examples);
        assert!(scores.iter().all(|score| score.is_finite()) && weights.iter().any(|&weight| weight != 0.0));
    }
}

/// The smallest budget that is not refused, and a little more.
fn tight_budget(settings: &PredictorSettings, examples: &[Example]) -> usize {
    let fits = |memory: &usize| {
        let mut settings = settings.clone();
        (settings.memory, settings.tolerance) = (*memory, 1.0);
        settings.fit(examples, None, &Progress::new()).is_ok()
    };
    (50_000_000..).step_by(50_000).find(fits).unwrap() + 50_000
}

#[test]
fn a_small_budget_of_memory_changes_no_result() {
    for (task, examples) in [(Task::Classify, by_pp(300)), (Task::Rank, by_nouns(300))] {
        let ample = settings(task, Learner::Svm, |settings| settings.tolerance = 1e-4);
        let mut tight = ample.clone();
        tight.memory = tight_budget(&ample, &examples);
        assert_near(
            &scores(&fit(&tight, &examples), &examples),
            &scores(&fit(&ample, &examples), &examples),
            5e-3,
        );
    }
    let mut ridge = settings(Task::Regress, Learner::Ridge, |_| ());
    ridge.memory = tight_budget(&settings(Task::Regress, Learner::Svm, |_| ()), &by_nouns(300));
    let refusal = ridge.fit(&by_nouns(300), None, &Progress::new()).err().unwrap().to_string();
    assert!(refusal.contains("needs a matrix of 1 MB") && refusal.contains("use the SVM"), "{refusal}");
}

#[test]
fn the_perceptrons_vote_with_their_scores_or_their_signs() {
    // Each example is a mistake once, in either order, and the perceptron is then right.
    let examples = labelled_sample(2, |_, number| (number + 5).to_string());
    let matrix = Dense(vec![1.0, 0.0, 0.0, 1.0]);
    let vote = |kind| {
        let settings =
            settings(Task::Classify, Learner::Perceptron, |all| (all.vote, all.epochs) = (kind, 2));
        let (probed, scores) = matrix.probe(&settings, &examples);
        let mut weights: Vec<f64> = scores.iter().map(|score| score.abs()).collect();
        weights.sort_by(f64::total_cmp);
        assert_eq!(weights, [0.75, 1.0]);
        probed[0]
    };
    assert_eq!(vote(Vote::Identity), PROBE * vote(Vote::Sign));
}

#[test]
fn resuming_equals_training_on() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (task, kind) in
        [(Task::Classify, Vote::Sign), (Task::Classify, Vote::Identity), (Task::Rank, Vote::Identity)]
    {
        let examples = by_nouns(120);
        let epochs =
            |epochs| settings(task, Learner::Perceptron, |all| (all.vote, all.epochs) = (kind, epochs));
        let first = fit(&epochs(1), &examples);
        first.save(file.path()).unwrap();
        let resumed =
            epochs(2).resume(&Predictor::load(file.path()).unwrap(), &examples, &Progress::new()).unwrap();
        assert_all_close(&scores(&resumed, &examples), &scores(&fit(&epochs(3), &examples), &examples));
        assert_ne!(scores(&resumed, &examples), scores(&first, &examples));
    }
}

#[test]
fn every_learner_can_be_cancelled() {
    let progress = Progress::new();
    progress.cancel();
    for learner in [Learner::Svm, Learner::Perceptron, Learner::Ridge, Learner::Recursive] {
        for task in [Task::Classify, Task::Rank] {
            assert!(matches!(
                settings(task, learner, |_| ()).fit(&by_nouns(30), None, &progress),
                Err(Error::Cancelled)
            ));
        }
    }
}
