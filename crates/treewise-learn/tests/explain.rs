//! Explanations against the enumeration of fragments, and against the scores that they explain.

use std::collections::HashMap;

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::learn::{Explanation, Learner, Predictor, PredictorSettings, Task, Vote};
use treewise_testing::{any_tree, assert_close, bare, cases, labelled_sample};

use crate::definitions::{dot, fragments};

fn fit(task: Task, learner: Learner, kernel: &str, examples: &[Example]) -> Predictor {
    let mut settings = PredictorSettings::new(task, learner);
    settings.kernel.expression = kernel.into();
    settings.fit(examples, None, &Progress::new()).unwrap().0
}

fn assert_heaviest(explanation: &Explanation, expected: &HashMap<String, f64>, top: usize) {
    let mut sizes: Vec<f64> =
        expected.values().map(|weight| weight.abs()).filter(|&size| size > 1e-7).collect();
    sizes.sort_by(|first, second| second.total_cmp(first));
    assert!(explanation.complete && explanation.fragments.len() >= top.min(sizes.len()));
    for (found, size) in explanation.fragments.iter().zip(sizes) {
        assert_close(found.contribution.abs(), size);
        assert_close(found.contribution, expected[&found.fragment.to_string()]);
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn the_heaviest_fragments_are_found_with_their_weights(
        trees in prop::collection::vec(any_tree("[AB]", 11), 3..7),
        (kernel, height) in prop::sample::select(vec![("st", None), ("sst", None), ("sst", Some(2)), ("sst-leaves", None)]),
        lambda in 0.2..=1.0f64,
        top in 7..40usize,
    ) {
        let (mut examples, progress) = (bare(&trees), Progress::new());
        for (example, number) in examples.iter_mut().zip(0..) {
            (example.label, example.id) = (Some(f64::from(number).cos().to_string()), Some(number.to_string()));
        }
        let limit = height.map(|height| format!(", height={height}")).unwrap_or_default();
        let model = fit(Task::Regress, Learner::Ridge, &format!("3*{kernel}(lambda={lambda}{limit})"), &examples);
        let features: Vec<_> = trees.iter().map(|tree| fragments(kernel, height, tree)).collect();
        let length = |item: usize| dot(lambda, &features[item], &features[item]).sqrt();

        let of_model = model.explain(top, &progress).unwrap().remove(0);
        let mut weights: HashMap<String, f64> = HashMap::new();
        for support in &of_model.support {
            let item: usize = support.id.as_ref().unwrap().parse().unwrap();
            for (text, (count, size)) in &features[item] {
                *weights.entry(text.clone()).or_default() += 3.0 * support.contribution * count * lambda.powi(*size) / length(item);
            }
        }
        assert_heaviest(&of_model, &weights, top);

        let of_first = model.explain_predictions(&examples, &[0], top, &progress).unwrap().remove(0);
        let contributions: HashMap<_, _> = features[0].iter().map(|(text, (count, _))| (text.clone(), weights[text] * count / length(0))).collect();
        assert_heaviest(&of_first, &contributions, top);
        assert_close(of_first.score.unwrap(), of_first.bias + contributions.values().sum::<f64>());
    }
}

#[test]
fn parts_and_support_examples_add_up_to_the_predicted_score() {
    for (classes, learner) in [(2, Learner::Svm), (3, Learner::Svm), (3, Learner::Perceptron)] {
        let examples = labelled_sample(60, |tree, _| (tree.matches("(NP").count() % classes).to_string());
        let model = fit(Task::Classify, learner, "2*(pt + sst) + norm(st + spectrum(tree))", &examples[..40]);
        let (chosen, progress): (Vec<usize>, _) = ((40..60).collect(), Progress::new());
        let predictions = model.predict(&examples, &progress).unwrap();
        for (&item, explanation) in
            chosen.iter().zip(model.explain_predictions(&examples, &chosen, 100, &progress).unwrap())
        {
            let score = predictions.scores()[item].iter().copied().fold(f64::MIN, f64::max);
            assert_eq!(
                (explanation.class.as_deref(), explanation.parts.len()),
                (Some(predictions.classes()[item]), 4)
            );
            assert_close(explanation.score.unwrap(), score);
            assert_close(
                explanation.bias + explanation.parts.iter().map(|part| part.contribution).sum::<f64>(),
                score,
            );
            assert_close(
                explanation.bias
                    + explanation.support.iter().map(|support| support.contribution).sum::<f64>(),
                score,
            );
        }
    }
}

#[test]
fn what_is_no_sum_is_refused() {
    let examples = labelled_sample(10, |_, number| (number % 2).to_string());
    for learner in [Learner::Recursive, Learner::Perceptron] {
        let mut settings = PredictorSettings::new(Task::Classify, learner);
        settings.vote = Vote::Sign;
        let (model, _) = settings.fit(&examples, None, &Progress::new()).unwrap();
        assert!(model.explain(5, &Progress::new()).unwrap_err().to_string().contains("cannot be explained"));
    }
}
