//! Each architecture against the transformers library. `benches/tiny_checkpoints.py` wrote both sides' files.

use serde::Deserialize;
use treewise_core::Progress;
use treewise_testing::tiny_checkpoint;
use treewise_transformer::{Checkpoint, LanguageModel, Passage, Precision, Transformer};

pub(crate) const BOTH_WAYS: [&str; 4] = ["bert", "distilbert", "roberta", "xlm-roberta"];
pub(crate) const CAUSAL: [&str; 3] = ["gpt2", "gpt_neox", "llama"];

/// The sentences have accents and emoji, and the last takes several windows.
#[derive(Deserialize)]
struct Expected {
    words: Vec<String>,
    states: Vec<f64>,
    #[serde(default)]
    predictions: Vec<f64>,
}

fn expected(architecture: &str) -> Vec<Expected> {
    serde_json::from_slice(&std::fs::read(tiny_checkpoint(architecture) + "/expected.json").unwrap()).unwrap()
}

pub(crate) fn transformer(architecture: &str, precision: Precision) -> Transformer {
    let progress = Progress::new();
    Transformer::load(
        Checkpoint::open(&tiny_checkpoint(architecture), &progress).unwrap(),
        2,
        precision,
        &progress,
    )
    .unwrap()
}

pub(crate) fn language_model(architecture: &str, precision: Precision) -> LanguageModel {
    LanguageModel::open(&tiny_checkpoint(architecture), precision, &Progress::new()).unwrap()
}

fn differences(found: impl Iterator<Item = f64>, expected: &[f64]) -> Vec<f64> {
    let found = Vec::from_iter(found);
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).map(|(found, expected)| (found - expected).abs()).collect()
}

fn is_close(differences: &[f64], precision: Precision) -> bool {
    let mean = differences.iter().sum::<f64>() / differences.len() as f64;
    if precision == Precision::Full {
        differences.iter().all(|&difference| difference < 5e-4)
    } else {
        mean < 0.1
    }
}

#[test]
fn hidden_states_are_those_of_the_transformers_library() {
    for (architecture, &precision) in BOTH_WAYS
        .iter()
        .chain(&CAUSAL)
        .flat_map(|name| Precision::ALL.iter().map(move |precision| (name, precision)))
    {
        let model = transformer(architecture, precision);
        for (Expected { words, states, .. }, number) in expected(architecture).iter().zip(0..) {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            assert!(number < 3 || model.windows(&words).unwrap().len() > 1);
            let differences =
                differences(model.states(&[&words], &[0, 2]).unwrap().into_iter().map(f64::from), states);
            assert!(
                is_close(&differences, precision),
                "{architecture} in {precision}, sentence {number}: {differences:?}"
            );
        }
    }
}

#[test]
fn surprisals_and_entropies_are_those_of_the_transformers_library() {
    for (architecture, &precision) in
        CAUSAL.iter().flat_map(|name| Precision::ALL.iter().map(move |precision| (name, precision)))
    {
        let model = language_model(architecture, precision);
        for Expected { words, predictions, .. } in expected(architecture) {
            let words = Vec::from_iter(words.iter().map(String::as_str));
            let found = model.reader().read(&[Passage { words: &words, continues: false }]).unwrap().concat();
            let differences = differences(
                found.iter().flat_map(|word| [word.surprisal, word.plain_sum, word.entropy]),
                &predictions,
            );
            assert!(is_close(&differences, precision), "{architecture} in {precision}: {differences:?}");
        }
    }
}

#[test]
fn tokens_are_read_in_ordinary_spelling() {
    let model = transformer("roberta", Precision::Full);
    let pieces = |text: &str| model.windows(&Vec::from_iter(text.split(' '))).unwrap().remove(0).0;
    assert_eq!(pieces("`` I ca n’t , '' -LRB- $ 1\\/2 -RRB-"), pieces("\"I can't,\" ($1/2)"));
    assert_eq!(pieces("cafe\u{301} a - b"), pieces("café a-b"));
    assert_ne!(pieces("a b"), pieces("ab"));
}

#[test]
fn a_special_piece_in_the_text_is_text() {
    let (pieces, _) = transformer("roberta", Precision::Full).windows(&["</s>", "<s>"]).unwrap().remove(0);
    assert!(pieces[1..pieces.len() - 1].iter().all(|&piece| piece > 3), "{pieces:?}");
}
