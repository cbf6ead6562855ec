//! The `config.json` of a transformer.

use std::fs;

use serde_json::{Map, Value};
use treewise_core::Progress;
use treewise_transformer::{Checkpoint, Precision, Transformer};

use super::model_file::kept;
use super::{assert_finite, sections};

/// The first section names a tiny checkpoint, and the second has keys that replace its own.
pub(super) fn checkpoints(text: &str) {
    let [architecture, changes] = sections(text);
    let tiny = fs::read_dir(kept("../../../treewise-transformer/tests/checkpoints")).unwrap();
    let original = tiny.map(Result::unwrap).find(|folder| folder.file_name() == architecture.trim());
    let (Some(original), Ok(changes)) = (original, serde_json::from_str::<Map<_, _>>(changes)) else {
        return;
    };
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::new());
    for file in fs::read_dir(original.path()).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let path = folder.path().join("config.json");
    let mut config: Map<_, _> = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    config.extend(changes);
    fs::write(path, Value::Object(config).to_string()).unwrap();

    let states = Checkpoint::open(folder.path().to_str().unwrap(), &progress).and_then(|checkpoint| {
        let depth = checkpoint.depth();
        Transformer::load(checkpoint, depth, Precision::Int8, &progress)?.states(&[&["A", "horse"]], &[depth])
    });
    assert_finite(states.iter().flatten().map(|&value| f64::from(value)));
}
