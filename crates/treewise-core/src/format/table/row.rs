//! From delimited text to rows.

use csv::{ReaderBuilder, StringRecord};
use indexmap::IndexSet;

use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::tree::Label;
use crate::{Fault, Place};

/// A row that is not empty.
pub(crate) struct Row<'a> {
    pub(crate) place: Place,
    /// The file's text from the row's start to its end.
    pub(crate) source: &'a str,
    /// Without their quotes and outer spaces.
    pub(crate) cells: StringRecord,
    /// False if a cell opens a quote that does not close at its end.
    is_well_quoted: bool,
}

impl<'a> Row<'a> {
    /// Refuses a row that is badly quoted, has fewer cells than `min`, or fills any past `max`.
    /// The fault says that a row has `expected` cells.
    pub(crate) fn check_width(&self, min: usize, max: usize, expected: usize) -> Parsed<()> {
        let count = self.cells.len();
        let cause = if !self.is_well_quoted {
            "a cell of this row opens a quote that does not close at the cell's end".into()
        } else if count < min || self.cells.iter().skip(max).any(|cell| !cell.is_empty()) {
            format!(
                "this row has {count} cells, not {expected}; a cell that holds the separator needs quotes"
            )
        } else {
            return Ok(());
        };
        Err(Locator::new(self.source, self.place.clone()).fault(0, cause))
    }

    /// Where each cell is in `source`: all of it, or what precedes a quote within it.
    pub(crate) fn cell_sources(&self) -> Vec<&'a str> {
        let mut rest = self.source;
        let find = |cell: &str| {
            let verbatim = cell.split('"').next().unwrap_or_default();
            let (start, length) = rest.find(verbatim).map_or((0, 0), |start| (start, verbatim.len()));
            let slice;
            (slice, rest) = rest[start..].split_at(length);
            slice
        };
        self.cells.iter().map(find).collect()
    }

    /// Empty past the row's end.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// How many cells are not empty.
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(crate) fn used_width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cells[column].is_empty()).map_or(0, |last| last + 1)
    }

    /// The names in a header. An empty third one is `column3`.
    pub(crate) fn column_names(&self) -> Parsed<Vec<Label>> {
        let mut names = IndexSet::new();
        for (name, number) in self.cells.iter().zip(1..) {
            let name =
                if name.is_empty() { Label::new(&format!("column{number}")) } else { Label::new(name) };
            if !names.insert(name) {
                return Err(Fault::at(self.place.clone(), format!("two columns are called {name:?}")));
            }
        }
        Ok(names.into_iter().collect())
    }

    pub(crate) fn header_note(&self) -> String {
        format!("{}: took line {} as the header", self.place.source, self.place.line)
    }
}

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
