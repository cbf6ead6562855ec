//! A small word-by-word parser, and the tables that it writes.

use std::sync::LazyLock;

use treewise_core::Progress;
use treewise_core::format::{OnMalformed, Treebank};
use treewise_parse::incremental::{ParserSettings, TrainingTrees};

use super::Folder;

static MODEL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let (trees, _) = TrainingTrees::new(&Treebank::sample().unwrap(), OnMalformed::Stop).unwrap();
    let mut settings = ParserSettings::default();
    settings.epochs = 3;
    let folder = Folder::new();
    settings.fit(&trees, &Progress::new()).unwrap().save(folder.path("model")).unwrap();
    folder.read("model")
});

/// Runs `command` with the small model on a file that holds `content`.
pub(crate) fn read_with(command: &str, content: impl AsRef<[u8]>) -> String {
    with_parser(content).succeeds(&format!("{command} input --model model")).out
}

pub(crate) fn with_parser(input: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("model", &*MODEL);
    folder.write("input", input);
    folder
}

/// The cells under `name`, read as a CSV library does.
pub(crate) fn column(table: &str, name: &str) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().delimiter(b'\t').from_reader(table.as_bytes());
    let position = reader.headers().unwrap().iter().position(|header| header == name).unwrap();
    reader.records().map(|row| row.unwrap()[position].to_owned()).collect()
}

pub(crate) fn numbers(table: &str, name: &str) -> Vec<f64> {
    column(table, name).iter().map(|cell| cell.parse().unwrap()).collect()
}
