//! The tuned perceptron against the plain dual form, and both against the definition.

use proptest::prelude::*;
use treewise_core::tree::Forest;
use treewise_core::{Error, Progress};
use treewise_learn::learn::{Forests, PerceptronSettings, Update, Utility, accuracy};
use treewise_parse::attach::{Inventory, WordForests};
use treewise_testing::{any_tree, assert_close, cases, tree};

use crate::common::sample;

fn settings(change: impl FnOnce(&mut PerceptronSettings)) -> PerceptronSettings {
    let mut settings = PerceptronSettings::default();
    change(&mut settings);
    settings
}

fn forest(trees: &[&str], gold: usize) -> Forest {
    Forest::from_trees(&trees.iter().map(|text| tree(text)).collect::<Vec<_>>(), Some(gold)).unwrap()
}

fn assert_forms_agree(settings: &PerceptronSettings, train: &dyn Forests, test: &dyn Forests) {
    let progress = Progress::new();
    let tuned = settings.fit(train, None, &progress).unwrap().model;
    let dual = settings.fit_dual(settings.kernel().unwrap(), train, None, &progress).unwrap().model;
    assert_eq!(tuned.stored_trees(), dual.stored_trees(), "{settings:?}");
    let mut buffer = Forest::new();
    for index in 0..test.count() {
        let forest = test.forest(index, &mut buffer);
        let (found, expected) = (tuned.scores(forest).unwrap(), dual.scores(forest).unwrap());
        assert_eq!(found.len(), forest.candidates().len());
        found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
    }
}

#[test]
fn the_tuned_form_gives_the_dual_forms_scores_on_attachment() {
    let corpus = sample().shuffled(0);
    let (inventory, train, test) = (Inventory::new(&corpus), corpus.window(0, 30), corpus.window(30, 10));
    for reduce in [true, false] {
        for settings in [
            settings(|_| {}),
            settings(|settings| (settings.lambda, settings.epochs) = (0.3, 2)),
            settings(|settings| settings.max_height = Some(1)),
            settings(|settings| settings.max_height = Some(4)),
            settings(|settings| settings.normalize = true),
            settings(|settings| settings.update = Update::AllViolated),
        ] {
            let forests = |corpus| WordForests::new(corpus, &inventory, reduce);
            assert_forms_agree(&settings, &forests(&train), &forests(&test));
        }
    }
}

#[test]
fn so_it_does_under_learnt_decays() {
    let (corpus, progress) = (sample().shuffled(0), Progress::new());
    let (inventory, train, dev) = (Inventory::new(&corpus), corpus.window(0, 15), corpus.window(15, 5));
    for (reduce, normalize) in [(true, true), (false, false)] {
        let [train, dev] = [&train, &dev].map(|corpus| WordForests::new(corpus, &inventory, reduce));
        let settings = settings(|settings| settings.normalize = normalize);
        let tuned = settings.fit_with_decays(&train, &dev, &progress).unwrap().model;
        assert!(tuned.kernel_expression().contains("NP="));
        let dual = settings.fit_dual(tuned.kernel.clone(), &train, None, &progress).unwrap().model;
        for index in 0..dev.count() {
            let forest = dev.forest(index, &mut Forest::new()).clone();
            let scores = tuned.scores(&forest).unwrap().into_iter().zip(dual.scores(&forest).unwrap());
            scores.for_each(|(found, expected)| assert_close(found, expected));
        }
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn the_tuned_form_gives_the_dual_forms_scores_on_any_trees(
        forests in prop::collection::vec(prop::collection::vec(any_tree("[AB]", 60), 2..4), 1..8),
        max_height in prop::option::of(1..5usize),
        normalize: bool,
    ) {
        let forests: Vec<_> = forests.iter().map(|trees| Forest::from_trees(trees, Some(0)).unwrap()).collect();
        let settings = settings(|settings| (settings.max_height, settings.normalize, settings.epochs) = (max_height, normalize, 2));
        assert_forms_agree(&settings, &forests, &forests);
    }
}

#[test]
fn the_vote_is_the_mean_of_the_perceptrons_after_each_step() {
    // Each forest is a tie when it first comes, so the first is learnt for four steps of four and the
    // second for three; each tree has one fragment, worth λ.
    let forests = vec![forest(&["(A a)", "(A b)"], 0), forest(&["(B a)", "(B b)"], 0)];
    let model = settings(|settings| settings.epochs = 2).fit(&forests, None, &Progress::new()).unwrap().model;
    let mut scores: Vec<f64> = forests.iter().flat_map(|forest| model.scores(forest).unwrap()).collect();
    scores.sort_by(f64::total_cmp);
    assert_eq!(scores, [-0.5, -0.375, 0.375, 0.5]);
}

#[test]
fn an_update_subtracts_the_best_rival_or_all_that_are_ahead() {
    let forests = vec![forest(&["(A a)", "(A b)", "(A c)"], 2)];
    for (update, expected) in
        [(Update::BestRival, [-0.5, 0.0, 0.5]), (Update::AllViolated, [-0.25, -0.25, 0.5])]
    {
        let model = settings(|settings| settings.update = update)
            .fit(&forests, None, &Progress::new())
            .unwrap()
            .model;
        assert_eq!(model.scores(&forests[0]).unwrap(), expected);
    }
}

#[test]
fn a_tie_is_an_error_and_a_lone_gold_tree_is_right() {
    let model = PerceptronSettings::default().fit(&Vec::new(), None, &Progress::new()).unwrap().model;
    let forests = vec![
        forest(&["(A a)", "(A b)"], 0),
        forest(&["(A a)"], 0),
        Forest::from_trees([&tree("(A a)")], None).unwrap(),
    ];
    let tally = accuracy(&model, &forests, &Progress::new()).unwrap();
    assert_eq!((tally.correct, tally.total), (1, 2));
}

#[test]
fn cancelling_stops_the_training() {
    let progress = Progress::new();
    progress.cancel();
    let outcome = PerceptronSettings::default().fit(&vec![forest(&["(A a)", "(A b)"], 0)], None, &progress);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

#[test]
fn a_gold_position_beyond_the_candidates_is_refused() {
    let refusal = Forest::from_trees([&tree("(A a)"), &tree("(A b)")], Some(2)).unwrap_err();
    assert!(refusal.to_string().contains("gold must be below 2"), "{refusal}");
}

#[test]
fn accuracy_refuses_scores_that_are_missing_or_no_numbers() {
    struct Fixed(Vec<f64>);
    impl Utility for Fixed {
        type Scratch = ();

        fn score_into(&self, _: &Forest, (): &mut (), scores: &mut Vec<f64>) -> treewise_core::Result<()> {
            scores.clone_from(&self.0);
            Ok(())
        }
    }
    let forests = vec![forest(&["(A a)", "(A b)"], 0)];
    let measure = |scores: &[f64]| accuracy(&Fixed(scores.into()), &forests, &Progress::new());
    assert_eq!(measure(&[1.0, 0.0]).unwrap().correct, 1);
    assert!(measure(&[1.0]).is_err() && measure(&[f64::NAN; 2]).is_err());
}
