//! Explicit features against their kernels, and the linear learner against the kernel learners.

use std::collections::BTreeMap;

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::kernel::{FeatureMap, KernelSettings};
use treewise_learn::learn::{Learner, Loss, PredictorSettings, Task};
use treewise_testing::{
    any_tree, assert_all_close, bare, cases, examples, labelled_sample, on_threads, tree,
};

use crate::common::{assert_near, fit, gram, scores};

fn map(expression: &str, examples: &[Example], size: usize) -> treewise_core::Result<FeatureMap> {
    FeatureMap::new(KernelSettings::new(expression).build(examples)?, size)
}

fn products(map: &FeatureMap, examples: &[Example]) -> Vec<f64> {
    let row =
        |example| BTreeMap::from_iter(map.features(example).unwrap().iter().map(|own| (own.key, own.value)));
    let rows = Vec::from_iter(examples.iter().map(row));
    let dot = |first: &BTreeMap<u64, f64>, second: &BTreeMap<u64, f64>| {
        first.iter().map(|(key, value)| value * second.get(key).unwrap_or(&0.0)).sum()
    };
    rows.iter().flat_map(|first| rows.iter().map(|second| dot(first, second))).collect()
}

proptest! {
    #![proptest_config(cases(60))]

    /// Trees of nine nodes have no fragment beyond the size.
    #[test]
    fn the_product_of_features_is_the_kernel(trees in prop::collection::vec(any_tree("[ab]", 9), 3)) {
        prop_assume!(trees.iter().all(|tree| tree.node_count() - tree.leaf_count() <= 8));
        let examples = bare(&trees);
        for expression in ["st", "sst(normalize=false)", "sst(height=2, lambda=0.7)", "norm(2*sst-leaves + spectrum(n=1)) + 0.5*st"] {
            assert_all_close(&products(&map(expression, &examples, 8).unwrap(), &examples), &gram(expression, &examples).unwrap());
        }
    }
}

#[test]
fn so_it_is_on_lists_and_vectors() {
    let pairs = examples(
        "1 |BT| (A (B b) c) |BT| (A (B c)) |ET| 1:2 3:-1\n0 |BT| (B c) |BT| (A (B b) c) |ET| 1:0.5 2:4\n",
    );
    for expression in
        ["sst + linear", "sst(lists=all)", "sst(lists=preference) + linear(normalize=true)", "st(slot=2)"]
    {
        assert_all_close(
            &products(&map(expression, &pairs, 3).unwrap(), &pairs),
            &gram(expression, &pairs).unwrap(),
        );
    }
    for (expression, part) in [("sst + pt", "pt("), ("rbf", "rbf("), ("sst*st", "sst("), ("sst^2", "sst(")] {
        let refusal = map(expression, &pairs, 3).unwrap_err().to_string();
        assert!(refusal.starts_with(part) && refusal.contains("has no explicit features"), "{refusal}");
    }
}

#[test]
fn fragments_have_names_and_a_bounded_size() {
    let names = |text: &str, size| {
        let example = bare(&[tree(text)]);
        let map = map("sst", &example, size).unwrap();
        let mut names = map.names(&example[0], &map.features(&example[0]).unwrap()).unwrap();
        names.sort();
        names
    };
    assert_eq!(
        names("(NP (D a) (N dog))", 2),
        ["(D a)", "(N dog)", "(NP (D a) N)", "(NP D (N dog))", "(NP D N)"]
    );
    assert_eq!(names("(NP (D a) (N dog))", 3).len(), 6);
    assert_eq!(names(&format!("(S{})", " (A a)".repeat(200)), 3).len(), 1 + 1 + 200);
}

fn sample() -> Vec<Example> {
    labelled_sample(80, |text, _| u8::from(text.contains("(PP")).to_string())
}

/// `st` has no bound on its size, so without a bias the two solve one problem.
#[test]
fn it_finds_what_the_kernel_learners_do() {
    let sample = sample();
    for task in [Task::Classify, Task::Regress] {
        for (loss, learner) in [(Loss::Hinge, Learner::Svm), (Loss::Squared, Learner::Ridge)] {
            let mut settings = PredictorSettings::new(task, learner);
            (settings.kernel.expression, settings.bias, settings.tolerance, settings.cost) =
                ("st(lambda=0.4)".into(), false, 1e-8, 3.0);
            let expected = scores(&fit(&settings, &sample[..60]), &sample);
            (settings.learner, settings.loss) = (Learner::Linear, loss);
            assert_near(&scores(&fit(&settings, &sample[..60]), &sample), &expected, 2e-3);
        }
    }
}

#[test]
fn an_explanation_adds_up_on_any_number_of_threads() {
    let (sample, mut settings) = (sample(), PredictorSettings::new(Task::Classify, Learner::Linear));
    (settings.loss, settings.kernel.expression) = (Loss::Logistic, "sst + spectrum(n=1)".into());
    let [model, other] = [1, 3].map(|threads| on_threads(threads, || fit(&settings, &sample)));
    assert_eq!(scores(&model, &sample), scores(&other, &sample));
    for explained in model.explain_predictions(&sample, &[0, 1, 2, 3], 10_000, &Progress::new()).unwrap() {
        let [parts, fragments] = [
            explained.parts.iter().map(|part| part.contribution).sum(),
            explained.fragments.iter().map(|own| own.contribution).sum(),
        ];
        assert_near(&[parts, fragments], &[explained.score.unwrap() - explained.bias; 2], 1e-9);
        assert!(explained.score > Some(0.0) && !explained.drawings().unwrap().is_empty());
    }
    let heaviest = &model.explain(3, &Progress::new()).unwrap()[0].fragments;
    assert!(
        heaviest.len() == 3
            && heaviest.iter().any(|own| own.fragment.to_string().contains("PP") && own.contribution > 0.0),
        "{heaviest:?}"
    );
}
