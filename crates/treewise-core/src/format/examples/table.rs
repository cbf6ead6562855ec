//! CSV and TSV, as spreadsheets save them.

use std::path::Path;

use csv::StringRecord;
use indexmap::IndexSet;

use super::cells::{Cell, Row, examples_of, looks_like_tree};
use super::layout::{Record, TableLayout, take_header};
use super::{Parsed, TREES};
use crate::example::parse_number;
use crate::format::input::{OUT_OF_MEMORY, Reservation};
use crate::format::locate::Locator;
use crate::tree::Label;
use crate::{Error, Fault, Place, Result};

const BYTES_PER_CELL: usize = 160;

/// What R, pandas and spreadsheets write in a column of numbers where there is none.
pub(super) const MISSING: [&str; 8] = ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "-"];

pub(super) fn read(text: &str, start: &Place, notes: &mut Vec<String>) -> Result<Vec<Parsed>> {
    let Some(layout) = TableLayout::find(text) else { return Ok(Vec::new()) };
    if !Reservation::default()
        .grows_to(BYTES_PER_CELL * text.bytes().filter(|&byte| byte == layout.separator).count())
    {
        return Err(Error::file(Path::new(&*start.source), OUT_OF_MEMORY));
    }
    let mut locator = Locator::new(text, start.clone());
    let mut rows: Vec<Record> = layout.records(text).collect();
    let (names, needed) = if let Some(position) = layout.header {
        let header = take_header(&mut rows, position, text);
        let place = locator.place(header.offset);
        if position > 0 || header.cells.len() == 1 {
            notes.push(format!("{}: took line {} as the header of a table", place.source, place.line));
        }
        let named = header.cells.iter().collect::<Vec<_>>().iter().rposition(|name| !name.is_empty());
        (
            column_names(&header.cells).map_err(|cause| Fault::at(place, cause))?,
            named.map_or(0, |last| last + 1),
        )
    } else {
        notes.push(format!(
            "{}: there is no header, so the first column without trees is the label",
            start.source
        ));
        let names = unnamed_columns(&rows);
        (names.clone(), names.len())
    };
    let decimal_commas: Vec<bool> =
        (0..names.len()).map(|column| has_decimal_commas(&rows, column, layout.separator)).collect();
    let row_of = |record @ Record { offset, end, cells, .. }: &Record| {
        record.check(needed, names.len(), needed, &mut locator)?;
        let cells = names.iter().zip(&decimal_commas).zip(cells).filter(|(_, cell)| !cell.is_empty());
        let cells = cells.map(|((&name, &commas), cell)| {
            (name, Cell::Text(if commas { cell.replace(',', ".") } else { cell.into() }))
        });
        Ok(Row {
            source: &text[*offset..*end],
            place: locator.place(*offset),
            escapes_line_breaks: false,
            cells: cells.collect(),
        })
    };
    Ok(examples_of(rows.iter().map(row_of).collect(), notes))
}

pub(super) fn column_names(header: &StringRecord) -> std::result::Result<Vec<Label>, String> {
    let mut names = IndexSet::new();
    for (name, number) in header.iter().zip(1..) {
        let name = if name.is_empty() { Label::new(&format!("column{number}")) } else { Label::new(name) };
        if !names.insert(name) {
            return Err(format!("two columns are called {name:?}"));
        }
    }
    Ok(names.into_iter().collect())
}

/// All trees of a row make one view.
fn unnamed_columns(rows: &[Record]) -> Vec<Label> {
    let model = rows.iter().map(|row| &row.cells).find(|cells| cells.iter().any(looks_like_tree));
    let mut label = Some("label");
    let name = |(cell, number): (&str, usize)| {
        let role = if looks_like_tree(cell) { Some(TREES) } else { label.take() };
        role.map_or_else(|| Label::new(&format!("column{number}")), Label::new)
    };
    model.into_iter().flatten().zip(1..).map(name).collect()
}

/// Whether a column is all numbers with a decimal comma, and `1,234` cannot mean a thousand in it.
pub(super) fn has_decimal_commas(rows: &[Record], column: usize, separator: u8) -> bool {
    let cells = || rows.iter().filter_map(|row| row.cells.get(column)).filter(|cell| !MISSING.contains(cell));
    let is_decimal = |cell: &str| {
        cell.split_once(',')
            .is_some_and(|(whole, fraction)| fraction.len() != 3 || whole.trim_start_matches('-') == "0")
    };
    cells().all(|cell| !cell.contains('.') && parse_number(&cell.replace(',', ".")).is_some())
        && (separator == b';' || cells().any(is_decimal))
}
