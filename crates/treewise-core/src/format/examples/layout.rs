//! How a table is laid out: its separator, its quoting and its header.

use csv::{ReaderBuilder, StringRecord};

use super::cells::looks_like_tree;
use super::columns::is_usual_name;
use super::table::MISSING;
use crate::Fault;
use crate::example::parse_number;
use crate::format::locate::Locator;

const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
pub(super) const ROWS_TO_ASK: usize = 40;

/// A row that is not empty.
#[derive(Clone)]
pub(in crate::format) struct Record {
    pub(in crate::format) offset: usize,
    pub(super) end: usize,
    pub(in crate::format) cells: StringRecord,
    /// False if a cell opens a quote that does not close at its end.
    pub(super) is_well_quoted: bool,
}

impl Record {
    /// Refuses a row that is badly quoted, has fewer cells than `least`, or fills any past `most`.
    /// The fault says that a row has `usual` cells.
    pub(in crate::format) fn check(
        &self,
        least: usize,
        most: usize,
        usual: usize,
        locator: &mut Locator<'_>,
    ) -> Result<(), Fault> {
        let count = self.cells.len();
        let cause = if !self.is_well_quoted {
            "a cell of this row opens a quote that does not close at the cell's end".into()
        } else if count < least || self.cells.iter().skip(most).any(|cell| !cell.is_empty()) {
            format!("this row has {count} cells, not {usual}; a cell that holds the separator needs quotes")
        } else {
            return Ok(());
        };
        Err(locator.fault(self.offset, cause))
    }

    /// Where each cell is in `text`: all of it, or what precedes a quote within it.
    pub(in crate::format) fn slices<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut rest = &text[self.offset..self.end];
        let find = |cell: &str| {
            let verbatim = cell.split('"').next().unwrap_or_default();
            let (start, length) = rest.find(verbatim).map_or((0, 0), |start| (start, verbatim.len()));
            let slice;
            (slice, rest) = rest[start..].split_at(length);
            slice
        };
        self.cells.iter().map(find).collect()
    }

    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Removes the header at `position` from `rows`, and the title above it.
pub(in crate::format) fn take_header(rows: &mut Vec<Record>, position: usize, text: &str) -> Record {
    let mut header = rows[position].clone();
    rows.drain(..=position);
    // Files that were joined repeat it; but in a single column, that is as likely a word.
    rows.retain(|row| {
        row.cells != header.cells || (header.filled() == 1 && !is_usual_name(&header.cells[0]))
    });
    // R's write.table numbers the rows, in quotes, and has no cell for that column in the header.
    let is_numbered = |row: &Record| {
        row.cells.len() == header.cells.len() + 1
            && row.cells[0].parse::<u64>().is_ok()
            && text[row.offset..].starts_with('"')
    };
    if rows.iter().all(is_numbered) && rows.iter().any(|row| !row.cells[header.cells.len()].is_empty()) {
        header.cells = [""].into_iter().chain(&header.cells).collect();
    }
    header
}

pub(in crate::format) struct TableLayout {
    pub(super) separator: u8,
    /// Many programs write TSV without quoting, and a sentence may start with a quote.
    pub(super) quoting: bool,
    /// The header's position among the records.
    pub(super) header: Option<usize>,
    pub(in crate::format) holds_trees: bool,
}

impl TableLayout {
    /// Of the separators that set a tree apart, the one under which most rows are alike.
    pub(in crate::format) fn find(text: &str) -> Option<Self> {
        let samples = SEPARATORS.map(|separator| {
            let layout = Self::separated_by(separator, text);
            let rows: Vec<Record> = layout.records(text).take(ROWS_TO_ASK).collect();
            (layout, rows)
        });
        let with_trees = samples.iter().filter_map(|(layout, rows)| layout.with_trees(rows));
        let best = with_trees.rev().max_by_key(|(_, alike)| *alike).map(|(layout, _)| layout);
        best.or_else(|| samples.iter().find_map(|(layout, rows)| layout.without_trees(rows)))
    }

    /// With the first separator under which the first rows have the most `merit`.
    pub(in crate::format) fn with_best_separator<T: Ord>(text: &str, merit: impl Fn(&[Record]) -> T) -> Self {
        let merit = |&separator: &u8| {
            merit(&Self::separated_by(separator, text).records(text).take(ROWS_TO_ASK).collect::<Vec<_>>())
        };
        Self::separated_by(SEPARATORS.into_iter().rev().max_by_key(merit).unwrap_or(b'\t'), text)
    }

    fn separated_by(separator: u8, text: &str) -> Self {
        let mut layout = Self { separator, quoting: true, header: None, holds_trees: false };
        let spans_cells = |cell: &str| cell.contains('\n') && cell.contains('\t');
        if separator == b'\t' && text.contains('"') && text.contains('\t') {
            layout.quoting =
                layout.records(text).all(|row| row.is_well_quoted && !row.cells.iter().any(spans_cells));
        }
        layout
    }

    /// The header is the likeliest row above the first tree; the rows above the header are a title.
    fn with_trees(&self, rows: &[Record]) -> Option<(Self, usize)> {
        let (first_tree, column) = rows
            .iter()
            .enumerate()
            .find_map(|(row, record)| Some((row, record.cells.iter().position(looks_like_tree)?)))?;
        let width = rows[first_tree].cells.len();
        let can_be_header = |&row: &usize| {
            let cells = &rows[row].cells;
            let names_the_trees = cells.get(column).is_some_and(|name| match width {
                1 => cells.len() == 1 && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'),
                _ => !name.is_empty() && (column > 0 || rows[row].filled() > 1),
            });
            (names_the_trees || rows[row].filled() > 1) && !cells.iter().any(|cell| cell.starts_with('('))
        };
        let is_value =
            |cell: &str| !cell.is_empty() && (MISSING.contains(&cell) || parse_number(cell).is_some());
        let likelihood = |&row: &usize| {
            let cells = || rows[row].cells.iter();
            (cells().any(is_usual_name), rows[row].filled(), !cells().any(is_value))
        };
        let header = (0..first_tree).filter(can_be_header).max_by_key(likelihood);
        let alike = rows.iter().filter(|row| row.cells.len() == width).count();
        let is_table = width > 1
            || (header.is_some_and(|header| rows[header].cells.len() == 1) && self.separator == b'\t');
        is_table.then_some((Self { header, holds_trees: true, ..*self }, if width > 1 { alike } else { 0 }))
    }

    fn without_trees(&self, rows: &[Record]) -> Option<Self> {
        let widest = rows.iter().map(Record::filled).max().filter(|&widest| widest > 1)?;
        let header = rows.iter().position(|row| row.filled() + 1 >= widest && row.filled() > 1)?;
        let alike = rows[header..].iter().filter(|row| row.cells.len() == rows[header].cells.len()).count();
        (alike > 1 && 2 * alike > rows.len() - header).then_some(Self { header: Some(header), ..*self })
    }

    pub(in crate::format) fn records<'a>(&self, text: &'a str) -> impl Iterator<Item = Record> + use<'a> {
        let (separator, quoting) = (char::from(self.separator), self.quoting);
        let mut builder = ReaderBuilder::new();
        let mut reader = builder
            .delimiter(self.separator)
            .quoting(quoting)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut row = StringRecord::new();
        let records = std::iter::from_fn(move || {
            let start = reader.position().byte() as usize;
            // Reading valid text from memory, with any number of cells, cannot fail.
            reader.read_record(&mut row).ok().filter(|&found| found)?;
            let end = reader.position().byte() as usize;
            let source = text[start..end].trim_start_matches('\n');
            Some(Record {
                offset: end - source.len(),
                end,
                cells: row.iter().map(|cell| cell.trim().trim_start_matches('\u{feff}')).collect(),
                is_well_quoted: !quoting || is_well_quoted(source, separator),
            })
        });
        records.filter(|row| row.filled() > 0)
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
