//! Which files a list of paths stands for.

use std::path::Path;

use walkdir::WalkDir;

use super::path::{Input, ToInput};
use super::text::{Text, read_text};
use crate::format::malformed::Loaded;
use crate::{Error, Result, parallel};

const DOCUMENT_NAMES: [&str; 10] = [
    "readme",
    "license",
    "licence",
    "copying",
    "copyright",
    "notice",
    "citation",
    "changelog",
    "authors",
    "thumbs",
];
const DOCUMENT_EXTENSIONS: [&str; 5] = ["md", "rst", "pdf", "html", "bib"];
const DATA_EXTENSIONS: [&str; 14] = [
    "mrg", "ptb", "tree", "trees", "psd", "gld", "parse", "gz", "zst", "csv", "tsv", "jsonl", "conllu", "klp",
];

/// Gives `parse` the text of each data file under `paths`, on all threads.
pub(in crate::format) fn read_each<T: Send>(
    paths: &[impl ToInput],
    parse: impl Fn(&Text) -> Result<Loaded<T>> + Sync,
) -> Result<Loaded<T>> {
    let mut whole = Loaded::new([]);
    let mut parts = parallel::try_map(data_files(paths, &mut whole.notes)?, |file| {
        read_text(file).and_then(|text| Ok((parse(&text)?, text.note)))
    })?;
    whole.notes.extend(parts.iter_mut().filter_map(|(_, note)| note.take()));
    for (part, _) in parts {
        whole.items.extend(part.items);
        whole.skipped.extend(part.skipped);
        whole.notes.extend(part.notes);
    }
    Ok(whole)
}

/// Whether reading `input` would read `file`, which is a canonical path.
pub fn is_read_through(input: &Path, file: &Path) -> bool {
    let input = if input == "-" { Path::new("/dev/stdin") } else { input };
    // A folder that cannot be walked fails the run before anything is written.
    let files = data_files(&[input], &mut Vec::new()).unwrap_or_default();
    files.iter().any(|input| input.path.canonicalize().is_ok_and(|real| real == file))
}

/// The data files under `paths`, each folder's in name order. A file named outright is always kept.
fn data_files(paths: &[impl ToInput], notes: &mut Vec<String>) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for input in paths.iter().map(ToInput::to_input) {
        let path = &input.path;
        if !path.is_dir() {
            files.push(input);
            continue;
        }
        let found_before = files.len();
        let walk = WalkDir::new(path).follow_links(true).min_depth(1).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
            let entry = entry.map_err(|cause| Error::io(path, cause.into()))?;
            if entry.file_type().is_dir() {
                continue;
            }
            if is_document(entry.path()) {
                notes.push(format!("{}: passed over as documentation", entry.path().display()));
            } else {
                files.push(Input { path: entry.into_path(), ..input.clone() });
            }
        }
        if files.len() == found_before {
            return Err(Error::file(path, "this folder holds no data files"));
        }
    }
    Ok(files)
}

/// Includes editors' backups, which would count every tree twice.
fn is_hidden(name: &str) -> bool {
    let is_backup =
        name.ends_with('~') || name.ends_with(".bak") || (name.starts_with('#') && name.ends_with('#'));
    is_backup || name.starts_with('.') || name.starts_with("~$") || matches!(name, "__MACOSX" | "desktop.ini")
}

fn is_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let first_word = name.split(['.', '-', '_']).next().unwrap_or_default();
    // A corpus may well hold a notice.mrg or a citation_intent.tsv.
    DOCUMENT_EXTENSIONS.contains(&extension)
        || (DOCUMENT_NAMES.contains(&first_word) && !DATA_EXTENSIONS.contains(&extension))
}
