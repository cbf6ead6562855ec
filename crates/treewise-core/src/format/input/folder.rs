//! Which files of a folder are data.

use std::path::Path;

use walkdir::WalkDir;

use super::declared::{Format, ending};
use super::path::Input;
use crate::{Error, Result};

/// What systems, editors and version control keep beside a user's files: whole names, and starts of names.
const LITTER: [&str; 5] = ["__MACOSX", "desktop.ini", "Thumbs.db", ".DS_Store", ".ipynb_checkpoints"];
const LITTER_STARTS: [&str; 7] = ["._", "~$", ".~lock.", ".git", ".svn", ".hg", ".treewise-"];
/// In capitals, these name a document. In small letters, only the first four do.
const DOCUMENT_NAMES: [&str; 10] = [
    "README",
    "LICENSE",
    "LICENCE",
    "CHANGELOG",
    "COPYING",
    "COPYRIGHT",
    "NOTICE",
    "CITATION",
    "AUTHORS",
    "CONTRIBUTING",
];
const DOCUMENT_ENDINGS: [&str; 5] = ["md", "rst", "pdf", "html", "bib"];
/// What a treebank of Universal Dependencies has beside its CoNLL-U files.
const OF_A_RELEASE: [&str; 3] = ["stats.xml", "eval.log", "not-to-release"];

/// The data files in `folder` and below, in name order, for a reader of plain text or not. Each other file gets a note, unless it is litter.
pub(super) fn files_in(folder: &Input, is_text: bool, notes: &mut Vec<String>) -> Result<Vec<Input>> {
    let walk = WalkDir::new(&folder.path).follow_links(true).min_depth(1).sort_by_file_name();
    let (mut files, first_note) = (Vec::new(), notes.len());
    let entries = walk.into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        if LITTER.contains(&&*name) || LITTER_STARTS.iter().any(|start| name.starts_with(start)) {
            return false;
        }
        let kind = other_kind(entry.path(), &name, entry.file_type().is_dir(), is_text);
        let note = |kind| format!("{}: passed over as {kind}; to read it, name it", entry.path().display());
        notes.extend(kind.map(note));
        kind.is_none()
    });
    for entry in entries {
        let entry = entry.map_err(|cause| Error::io(&folder.path, cause.into()))?;
        if !entry.file_type().is_dir() {
            files.push(Input { path: entry.into_path(), ..folder.clone() });
        }
    }
    if files.is_empty() {
        let example = notes.get(first_note).map(|note| format!(" ({note})")).unwrap_or_default();
        return Err(Error::file(&folder.path, format!("this folder holds no data files{example}")));
    }
    Ok(files)
}

/// What an entry is, if it is no data.
fn other_kind(path: &Path, name: &str, is_folder: bool, is_text: bool) -> Option<&'static str> {
    let has_twin = |ending| path.with_extension(ending).is_file();
    if name.ends_with('~') || name.ends_with(".bak") || (name.starts_with('#') && name.ends_with('#')) {
        Some("a backup")
    } else if name.starts_with('.') {
        Some("hidden")
    } else if OF_A_RELEASE.contains(&name) {
        Some("no part of the treebank")
    } else if is_folder {
        None
    } else if name.ends_with(".txt") && !is_text && (has_twin("conllu") || has_twin("conllu.gz")) {
        Some("the raw text of a CoNLL-U file")
    } else if name.ends_with(".conllu") && is_text && has_twin("txt") {
        Some("the trees of a text")
    } else {
        is_document(path, name, is_text).then_some("documentation")
    }
}

/// A corpus may well hold a `notice.txt`, a `LICENSE_01.txt` or a `README.mrg`.
fn is_document(path: &Path, name: &str, is_text: bool) -> bool {
    let ending = ending(path).unwrap_or_default();
    let stem = name.split('.').next().unwrap_or_default();
    let (first, rest) = stem.split_once(['-', '_', ' ']).unwrap_or((stem, ""));
    let is_numbered = rest.parse::<u64>().is_ok() && name.matches('.').count() < 2;
    let is_named = DOCUMENT_NAMES.contains(&first)
        || first.eq_ignore_ascii_case("readme")
        || DOCUMENT_NAMES[..4].iter().any(|usual| usual.eq_ignore_ascii_case(stem));
    (DOCUMENT_ENDINGS.contains(&&*ending)
        && !(is_text && ending == "md" && stem.contains(char::is_lowercase)))
        || (is_named && !is_numbered && Format::of_path(path).is_none())
}
