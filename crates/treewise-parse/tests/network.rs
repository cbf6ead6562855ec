//! Training the recursive network.

use treewise_core::Progress;
use treewise_core::tree::Forest;
use treewise_learn::learn::{Recipe, RecursiveNetwork, RecursiveSettings, accuracy};
use treewise_parse::attach::{Inventory, WordForests};
use treewise_testing::tree;

use crate::common::sample;

#[test]
fn both_recipes_learn_a_preference_that_is_not_attachment() {
    let prefers_left = |[a, b, c]: [&str; 3]| {
        Forest::from_trees(
            &[tree(&format!("(X {a} (X {b} {c}))")), tree(&format!("(X (X {a} {b}) {c})"))],
            Some(1),
        )
        .unwrap()
    };
    let train: Vec<_> = [["a", "b", "c"], ["b", "a", "a"], ["c", "c", "b"]]
        .repeat(100)
        .into_iter()
        .map(prefers_left)
        .collect();
    let unseen = vec![prefers_left(["c", "a", "b"]), prefers_left(["new", "b", "b"])];
    for recipe in [Recipe::Tuned, Recipe::Paper] {
        let network = RecursiveSettings::new(recipe).fit(&train, None, &Progress::new()).unwrap().model;
        assert_eq!(accuracy(&network, &unseen, &Progress::new()).unwrap().correct, 2, "{recipe:?}");
    }
}

#[test]
fn early_stopping_keeps_the_best_epoch() {
    let corpus = sample().shuffled(0);
    let (inventory, train, dev) = (Inventory::new(&corpus), corpus.window(0, 100), corpus.window(100, 30));
    let (train, dev) = (WordForests::new(&train, &inventory, true), WordForests::new(&dev, &inventory, true));
    let mut settings = RecursiveSettings::default();
    (settings.max_epochs, settings.patience) = (Some(200), Some(2));
    let progress = Progress::new();
    let trained = settings.fit(&train, Some(&dev), &progress).unwrap();
    assert_eq!(progress.done(), progress.planned());

    let best = trained.dev_curve.iter().map(|tally| tally.correct).max().unwrap();
    assert_eq!(trained.dev_curve.len(), trained.kept_epoch + 2);
    assert_eq!(trained.dev_curve[trained.kept_epoch - 1].correct, best);
    assert_eq!(accuracy(&trained.model, &dev, &progress).unwrap().correct, best);

    let specialized = settings.specialize(&trained.model, &train, Some(&dev), &progress).unwrap();
    assert!(accuracy(&specialized.model, &dev, &progress).unwrap().correct >= best);

    // A network that has seen little gains from fine-tuning, and is left as it is by a harmful epoch.
    settings.max_epochs = Some(1);
    let few = corpus.window(0, 5);
    let weak = settings.fit(&WordForests::new(&few, &inventory, true), None, &progress).unwrap().model;
    let correct = |network: &RecursiveNetwork| accuracy(network, &dev, &progress).unwrap().correct;
    let tuned = settings.specialize(&weak, &train, Some(&dev), &progress).unwrap();
    assert!(tuned.kept_epoch == 1 && correct(&tuned.model) > correct(&weak));
    settings.learning_rate = 10.0;
    let spoilt = settings.specialize(&trained.model, &train, Some(&dev), &progress).unwrap();
    assert_eq!((spoilt.dev_curve.len(), spoilt.kept_epoch, correct(&spoilt.model)), (1, 0, best));
}
