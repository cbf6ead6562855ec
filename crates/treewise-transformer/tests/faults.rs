//! Damaged and unsupported checkpoints are refused by name.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use treewise_core::{Progress, Result};
use treewise_testing::tiny_checkpoint;
use treewise_transformer::{Checkpoint, LanguageModel, Precision, Transformer};

/// Runs a copy of a checkpoint after `change` has had its folder.
fn run_changed(architecture: &str, change: impl FnOnce(&Path)) -> Result<u32> {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::new());
    for file in fs::read_dir(tiny_checkpoint(architecture)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    change(folder.path());
    let checkpoint = Checkpoint::open(folder.path().to_str().unwrap(), &progress)?;
    let depth = checkpoint.depth();
    let model = Transformer::load(checkpoint, depth, Precision::Int8, &progress)?;
    model.states(&[&["The", "horse", "."]], &[depth]).map(|_| model.source().checksum)
}

fn configured(architecture: &str, key: &str, value: &Value) -> Result<u32> {
    run_changed(architecture, |folder| {
        let mut config: Value =
            serde_json::from_slice(&fs::read(folder.join("config.json")).unwrap()).unwrap();
        config[key] = value.clone();
        fs::write(folder.join("config.json"), config.to_string()).unwrap();
    })
}

fn edited(file: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Result<u32> {
    run_changed("gpt2", |folder| {
        let mut bytes = fs::read(folder.join(file)).unwrap();
        edit(&mut bytes);
        fs::write(folder.join(file), bytes).unwrap();
    })
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, cause: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn what_is_not_supported_is_named() {
    assert_refused(
        configured("gpt2", "model_type", &json!("t5")),
        "the architecture \"t5\" is not supported",
    );
    assert_refused(configured("bert", "position_embedding_type", &json!("relative_key")), "relative_key");
    assert_refused(configured("bert", "hidden_act", &json!("mish")), "\"mish\" is not supported");
    assert_refused(
        configured("llama", "rope_scaling", &json!({"rope_type": "yarn"})),
        "\"yarn\" is not supported",
    );
    assert_refused(
        LanguageModel::open(&tiny_checkpoint("bert"), Precision::Full, &Progress::new()),
        "both directions",
    );
    assert_refused(Checkpoint::open("./no such folder", &Progress::new()), "there is no such folder");
}

#[test]
fn damaged_files_are_named() {
    const WEIGHTS: &str = "model.safetensors";
    assert_refused(
        edited(WEIGHTS, |bytes| bytes.truncate(bytes.len() - 1)),
        "model.safetensors: this file is cut short",
    );
    assert_refused(edited(WEIGHTS, |bytes| bytes.truncate(100)), "cut short");
    assert_refused(edited(WEIGHTS, |bytes| *bytes = b"version https://git-lfs".into()), "git lfs pull");
    assert_refused(edited(WEIGHTS, |bytes| bytes[9] = b'!'), "damaged");
    assert_refused(
        edited(WEIGHTS, |bytes| bytes.iter_mut().rev().take(20_000).for_each(|byte| *byte = 255)),
        "not finite",
    );
    assert_refused(
        edited("tokenizer.json", |bytes| bytes.truncate(500)),
        "tokenizer.json: this tokeniser is damaged",
    );
    let normalizer = r#""normalizer":{"type":"Precompiled","precompiled_charsmap":"AAAA"}"#;
    let spoil = |bytes: &mut Vec<u8>| {
        *bytes = String::from_utf8_lossy(bytes).replace(r#""normalizer":null"#, normalizer).into()
    };
    assert_refused(edited("tokenizer.json", spoil), "this tokeniser is damaged");
    assert_refused(configured("llama", "attention_bias", &json!(true)), "q_proj.bias is missing");
    assert_refused(edited("config.json", Vec::clear), "config.json: this file is damaged");
    assert_refused(
        run_changed("gpt2", |folder| fs::remove_file(folder.join(WEIGHTS)).unwrap()),
        "has no model.safetensors",
    );
    assert_refused(configured("gpt2", "n_embd", &json!(32)), "where its config.json says");
}

#[test]
fn no_size_in_a_configuration_causes_a_panic() {
    let mut refusals = 0;
    for architecture in ["roberta", "distilbert", "gpt2", "gpt_neox", "llama"] {
        let config: Value =
            serde_json::from_slice(&fs::read(tiny_checkpoint(architecture) + "/config.json").unwrap())
                .unwrap();
        for (key, _) in config.as_object().unwrap().iter().filter(|(_, value)| value.is_number()) {
            for value in [
                json!(0),
                json!(1),
                json!(3),
                json!(8),
                json!(-1),
                json!(1 << 24),
                json!(1e300),
                json!("2"),
                Value::Null,
            ] {
                refusals += usize::from(configured(architecture, key, &value).is_err());
            }
        }
    }
    assert!(refusals > 200, "{refusals}");
}

#[test]
fn the_checksum_follows_the_weights_and_not_the_folder() {
    let checksum = edited("model.safetensors", |_| {}).unwrap();
    assert_eq!(checksum, edited("model.safetensors", |_| {}).unwrap());
    assert_ne!(
        checksum,
        edited("model.safetensors", |bytes| *bytes.iter_mut().nth_back(3).unwrap() ^= 1).unwrap()
    );
}
