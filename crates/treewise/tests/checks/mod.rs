//! What must hold for any input. `properties.rs` and the fuzz targets in `fuzz/` both run these.
//!
//! `seeds/` holds inputs to start from, between lines of `=====`. Add each one that a fuzzer finds.

mod checkpoints;
mod examples;
mod grammars;
mod kernels;
pub(crate) mod model_file;
mod model_mutation;
pub(crate) mod models;
mod patterns;
mod rna;
mod text;
mod tools;
mod trees;
mod workbooks;

use std::fmt::Debug;
use std::io::Write;

use tempfile::NamedTempFile;
use treewise_core::format::OnMalformed;
use treewise_core::tree::Tree;
use treewise_core::{Error, Fault, Place, Result};

/// Runs the checks of `target`, which panic if one fails.
pub(crate) fn check(target: &str, input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    match target {
        "trees" => trees::trees(&text),
        "k_best" => trees::k_best(&text),
        "datasets" => examples::examples(&text),
        "grammars" => grammars::grammars(&text),
        "kernels" => kernels::kernels(&text),
        "studies" => text::studies(&as_read(&text)),
        "evalb" => tools::evalb(&as_read(&text)),
        "svm_light" => tools::svm_light(&as_read(&text)),
        "decoding" => text::decoding(input),
        "rna" => rna::rna(&as_read(&text)),
        "patterns" => patterns::patterns(&text),
        "checkpoints" => checkpoints::checkpoints(&text),
        "workbooks" => workbooks::workbooks(&text),
        "models" => model_mutation::models(input),
        _ => panic!("there is no target {target}"),
    }
}

/// Text that comes back from a file as it is.
fn as_read(text: &str) -> String {
    text.replace('\0', "").replace('\r', "\n").trim_start_matches('\u{feff}').into()
}

fn file_of(contents: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(contents.as_ref()).unwrap();
    file
}

/// The sections of an input that stands for several files, between lines of `---`.
fn sections<const COUNT: usize>(text: &str) -> [&str; COUNT] {
    let mut parts = text.splitn(COUNT, "---\n");
    [(); COUNT].map(|()| parts.next().unwrap_or_default())
}

/// The end of a line counts as inside.
#[track_caller]
fn assert_inside(place: &Place, text: &str) {
    let line = place.line.checked_sub(1).and_then(|index| text.split('\n').nth(index));
    let is_inside = line.is_some_and(|line| (1..=line.chars().count() + 1).contains(&place.column));
    assert!(is_inside, "{place} is outside the input");
}

#[track_caller]
fn assert_fault_inside(fault: &Fault, text: &str) {
    assert_inside(&fault.place, text);
    assert!(!fault.cause.is_empty() && fault.excerpt.get(fault.span.clone()).is_some(), "{fault:?}");
}

/// The value, or nothing if `text` was refused; any place in the refusal must be inside it.
#[track_caller]
fn accepted<T>(result: Result<T>, text: &str) -> Option<T> {
    if let Err(Error::Input(fault)) = &result {
        assert_fault_inside(fault, text);
    }
    result.ok()
}

/// The sound items. A reader that stops must do so at the first fault that it would otherwise skip.
#[track_caller]
fn read_both_ways<T: Debug>(text: &str, read: impl Fn(OnMalformed) -> Result<(T, Vec<Fault>)>) -> Option<T> {
    let stopped = read(OnMalformed::Stop);
    let Some((items, skipped)) = accepted(read(OnMalformed::Skip), text) else {
        assert!(accepted(stopped, text).is_none(), "refused only when skipping");
        return None;
    };
    skipped.iter().for_each(|fault| assert_fault_inside(fault, text));
    match (stopped, skipped.first()) {
        (Ok((all, _)), None) => assert_eq!(format!("{all:?}"), format!("{items:?}")),
        (Err(Error::Input(fault)), Some(first)) => {
            assert_eq!((fault.place.line, &fault.cause), (first.place.line, &first.cause))
        }
        (stopped, first) => panic!("stopping gives {stopped:?}, and skipping {first:?}"),
    }
    Some(items)
}

#[track_caller]
fn assert_reads_back(tree: &Tree) {
    assert_eq!(tree.to_string().parse::<Tree>().as_ref().ok(), Some(tree));
}

#[track_caller]
fn assert_finite(values: impl IntoIterator<Item = f64>) {
    for value in values {
        assert!(value.is_finite(), "a result is {value}");
    }
}
