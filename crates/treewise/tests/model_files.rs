//! Saved models: those of each format version stay readable, and damaged ones are refused.

#[allow(dead_code, reason = "the checks of text are for properties.rs")]
use std::fs;

use serde_json::{Value, json};
use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_parse::attach::{Corpus, Inventory, Learner, Model, Settings};
use treewise_parse::rerank::Reranker;

use crate::checks::model_file::{ModelFile, Part, kept};
use crate::checks::models::{LIST, MODELS, load_and_use};

#[track_caller]
fn refusal(name: &str, bytes: &[u8]) -> String {
    load_and_use(name, bytes).expect_err("the file was accepted").to_string()
}

/// The smallest model of each kind.
fn one_of_each_kind() -> impl Iterator<Item = &'static (String, Vec<u8>)> {
    let kinds = MODELS.chunk_by(|one, next| one.0.split('-').next() == next.0.split('-').next());
    kinds.filter_map(|models| models.iter().min_by_key(|(_, bytes)| bytes.len()))
}

/// Every position of a small file. Of a large one, those in the header and at the end, and some between.
fn positions(bytes: &[u8]) -> impl Iterator<Item = usize> {
    let (length, header) = (bytes.len(), 8 + u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize);
    (0..length)
        .filter(move |&at| length < 6000 || at < header + 16 || at + 16 > length || at % (length / 100) == 0)
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

fn sample() -> Corpus {
    Corpus::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap().0
}

#[test]
fn kept_models_still_give_their_predictions() {
    for (name, _) in MODELS.iter().filter(|(name, _)| name.starts_with("attach")) {
        let model = Model::load(kept(&format!("{name}.model"))).unwrap();
        let found = json!(model.evaluate(&sample(), &Progress::new()).unwrap());
        let expected: Value =
            serde_json::from_slice(&fs::read(kept(&format!("{name}.json"))).unwrap()).unwrap();
        for key in ["paths", "rank_counts", "by_class", "anchor_errors"] {
            assert!(!found[key].is_null());
            assert_eq!(found[key], expected[key], "{name} {key}");
        }
    }
}

#[test]
fn the_built_in_model_passes_the_same_checks() {
    load_and_use("parser", treewise_english::PARSER).unwrap();
}

#[test]
fn a_model_comes_back_whole() {
    let (test, progress) = (sample(), Progress::new());
    let train = test.window(0, 40);
    let mut unusual = Settings::default();
    (unusual.pooled, unusual.reduce) = (true, false);
    (unusual.perceptron.normalize, unusual.perceptron.max_height) = (true, Some(3));
    (unusual.recursive.units, unusual.recursive.positions) = (40, 2);
    let file = tempfile::NamedTempFile::new().unwrap();
    for mut settings in [Settings::default(), unusual] {
        settings.recursive.max_epochs = Some(1);
        for &learner in Learner::ALL {
            let (model, _) = settings.fit(learner, &Inventory::new(&train), &train, None, &progress).unwrap();
            model.save(file.path()).unwrap();
            let loaded = Model::load(file.path()).unwrap();
            assert_eq!((loaded.learner(), loaded.settings()), (learner, &settings));
            assert_eq!(loaded.evaluate(&test, &progress).unwrap(), model.evaluate(&test, &progress).unwrap());
        }
    }
}

#[test]
fn a_refusal_says_what_is_wrong() {
    for (name, whole) in MODELS.iter() {
        load_and_use(name, whole).unwrap();
        let other_kind = if name.starts_with("kde") { "attach" } else { "kde" };
        assert!(refusal(other_kind, whole).contains(&format!("where \"{other_kind}\" is needed")));
        assert!(refusal(name, b"(S (NN tea) (NN time))").contains("not a treewise model"));
        let version = name.split('-').nth(1).unwrap_or("1");
        let newer = replaced(whole, &format!(r#"format_version\":{version}"#), r#"format_version\":7"#);
        assert!(refusal(name, &newer).contains("newer"));
        assert!(refusal(name, &[&whole[..], b"\n"].concat()).contains("bytes added"));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for (name, whole) in one_of_each_kind() {
        for length in positions(whole) {
            assert!(refusal(name, &whole[..length]).contains("cut short"), "{name} at {length}");
        }
    }
}

#[test]
fn no_altered_byte_goes_unnoticed() {
    for (name, whole) in one_of_each_kind() {
        let end_of =
            |text: &[u8]| whole.windows(text.len()).position(|own| own == text).unwrap() + text.len();
        let (mark, version) = (end_of(b"treewise"), end_of(br#"format_version\":"#));
        for at in positions(whole) {
            let mut altered = whole.clone();
            // JSON takes one blank for another.
            altered[at] = if whole[at] == b' ' { b'\t' } else { whole[at] ^ 1 };
            let found = refusal(name, &altered);
            let is_fitting = found.contains("damaged")
                || (at < 8 && found.contains("cut short"))
                || (at < mark && found.contains("not a treewise model"))
                || (at == version && found.contains("newer"));
            assert!(is_fitting, "{name} at {at}: {found}");
        }
    }
}

/// The fuzz target depends on this, and it pins the layout and the checksum.
#[test]
fn a_model_taken_apart_and_written_is_the_same_file() {
    for (name, whole) in MODELS.iter() {
        assert!(ModelFile::from_bytes(whole).to_bytes() == *whole, "{name}");
    }
}

/// The model `name` with one part changed, and with a right checksum.
fn altered(name: &str, part: &str, change: impl FnOnce(&mut Part)) -> Vec<u8> {
    let mut file = ModelFile::from_bytes(&MODELS.iter().find(|(own, _)| own == name).unwrap().1);
    change(file.parts.get_mut(part).unwrap());
    file.to_bytes()
}

fn with_value(name: &str, part: &str, pointer: &str, new: Value) -> Vec<u8> {
    altered(name, part, |part| match part {
        Part::Field(value) | Part::Json(value) => *value.pointer_mut(pointer).unwrap() = new,
        Part::Numbers(_, _, values) => values.fill(new.as_f64().unwrap()),
    })
}

#[test]
fn a_value_that_no_training_gives_is_refused() {
    for (name, part, pointer, new) in [
        ("attach-1-contextual", "contextual", "", json!(3e38)),
        ("attach-1-frequency", "settings", "/recursive/units", json!(0)),
        ("kde-1-anchored", "spans", "", json!(-3e38)),
        ("kde-1-anchored", "choice", "/grammar_weight", json!(-1.0)),
        ("kde-1-ridge", "settings", "/k_best", json!(u64::MAX)),
        ("predictor-1-recursive", "header", "/base_score/deviation", json!(0.0)),
        ("predictor-1-recursive", "encoding", "/target/deviation", json!(f64::MAX)),
        ("predictor-1-recursive", "encoding", "/features", json!([{"mean": 0.0, "deviation": 1.0}])),
        ("predictor-1-perceptron", "header", "/epochs", json!(u64::MAX)),
        ("predictor-1-perceptron", "decisions", "/0/steps", json!(u64::MAX)),
        ("rerank-1-recursive", "list_length", "", json!(u64::MAX)),
        ("checkpoint", "weights", "", json!(1e9)),
        ("checkpoint", "first_moments", "", json!(1e9)),
        ("checkpoint", "second_moments", "", json!(-1.0)),
    ] {
        let found = refusal(name, &with_value(name, part, pointer, new));
        assert!(found.contains("damaged") && !found.contains("checksum"), "{name} {part}: {found}");
    }
}

#[test]
fn no_tensor_may_hold_a_number_that_is_not_finite() {
    for (name, whole) in MODELS.iter() {
        for (part, contents) in ModelFile::from_bytes(whole).parts {
            let Part::Numbers(element, shape, mut values) = contents else { continue };
            let Some(last) = values.last_mut().filter(|_| element != safetensors::Dtype::U32) else {
                continue;
            };
            *last = f64::NAN;
            let bytes = altered(name, &part, |own| *own = Part::Numbers(element, shape, values));
            assert!(refusal(name, &bytes).contains(&format!("{part} holds a number that is not finite")));
        }
    }
}

#[test]
fn scores_that_overflow_are_an_error() {
    let name = "rerank-1-perceptron";
    for part in ["base_weight", "voter0.weights"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, with_value(name, part, "", json!(f64::MAX))).unwrap();
        let error = Reranker::load(&file).unwrap().scores(&LIST).expect_err(part);
        assert!(error.to_string().contains("overflow"), "{part}: {error}");
    }
}

#[test]
fn a_few_shared_nodes_cannot_stand_for_billions() {
    let name = "rerank-1-perceptron";
    let mut file = ModelFile::from_bytes(&fs::read(kept(&format!("{name}.model"))).unwrap());
    // A leaf, and then each node made of the one before it twice. All the roots are the last.
    let doublings = (0..24).flat_map(|node| [f64::from(node); 2]);
    let nodes = [u32::MAX.into(), 0.0].into_iter().chain(doublings).collect();
    file.parts.insert("voter0.nodes".into(), Part::Numbers(safetensors::Dtype::U32, vec![25, 2], nodes));
    let Some(Part::Numbers(_, _, roots)) = file.parts.get_mut("voter0.roots") else { panic!() };
    roots.fill(24.0);
    assert!(refusal(name, &file.to_bytes()).contains("stored trees of voter0 are malformed"));
}
