//! Which files a list of paths stands for.

use std::path::Path;

use super::folder::files_in;
use super::path::{Input, ToInput};
use super::text::{Text, read_text, read_text_or_sheet};
use super::workbook::name_cells;
use crate::format::malformed::Loaded;
use crate::{Error, Fault, Result, parallel};

/// Gives `parse` the text of each data file under `paths`, on all threads.
pub(in crate::format) fn read_each<T: Send>(
    paths: &[impl ToInput],
    parse: impl Fn(&Text) -> Result<Loaded<T>> + Sync,
) -> Result<Loaded<T>> {
    gather(paths, false, |file| read_one(&file, &parse, |part| &mut part.skipped))
}

/// The same for a reader of plain text, which takes no workbook.
pub(in crate::format) fn read_each_text<T: Send>(
    paths: &[impl ToInput],
    parse: impl Fn(&Text) -> Result<Loaded<T>> + Sync,
) -> Result<Loaded<T>> {
    gather(paths, true, |file| parse(&read_text(file)?))
}

fn gather<T: Send>(
    paths: &[impl ToInput],
    is_text: bool,
    read: impl Fn(Input) -> Result<Loaded<T>> + Sync,
) -> Result<Loaded<T>> {
    let mut whole = Loaded::new([]);
    for part in parallel::try_map(data_files(paths, is_text, &mut whole.notes)?, read)? {
        whole.items.extend(part.items);
        whole.skipped.extend(part.skipped);
        whole.notes.extend(part.notes);
    }
    Ok(whole)
}

/// Gives `parse` the text of one file, or of a workbook's sheet. In a sheet, its error and the faults that it has
/// `skipped` get the names of their cells.
pub(in crate::format) fn read_one<T>(
    file: &Input,
    parse: impl FnOnce(&Text) -> Result<T>,
    skipped: fn(&mut T) -> &mut Vec<Fault>,
) -> Result<T> {
    let text = read_text_or_sheet(file)?;
    let mut parsed = parse(&text);
    match &mut parsed {
        Ok(parsed) if text.is_workbook => name_cells(&text, skipped(parsed)),
        Err(Error::Input(fault)) if text.is_workbook => name_cells(&text, [&mut **fault]),
        _ => {}
    }
    parsed
}

/// Whether reading `input` would read `file`, which is a canonical path.
pub fn is_read_through(input: &Path, file: &Path) -> bool {
    let input = if input == "-" { Path::new("/dev/stdin") } else { input };
    // A folder that cannot be walked fails the run before anything is written.
    let files =
        [false, true].map(|is_text| data_files(&[input], is_text, &mut Vec::new()).unwrap_or_default());
    files.iter().flatten().any(|input| input.path.canonicalize().is_ok_and(|real| real == file))
}

/// The data files under `paths`, each folder's in name order. A file named outright is always kept.
pub(in crate::format) fn data_files(
    paths: &[impl ToInput],
    is_text: bool,
    notes: &mut Vec<String>,
) -> Result<Vec<Input>> {
    let mut files = Vec::new();
    for input in paths.iter().map(ToInput::to_input) {
        if input.path.is_dir() {
            files.extend(files_in(&input, is_text, notes)?);
        } else {
            files.push(input);
        }
    }
    Ok(files)
}
