//! The trees, or the RNA, that a model learns from and is measured on.

use std::path::PathBuf;

use treewise_core::format::{OnMalformed, Structures};
use treewise_core::tree::Tree;
use treewise_core::{Fault, Result};
use treewise_kde::Settings;

use crate::failure::Outcome;
use crate::input::{Reading, explain, report_reading, report_skipped, report_wordless};

/// The `settings` learn from them whether they are for RNA.
pub(super) fn training_trees(
    reading: &Reading,
    paths: &[PathBuf],
    settings: &mut Settings,
) -> Outcome<Vec<Tree>> {
    let read = structures(reading, paths, settings)?;
    prepared(reading, &read, |on_malformed| settings.prepare_training(&read, on_malformed))
}

pub(super) fn other_trees(reading: &Reading, paths: &[PathBuf], settings: &Settings) -> Outcome<Vec<Tree>> {
    let read = structures(reading, paths, settings)?;
    prepared(reading, &read, |on_malformed| settings.prepare(&read, on_malformed))
}

fn structures(reading: &Reading, paths: &[PathBuf], settings: &Settings) -> Outcome<Structures> {
    let read =
        Structures::read(&reading.files.inputs(paths), &settings.has_terminal(), reading.on_malformed());
    read.map_err(explain).inspect(|read| report_reading(&read.treebank.notes, &read.treebank.skipped))
}

fn prepared(
    reading: &Reading,
    read: &Structures,
    prepare: impl FnOnce(OnMalformed) -> Result<(Vec<Tree>, Vec<Fault>)>,
) -> Outcome<Vec<Tree>> {
    let (trees, skipped) = prepare(reading.on_malformed()).map_err(explain)?;
    report_skipped(&skipped);
    report_wordless(read.treebank.trees.len() - trees.len() - skipped.len());
    Ok(trees)
}
