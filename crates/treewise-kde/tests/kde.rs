//! Kernel dependency estimation: the estimators against their equations, the pre-images, and strings.

use std::path::PathBuf;

use proptest::prelude::*;
use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Sentence, Treebank};
use treewise_core::tree::Tree;
use treewise_grammar::{RuleScores, Terminals};
use treewise_kde::{
    Estimator, Experiment, Filter, Generator, Model, PreImage, Saved, Settings, StringSettings, System, Unit,
};

fn papers_trees(count: usize) -> Vec<Tree> {
    let mut generator = Generator::of_task(treewise_kde::Task::Paper).unwrap();
    (generator.count, generator.max_words) = (count, 30);
    generator.generate(Filter::Natural, 0).unwrap()
}

fn settings(estimator: Estimator, penalty: f64) -> Settings {
    let mut settings = Experiment::of_paper().settings;
    (settings.estimation.estimator, settings.estimation.penalties) = (estimator, Some(vec![penalty]));
    settings
}

fn fit(settings: &Settings, trees: &[Tree]) -> Model {
    settings.fit(trees, None, &Progress::new()).unwrap().0
}

fn spectrum(first: &Tree, second: &Tree) -> f64 {
    let [first, second] = [first, second].map(|tree| tree.leaves().collect::<Vec<_>>());
    let shared = |n| {
        first.windows(n).map(|run| second.windows(n).filter(|found| *found == run).count()).sum::<usize>()
    };
    (2..=5).map(shared).sum::<usize>() as f64
}

/// The inner product of the counts of the rules above the tags.
fn shared_rules(first: &Tree, second: &Tree) -> f64 {
    let [first, second] = [first, second].map(|tree| {
        let phrases = tree.nodes().filter(|node| !node.is_leaf() && !node.is_preterminal());
        phrases
            .map(|node| (node.label(), node.children().map(|child| child.label()).collect()))
            .collect::<Vec<(_, Vec<_>)>>()
    });
    first.iter().map(|rule| second.iter().filter(|found| *found == rule).count()).sum::<usize>() as f64
}

/// (K + μI)⁻¹ k(x), by Gauss and Jordan.
fn weights_of(trees: &[Tree], input: &Tree, penalty: f64) -> Vec<f64> {
    let row =
        |left: &Tree| trees.iter().chain([input]).map(|right| spectrum(left, right)).collect::<Vec<_>>();
    let mut rows: Vec<_> = trees.iter().map(row).collect();
    (0..rows.len()).for_each(|index| rows[index][index] += penalty);
    for index in 0..rows.len() {
        let pivot: Vec<f64> = rows[index].iter().map(|value| value / rows[index][index]).collect();
        for row in &mut rows {
            let factor = row[index];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[index] = pivot;
    }
    rows.iter().map(|row| row[trees.len()]).collect()
}

fn candidates(model: &Model, tree: &Tree) -> Vec<Tree> {
    let parses = model.parser().k_best(&Sentence::of_tree(tree), 6, &RuleScores::default()).unwrap();
    parses.into_iter().map(|parse| parse.tree).collect()
}

#[test]
fn ridge_gives_the_distances_of_equations_1_to_4() {
    let trees = papers_trees(70);
    let (train, test) = trees.split_at(60);
    let mut with_kernel = settings(Estimator::Ridge, 3.0);
    let by_counts = fit(&with_kernel, train);
    with_kernel.output_kernel = Some("sst(lambda=1, height=1, normalize=false)".into());
    let by_kernel = fit(&with_kernel, train);
    let with_words = |first: &Tree, second: &Tree| {
        let shared = first.leaves().map(|word| second.leaves().filter(|found| *found == word).count());
        shared_rules(first, second) + shared.sum::<usize>() as f64
    };
    for tree in test {
        let (weights, candidates) = (weights_of(train, tree, 3.0), candidates(&by_counts, tree));
        let along = |kernel: &dyn Fn(&Tree, &Tree) -> f64, tree: &Tree| {
            train.iter().zip(&weights).map(|(basis, weight)| weight * kernel(basis, tree)).sum::<f64>()
        };
        let squared_norm: f64 =
            train.iter().zip(&weights).map(|(basis, weight)| weight * along(&shared_rules, basis)).sum();
        let [counted, kernelled] = [&by_counts, &by_kernel]
            .map(|model| model.nearest(&Sentence::of_tree(tree), &candidates).unwrap());
        for (number, parse) in candidates.iter().enumerate() {
            let expected = shared_rules(parse, parse) - 2.0 * along(&shared_rules, parse) + squared_norm;
            assert!((counted.1[number] - expected).abs() < 1e-3, "{counted:?} {expected}");
            assert!(
                (kernelled.1[number] - with_words(parse, parse) + 2.0 * along(&with_words, parse)).abs()
                    < 1e-3
            );
            assert!(counted.1[counted.0] <= counted.1[number] + 1e-6);
        }
    }
}

fn f1_of(experiment: &Experiment, trees: &[Tree]) -> Vec<f64> {
    let (train, test) = trees.split_at(300);
    experiment.run(train, None, test, &Progress::new()).unwrap().runs.iter().map(|run| run.f1).collect()
}

#[test]
fn every_estimator_and_pre_image_beats_the_grammar_alone() {
    let trees = papers_trees(450);
    let mut experiment = Experiment::of_paper();
    let [plain, ridge, anchored] = f1_of(&experiment, &trees)[..] else { panic!() };
    assert!(ridge > plain + 5.0 && anchored > 99.0, "{plain} {ridge} {anchored}");
    experiment.systems = vec![System::Kde];
    for (estimator, pre_image, rank) in [
        (Estimator::Softmax, PreImage::Viterbi, 3000),
        (Estimator::Softmax, PreImage::Nearest, 3000),
        (Estimator::MaxMargin, PreImage::Viterbi, 3000),
        (Estimator::Ridge, PreImage::Brackets, 3000),
        (Estimator::Ridge, PreImage::Nearest, 3000),
        (Estimator::Ridge, PreImage::Viterbi, 150),
    ] {
        let settings = &mut experiment.settings;
        (settings.estimation.estimator, settings.pre_image, settings.estimation.rank) =
            (estimator, pre_image, rank);
        let f1 = f1_of(&experiment, &trees)[0];
        assert!(f1 > plain + 3.0, "{estimator:?} {pre_image:?} {rank}: {f1} against {plain}");
    }
}

#[test]
fn the_anchored_model_helps_on_english_with_tags_and_without() {
    let mut experiment = Experiment::default();
    (experiment.systems, experiment.settings.grammar_weights) =
        (vec![System::Scfg, System::Anchored], Some(vec![1.0]));
    let trees =
        experiment.settings.induction.prepare(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap().0;
    let (test, train): (Vec<_>, Vec<_>) = trees.into_iter().zip(0..).partition(|(_, number)| number % 4 == 0);
    let [test, train] = [test, train].map(|part| part.into_iter().map(|(tree, _)| tree).collect::<Vec<_>>());
    for terminals in [Terminals::Tags, Terminals::Words] {
        experiment.settings.induction.terminals = terminals;
        let contrast = &experiment.run(&train, None, &test, &Progress::new()).unwrap().contrasts[0];
        assert!(contrast.test.difference > 1.0, "{terminals:?} {contrast:?}");
    }
}

#[test]
fn the_filters_keep_one_tree_of_each_kind() {
    let mut generator = Generator::of_task(treewise_kde::Task::Paper).unwrap();
    generator.count = 80;
    let pairs = |trees: Vec<Tree>, are_alike: &dyn Fn(&Tree, &Tree) -> bool| {
        assert!(trees.iter().all(|tree| !tree.to_string().contains(['v', 'w'])));
        trees
            .iter()
            .map(|tree| trees.iter().filter(|second| are_alike(tree, second)).count() - 1)
            .sum::<usize>()
    };
    let same_counts = |first: &Tree, second: &Tree| {
        shared_rules(first, first) + shared_rules(second, second) == 2.0 * shared_rules(first, second)
    };
    let generate = |filter| generator.generate(filter, 3).unwrap();
    assert_eq!(pairs(generate(Filter::Natural), &|first, second| first.leaves().eq(second.leaves())), 0);
    assert!(pairs(generate(Filter::Natural), &same_counts) > 0);
    assert_eq!(pairs(generate(Filter::Unique), &same_counts), 0);
    let mut small = Generator::new("S -> 'a' | 'b'".parse().unwrap());
    small.count = 3;
    assert!(small.generate(Filter::Natural, 0).unwrap_err().to_string().contains("only 2 different trees"));
}

#[test]
fn the_approximation_is_announced() {
    let mut settings = settings(Estimator::Ridge, 1.0);
    settings.estimation.rank = 20;
    let said = |count| settings.fit(&papers_trees(count), None, &Progress::new()).unwrap().1.approximation;
    assert!(said(20).is_none() && said(21).unwrap().contains("21 examples is approximated at rank 20"));
}

#[test]
fn strings_that_were_never_seen_are_predicted() {
    let words = ["one", "two", "three", "four", "five"];
    let triples = (0..125)
        .map(|code| [code / 25, code / 5 % 5, code % 5])
        .filter(|[a, b, c]| a != b && b != c && a != c);
    let pairs = triples.map(|digits| {
        (digits.map(|digit| digit.to_string()).join(" "), digits.map(|digit| words[4 - digit]).join(" "))
    });
    let (test, train): (Vec<_>, Vec<_>) =
        pairs.partition(|(input, _)| ["0 1 2", "3 1 4", "4 2 0"].contains(&&**input));
    let mut settings = StringSettings::default();
    settings.unit = Unit::Word;
    let model = settings.fit(&train, None, &Progress::new()).unwrap().0;
    test.iter().for_each(|(input, output)| assert_eq!(model.predict(input).unwrap(), *output));
}

proptest! {
    #![proptest_config(treewise_testing::cases(256))]

    /// With a single pair and next to no penalty, the predicted counts are those of its output.
    #[test]
    fn a_string_is_recovered_from_its_counts(text in "[abc]{0,30}", order in 2..6usize) {
        let mut settings = StringSettings::default();
        (settings.order, settings.estimation.penalties) = (order, Some(vec![1e-6]));
        let model = settings.fit(&[("x".into(), text.clone())], None, &Progress::new()).unwrap().0;
        let found = model.predict("x").unwrap();
        let grams = |text: &str| {
            let marked = format!("{}{text}>", "<".repeat(order - 1));
            let mut grams: Vec<_> = marked.as_bytes().windows(order).map(<[u8]>::to_vec).collect();
            grams.sort();
            grams
        };
        prop_assert_eq!(grams(&found), grams(&text));
        // Only a repeated run of k − 1 units leaves a choice.
        let runs: Vec<_> = text.as_bytes().windows(order - 1).collect();
        if runs.iter().enumerate().all(|(position, run)| !runs[..position].contains(run)) {
            prop_assert_eq!(found, text);
        }
    }
}

fn kept(name: &str) -> PathBuf {
    treewise_testing::kept_models().join(name)
}

#[test]
fn a_model_comes_back_whole() {
    let (trees, file) = (papers_trees(50), tempfile::NamedTempFile::new().unwrap());
    let mut unusual = settings(Estimator::Softmax, 2.0);
    (unusual.output_kernel, unusual.pre_image, unusual.estimation.rank) =
        (Some("pt".into()), PreImage::Nearest, 20);
    for settings in [settings(Estimator::Anchored, 1.0), settings(Estimator::MaxMargin, 1.0), unusual] {
        let model = fit(&settings, &trees[..40]);
        model.save(file.path()).unwrap();
        let Saved::Trees(loaded) = Saved::load(file.path(), &Default::default(), &Progress::new()).unwrap()
        else {
            panic!()
        };
        assert_eq!(*loaded.settings(), settings);
        for sentence in trees[40..].iter().map(Sentence::of_tree) {
            let [before, after] = [&model, &loaded].map(|model| model.parse(&sentence).unwrap());
            assert_eq!((before.tree, before.log_score), (after.tree, after.log_score));
        }
    }
}

/// Never regenerate these: they stand for the files that users hold.
#[test]
fn kept_models_still_give_their_predictions() {
    let lines = |name: &str| std::fs::read_to_string(kept(&format!("{name}.tsv"))).unwrap();
    for name in ["kde-1-anchored", "kde-1-ridge", "kde-1-softmax", "kde-1-strings", "kde-2-grammar"] {
        let (saved, lines) = (
            Saved::load(kept(&format!("{name}.model")), &Default::default(), &Progress::new()).unwrap(),
            lines(name),
        );
        assert!(lines.lines().count() > 2);
        for (first, second) in lines.lines().map(|line| line.split_once('\t').unwrap()) {
            match &saved {
                Saved::Strings(model) => assert_eq!(model.predict(first).unwrap(), second),
                Saved::Spans(_) => panic!("{name} has no encoder"),
                Saved::Trees(model) => {
                    let prediction = model.parse(&Sentence::of_tree(&second.parse().unwrap())).unwrap();
                    assert_eq!(prediction.tree.to_string(), second);
                    assert!((prediction.log_score - first.parse::<f64>().unwrap()).abs() < 1e-4, "{name}");
                }
            }
        }
    }
}
