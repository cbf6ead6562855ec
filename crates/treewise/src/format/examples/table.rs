//! CSV and TSV, as spreadsheets save them.

use csv::{ReaderBuilder, StringRecord};

use super::cells::{Cell, Row, examples_of, looks_like_tree};
use super::{Parsed, TREES};
use crate::example::parse_number;
use crate::format::locate::Locator;
use crate::tree::Label;
use crate::{Fault, Place, Result};

const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
const ROWS_TO_ASK: usize = 40;

/// A row that is not empty, and the offset of its start.
type Record = (usize, StringRecord);

pub(in crate::format) struct TableLayout {
    separator: u8,
    /// The header's position among the rows that are not empty.
    header: Option<usize>,
    pub(in crate::format) holds_trees: bool,
}

impl TableLayout {
    pub(in crate::format) fn find(text: &str) -> Option<Self> {
        let samples = SEPARATORS
            .map(|separator| (separator, records(text, separator).take(ROWS_TO_ASK).collect::<Vec<_>>()));
        let with_trees = samples.iter().find_map(|(separator, rows)| Self::with_trees(*separator, rows));
        with_trees
            .or_else(|| samples.iter().find_map(|(separator, rows)| Self::without_trees(*separator, rows)))
    }

    /// The header is the fullest row above the first tree; the rows above the header are a title.
    fn with_trees(separator: u8, rows: &[Record]) -> Option<Self> {
        let first_tree = rows.iter().position(|(_, row)| row.iter().any(looks_like_tree))?;
        let above = (0..first_tree).filter(|&row| !rows[row].1.iter().any(|cell| cell.starts_with('(')));
        let header = above.max_by_key(|&row| filled(&rows[row].1));
        let is_table = match header.map(|header| &rows[header].1) {
            _ if rows[first_tree].1.len() > 1 => true,
            Some(header) => header.len() == 1 && header[0].eq_ignore_ascii_case(TREES) && separator == b',',
            None => false,
        };
        let header = header.filter(|&header| filled(&rows[header].1) >= rows[first_tree].1.len().min(2));
        is_table.then_some(Self { separator, header, holds_trees: true })
    }

    fn without_trees(separator: u8, rows: &[Record]) -> Option<Self> {
        let widest = rows.iter().map(|(_, row)| filled(row)).max().filter(|&widest| widest > 1)?;
        let header = rows.iter().position(|(_, row)| filled(row) + 1 >= widest && filled(row) > 1)?;
        let alike = rows[header..].iter().filter(|(_, row)| row.len() == rows[header].1.len()).count();
        (alike > 1 && 2 * alike > rows.len() - header).then_some(Self {
            separator,
            header: Some(header),
            holds_trees: false,
        })
    }
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    // Reading valid text from memory, with any number of cells, cannot fail.
    let rows = reader.into_records().flatten().map(|row| {
        let before_blank_lines = row.position().map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[before_blank_lines..].trim_start_matches('\n').len();
        (start, row.iter().map(|cell| cell.trim().trim_start_matches('\u{feff}')).collect())
    });
    rows.filter(|(_, row)| filled(row) > 0)
}

pub(super) fn read(text: &str, start: &Place, notes: &mut Vec<String>) -> Result<Vec<Parsed>> {
    let Some(TableLayout { separator, header, .. }) = TableLayout::find(text) else { return Ok(Vec::new()) };
    let mut locator = Locator::new(text, start.clone());
    let mut rows: Vec<Record> = records(text, separator).collect();
    let names = if let Some(position) = header {
        let (offset, header) = rows[position].clone();
        let place = locator.place(offset);
        if position > 0 {
            notes.push(format!(
                "{}: took line {} as the header, and passed over those above",
                place.source, place.line
            ));
        }
        rows.drain(..=position);
        // Files that were joined repeat it.
        rows.retain(|(_, row)| *row != header);
        column_names(&header).map_err(|cause| Fault::at(place, cause))?
    } else {
        notes.push(format!(
            "{}: there is no header, so the first column without trees is the label",
            start.source
        ));
        unnamed_columns(&rows)
    };
    let decimal_commas: Vec<bool> =
        (0..names.len()).map(|column| has_decimal_commas(&rows, column, separator)).collect();
    let row_of = |(offset, row): &Record| {
        let needed =
            names.iter().rposition(|name| !name.as_str().starts_with("column")).map_or(0, |last| last + 1);
        if row.len() < needed || row.iter().skip(names.len()).any(|cell| !cell.is_empty()) {
            let (found, expected) = (row.len(), names.len());
            let cause = format!(
                "this row has {found} cells, not {expected}; a cell that holds the separator needs quotes"
            );
            return Err(locator.fault(*offset, cause));
        }
        let cells = names.iter().zip(&decimal_commas).zip(row).filter(|(_, cell)| !cell.is_empty());
        let cells = cells.map(|((&name, &commas), cell)| {
            (name, Cell::Text(if commas { cell.replace(',', ".") } else { cell.into() }))
        });
        Ok(Row { source: &text[*offset..], place: locator.place(*offset), cells: cells.collect() })
    };
    Ok(examples_of(rows.iter().map(row_of).collect()))
}

fn column_names(header: &StringRecord) -> std::result::Result<Vec<Label>, String> {
    let mut names: Vec<Label> = Vec::new();
    for (name, number) in header.iter().zip(1..) {
        let name = if name.is_empty() { Label::new(&format!("column{number}")) } else { Label::new(name) };
        if names.contains(&name) {
            return Err(format!("two columns are called {name:?}"));
        }
        names.push(name);
    }
    Ok(names)
}

/// All trees of a row make one view.
fn unnamed_columns(rows: &[Record]) -> Vec<Label> {
    let model = rows.iter().map(|(_, row)| row).find(|row| row.iter().any(looks_like_tree));
    let mut label = Some("label");
    let name = |(cell, number): (&str, usize)| match if looks_like_tree(cell) {
        Some(TREES)
    } else {
        label.take()
    } {
        Some(name) => Label::new(name),
        None => Label::new(&format!("column{number}")),
    };
    model.into_iter().flatten().zip(1..).map(name).collect()
}

/// Whether a column is all numbers with a decimal comma, and `1,234` cannot mean a thousand in it.
fn has_decimal_commas(rows: &[Record], column: usize, separator: u8) -> bool {
    let cells = || rows.iter().filter_map(|(_, row)| row.get(column)).filter(|cell| !cell.is_empty());
    let is_decimal = |cell: &str| {
        cell.split_once(',')
            .is_some_and(|(whole, fraction)| fraction.len() != 3 || whole.trim_start_matches('-') == "0")
    };
    cells().all(|cell| !cell.contains('.') && parse_number(&cell.replace(',', ".")).is_some())
        && (separator == b';' || cells().any(is_decimal))
}
