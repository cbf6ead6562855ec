//! Kept models give what they gave when they were saved. Never regenerate them or the transcript.

use std::fs;
use std::path::Path;

use crate::common::Folder;

fn with_kept_files() -> Folder {
    with_files_of("models")
}

fn with_files_of(kept: &str) -> Folder {
    let folder = Folder::new();
    for file in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../treewise/tests").join(kept)).unwrap()
    {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    folder
}

/// The word vectors of `kde-1-vectors` are in no file here, so it passes only if it holds them.
#[test]
fn the_transcript_still_holds() {
    check_transcript(&with_kept_files());
}

#[test]
fn so_does_that_of_the_models_with_encoders() {
    check_transcript(&with_files_of("encoder_models").with_checkpoints(&["roberta", "gpt2"]));
}

fn check_transcript(folder: &Folder) {
    let transcript = folder.text("transcript.txt");
    assert!(transcript.starts_with("$ "));
    for (line, expected) in transcript.split("$ ").skip(1).map(|run| run.split_once('\n').unwrap()) {
        let found = folder.succeeds(line).out;
        assert_eq!(found.lines().count(), expected.lines().count(), "{line}");
        for (found, expected) in found.lines().zip(expected.lines()) {
            // A later release may add columns.
            let mut cells = found.split('\t');
            for expected in expected.split('\t') {
                let cell = cells.next().unwrap();
                let numbers = cell.parse::<f64>().ok().zip(expected.parse::<f64>().ok());
                let is_close = numbers.is_some_and(|(found, expected)| (found - expected).abs() < 1e-3);
                assert!(is_close || cell == expected, "{line}: {found}");
            }
        }
    }
}

#[test]
fn a_graph_that_the_kernel_passes_over_does_not_spoil_the_file() {
    let folder = with_kept_files();
    folder.succeeds("train mixed-examples.jsonl --task regress --kernel sst(both,slot=2) -o own.model");
    let predictions = &folder.json("predict own.model mixed-examples.jsonl")["predictions"];
    assert_eq!(predictions.as_array().unwrap().len(), 8);
}
