//! The network's gradient, and the chart against the enumeration of all trees.

use std::collections::HashSet;
use std::sync::Arc;

use treewise_core::Progress;
use treewise_core::tree::Tree;
use treewise_encoder::{Direction, Encoder, NetworkSettings, PretrainedSettings};
use treewise_nn::simd::{floats, floats_mut};
use treewise_spans::{SpanModel, SpanParser};
use treewise_testing::{check_gradient, on_threads, tiny_checkpoint, tree};

pub(crate) fn encoder(architecture: &str) -> Arc<dyn Encoder> {
    Arc::new(PretrainedSettings::default().open(&tiny_checkpoint(architecture), &Progress::new()).unwrap())
}

pub(crate) fn settings(epochs: usize) -> NetworkSettings {
    let mut settings = NetworkSettings::default();
    (settings.epochs, settings.hidden) = (epochs, 64);
    settings
}

/// With a unary chain, a flat phrase, a single word, and a root over several phrases.
pub(crate) fn trees() -> Vec<Tree> {
    let texts = [
        "(S (NP (D The) (N horse)) (VP (V raced) (PP (P past) (NP (D the) (N barn)))) (. .))",
        "(S (VP (V Pay) (NP (D the) (N café) (N horse))))",
        "(NP (N Zoë))",
        "(ROOT (NP (N Zoë)) (VP (V fell)) (. .))",
    ];
    texts.map(tree).into()
}

pub(crate) fn words(tree: &Tree) -> Vec<&'static str> {
    tree.leaves().map(|word| word.as_str()).collect()
}

#[test]
fn the_gradient_is_right_through_all_layers() {
    for direction in [Direction::BothWays, Direction::Forwards] {
        let (mut model, _) =
            SpanModel::fit(&settings(1), (encoder("gpt2"), direction), &trees(), &Progress::new()).unwrap();
        let (start, gradient) = (model.network.weights.clone(), model.probe(&trees()).unwrap().1);
        let (gradient, mut checked) = (floats(&gradient), 0);
        // The steepest weight of each stretch, so that no layer is passed over.
        for (stretch, slopes) in gradient.chunks(512).enumerate() {
            let (place, &slope) = slopes
                .iter()
                .enumerate()
                .max_by(|first, second| first.1.abs().total_cmp(&second.1.abs()))
                .unwrap();
            let index = stretch * 512 + place;
            checked += usize::from(slope.abs() > 0.02);
            check_gradient(
                &format!("{direction:?}, weight {index}"),
                &[slope.into()],
                2e-3,
                0.01 + 0.05 * f64::from(slope.abs()),
                |shift| {
                    model.network.weights.clone_from(&start);
                    floats_mut(&mut model.network.weights)[index] += shift as f32;
                    model.probe(&trees()).unwrap().0
                },
            );
        }
        assert!(checked > gradient.len() / 512 / 2, "{checked}");
    }
}

#[test]
fn it_learns_its_trees_alike_on_any_number_of_threads() {
    let fit = || SpanParser::fit(encoder("roberta"), &settings(80), &trees(), &Progress::new()).unwrap();
    let ((parser, losses), (_, again)) = (on_threads(1, fit), on_threads(3, fit));
    assert_eq!(losses, again);
    for gold in trees() {
        let expected = if gold.root().label().as_str() == "ROOT" {
            gold.to_string().replace("ROOT", "TOP")
        } else {
            format!("(TOP {gold})")
        };
        assert_eq!(parser.k_best(&words(&gold), 1).unwrap()[0].tree.to_string(), expected);
    }
}

#[test]
fn the_k_best_are_all_trees_in_order_and_their_probabilities_sum_to_one() {
    let trees = ["(S (A a) (S (B b) (A a)))", "(T (S (B b)))", "(ROOT (A a) (B b))"].map(tree);
    let fit =
        |trees: &[Tree]| SpanParser::fit(encoder("bert"), &settings(1), trees, &Progress::new()).unwrap().0;
    let (rooted, flat) = (&fit(&trees[..2]), &fit(&trees));
    // With two tags and two chains, a word is a child in 6 ways. Two words are a row in 36 + 2·36 ways, and three
    // are several children in 108·6 + 6·72. Without a flat root in training, the sentence must be one phrase.
    let (one, three) = (&["a"][..], &["b", "a", "a"][..]);
    for (parser, words, count) in
        [(flat, one, 6), (flat, three, 3 * 1080), (rooted, one, 4), (rooted, three, 2 * 1080)]
    {
        let all = parser.k_best(words, 10_000).unwrap();
        assert_eq!(
            (all.len(), HashSet::<&Tree>::from_iter(all.iter().map(|parse| &parse.tree)).len()),
            (count, count)
        );
        assert!(all.is_sorted_by(|better, worse| better.score >= worse.score));
        assert!((all.iter().map(|parse| parse.score.exp()).sum::<f64>() - 1.0).abs() < 1e-4);
        let scores = |count: usize| {
            Vec::from_iter(parser.k_best(words, count).unwrap().iter().map(|parse| parse.score))
        };
        assert_eq!(scores(3), scores(count)[..3]);
    }
    assert!(rooted.k_best(&[], 3).unwrap().is_empty());
}

#[test]
fn a_sentence_may_be_longer_than_any_window_or_phrase() {
    let long = tree(&format!("(S {})", "(NP (D the) (N horse))".repeat(210)));
    let (parser, _) =
        SpanParser::fit(encoder("roberta"), &settings(1), std::slice::from_ref(&long), &Progress::new())
            .unwrap();
    let best = parser.k_best(&words(&long), 2).unwrap();
    assert!(best.iter().all(|parse| parse.tree.leaves().eq(long.leaves()) && parse.score.is_finite()));
    assert_eq!(best.len(), 2);
}
