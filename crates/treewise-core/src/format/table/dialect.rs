//! From delimited text to rows.

use csv::{ReaderBuilder, StringRecord};

use super::row::Row;
use crate::Place;
use crate::format::locate::Locator;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub(crate) separator: u8,
    /// Many programs write TSV without quoting, and a sentence may start with a quote.
    pub(crate) quoting: bool,
}

impl Dialect {
    /// Between tabs, quotes are text unless they pair up within cells throughout the file.
    pub(super) fn new(separator: u8, text: &str) -> Self {
        let spans_cells = |cell: &str| cell.contains('\n') && cell.contains('\t');
        let is_sound = |row: Row<'_>| row.is_well_quoted && !row.cells.iter().any(spans_cells);
        let is_in_doubt = separator == b'\t' && text.contains('"') && text.contains('\t');
        let quoting = !is_in_doubt || Self { separator, quoting: true }.rows(text, "").all(is_sound);
        Self { separator, quoting }
    }

    /// The rows of `text`, which their places call `name`.
    pub(super) fn rows<'a>(self, text: &'a str, name: &str) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let mut reader = ReaderBuilder::new()
            .delimiter(self.separator)
            .quoting(self.quoting)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let (mut record, mut locator) = (StringRecord::new(), Locator::new(text, Place::new(name, 1)));
        let rows = std::iter::from_fn(move || {
            let start = reader.position().byte() as usize;
            // Reading valid text from memory, with any number of cells, cannot fail.
            reader.read_record(&mut record).ok().filter(|&found| found)?;
            let source = text[start..reader.position().byte() as usize].trim_start_matches('\n');
            Some(Row {
                place: locator.place_of(source),
                source,
                cells: record.iter().map(|cell| cell.trim().trim_start_matches('\u{feff}')).collect(),
                is_well_quoted: !self.quoting || is_well_quoted(source, self.separator.into()),
            })
        });
        rows.filter(|row| row.filled() > 0)
    }
}

/// The CSV reader accepts any quoting, and would join the rows after a stray quote into one cell.
fn is_well_quoted(mut row: &str, separator: char) -> bool {
    loop {
        if row.starts_with('"') {
            // A doubled quote closes one part and opens the next.
            while let Some(part) = row.strip_prefix('"') {
                let Some((_, after)) = part.split_once('"') else { return false };
                row = after;
            }
            if !row.split(separator).next().unwrap_or_default().trim().is_empty() {
                return false;
            }
        }
        let Some((_, rest)) = row.split_once(separator) else { return true };
        row = rest;
    }
}
