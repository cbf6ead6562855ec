//! Workbooks. An input holds the parts of the zip file, between lines of `---`, each under its name.

use std::io::Write;

use tempfile::NamedTempFile;
use treewise_core::format::{Columns, Dataset, OnMalformed, Stimuli};
use zip::write::SimpleFileOptions;

use super::examples::assert_sound;

pub(super) fn workbooks(text: &str) {
    let mut zip = zip::ZipWriter::new(NamedTempFile::new().unwrap());
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, content) in text.split("\n---\n").filter_map(|part| part.split_once('\n')) {
        // It refuses a name that has come before.
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(content.as_bytes()).unwrap();
        }
    }
    let file = zip.finish().unwrap();
    if let Ok(read) = Dataset::read(&[&file], &Columns::default(), OnMalformed::Skip) {
        let views = read.examples.iter().flat_map(|example| &example.views);
        views.flat_map(|view| &view.items).for_each(assert_sound);
    }
    if let Ok(study) = Stimuli::read_study(&[&file], "tree", &[] as &[&str]) {
        assert!(study.rows.iter().all(|row| row.cells.len() == study.columns.len()));
    }
}
