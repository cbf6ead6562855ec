//! Tables of two columns: a string, and the string to predict from it.

use std::path::Path;

use super::layout::{Record, TableLayout};
use crate::format::OnMalformed;
use crate::format::files::read_each;
use crate::format::locate::Locator;
use crate::{Fault, Place, Result};

const FIRST_NAMES: [&str; 7] = ["input", "in", "source", "src", "from", "x", "word"];
const SECOND_NAMES: [&str; 8] = ["output", "out", "target", "tgt", "trg", "to", "y", "label"];
/// The most rows of a title.
const ROWS_ABOVE_HEADER: usize = 5;

/// Pairs of an input and an output, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pairs {
    /// The pairs, in the order of the rows.
    pub pairs: Vec<(String, String)>,
    /// The malformed rows.
    pub skipped: Vec<Fault>,
    /// Files that were left out, and what was guessed.
    pub notes: Vec<String>,
}

impl Pairs {
    /// Reads CSV or TSV. The first row of two cells is a header if `has_header`, or if its names are
    /// such as `input` and `output`.
    pub fn read(paths: &[impl AsRef<Path>], has_header: bool, on_malformed: OnMalformed) -> Result<Self> {
        let mut whole = Self::default();
        for part in read_each(paths, &mut whole.notes, |text, name| {
            Self::parse(text, name, has_header, on_malformed)
        })? {
            whole.pairs.extend(part.pairs);
            whole.skipped.extend(part.skipped);
            whole.notes.extend(part.notes);
        }
        Ok(whole)
    }

    fn parse(text: &str, name: &str, has_header: bool, on_malformed: OnMalformed) -> Result<Self> {
        let mut rows: Vec<Record> = TableLayout::of_two_columns(text).records(text).collect();
        let is_among = |names: &[&str], cell: &str| names.iter().any(|name| name.eq_ignore_ascii_case(cell));
        let first = rows
            .iter()
            .take(ROWS_ABOVE_HEADER)
            .position(|row| row.cells.get(1).is_some_and(|cell| !cell.is_empty()));
        let mut read = Self::default();
        let mut columns = (0, 1);
        if let Some(header) = first.map(|position| rows[position].cells.clone()) {
            let are_names = |(input, output): (usize, usize)| {
                is_among(&FIRST_NAMES, &header[input]) && is_among(&SECOND_NAMES, &header[output])
            };
            columns = if are_names((1, 0)) { (1, 0) } else { columns };
            if has_header || are_names(columns) {
                rows.drain(..first.unwrap_or_default());
                // Files that were joined repeat it.
                rows.retain(|row| row.cells != header);
            } else {
                read.notes.push(format!("{name}: found no header, so {:?} is the first input", &header[0]));
            }
        }
        let mut locator = Locator::new(text, Place::new(name, 1));
        let pair = |Record { offset, cells, is_well_quoted }: &Record| {
            let cause = match cells.len() {
                _ if !is_well_quoted => {
                    "a cell of this row opens a quote that does not close at the cell's end".into()
                }
                count if count < 2 || cells.iter().skip(2).any(|cell| !cell.is_empty()) => {
                    format!(
                        "a row needs two cells, not {count}; a cell that holds the separator needs quotes"
                    )
                }
                _ => return Ok((cells[columns.0].to_owned(), cells[columns.1].to_owned())),
            };
            Err(locator.fault(*offset, cause))
        };
        read.pairs = on_malformed.sift(rows.iter().map(pair), &mut read.skipped)?;
        Ok(read)
    }
}
