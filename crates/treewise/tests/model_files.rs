//! Saved models: those of each format version stay readable, and damaged ones are refused.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::sample;
use treewise::Progress;
use treewise::attach::{Inventory, Learner, Model, Settings};

/// Never regenerate these: they stand for the files that users hold.
fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/models").join(name)
}

fn load(bytes: &[u8]) -> treewise::Result<Model> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    Model::load(file.path())
}

fn refusal(bytes: &[u8]) -> String {
    load(bytes).err().expect("the file was accepted").to_string()
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old.as_bytes()).unwrap();
    [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
}

#[test]
fn kept_models_still_give_their_predictions() {
    for name in ["attach-1-frequency", "attach-1-perceptron", "attach-1-recursive", "attach-1-contextual"] {
        let model = Model::load(&kept(&format!("{name}.model"))).unwrap();
        let found = serde_json::json!(model.evaluate(&sample(), &Progress::new()).unwrap());
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(kept(&format!("{name}.json"))).unwrap()).unwrap();
        for key in ["paths", "rank_counts", "by_class", "anchor_errors"] {
            assert!(!found[key].is_null());
            assert_eq!(found[key], expected[key], "{name} {key}");
        }
    }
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
        settings.recursive.max_epochs = 1;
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
    let whole = fs::read(kept("attach-1-recursive.model")).unwrap();
    for length in [0, 5, 100, whole.len() - 1] {
        assert!(refusal(&whole[..length]).contains("cut short"), "{length}");
    }
    assert!(refusal(b"(S (NN tea) (NN time))").contains("not a treewise model"));
    assert!(refusal(&replaced(&whole, r#"format_version\":1"#, r#"format_version\":7"#)).contains("newer"));
    assert!(refusal(&replaced(&whole, r#"\"NP\""#, r#"\"VP\""#)).contains("damaged"));
}

#[test]
fn no_altered_byte_goes_unnoticed() {
    let whole = fs::read(kept("attach-1-perceptron.model")).unwrap();
    for at in (0..whole.len()).step_by(37) {
        let mut altered = whole.clone();
        altered[at] ^= 1;
        assert!(load(&altered).is_err(), "byte {at}");
    }
}
