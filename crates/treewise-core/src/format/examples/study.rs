//! Study files: tables with a column of text, whose other cells are kept as they are.

use indexmap::IndexSet;
use serde_json::value::RawValue;

use super::columns::plain;
use super::json_rows::{json_rows, starts_as_json, with_nan_as_null};
use super::layout::{ROWS_TO_ASK, Record, TableLayout, take_header};
use super::table::{column_names, has_decimal_commas};
use crate::format::json::Fields;
use crate::format::locate::Locator;
use crate::{Error, Fault, Place, Result};

pub(in crate::format) struct StudyRow {
    pub(in crate::format) text: String,
    /// The cells that name its item.
    pub(in crate::format) item: Vec<String>,
    /// Empty cells at the end may be missing.
    pub(in crate::format) cells: Vec<String>,
    pub(in crate::format) place: Place,
}

/// The names of the columns, and each row's cells.
type Table = (Vec<String>, Vec<(Vec<String>, Place)>);

/// The names of the columns, and the rows.
pub(in crate::format) fn study_rows(
    text: &str,
    file: &str,
    column: &str,
    item_columns: &[&str],
    notes: &mut Vec<String>,
) -> Result<(Vec<String>, Vec<StudyRow>)> {
    let start = Place::new(file, 1);
    let (names, rows) = if starts_as_json(text) {
        json_table(&with_nan_as_null(text), column, start)?
    } else {
        separated_table(text, column, item_columns, &mut Locator::new(text, start), notes)?
    };
    let find = |name: &str| {
        position_of(name, names.iter().map(String::as_str)).ok_or_else(|| {
            let found = if names.is_empty() { "it is empty".into() } else { format!("it has {names:?}") };
            Error::file(file.as_ref(), format!("has no column {name:?}; {found}"))
        })
    };
    let text_column = find(column)?;
    let item_columns = item_columns.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?;
    let row = |(cells, place): (Vec<String>, Place)| {
        let cell = |column: usize| cells.get(column).cloned().unwrap_or_default();
        let item: Vec<String> = item_columns.iter().map(|&column| cell(column)).collect();
        if let Some(empty) = item.iter().position(String::is_empty) {
            let cause =
                format!("this row has nothing in {:?}, which names its item", names[item_columns[empty]]);
            return Err(Fault::at(place, cause).into());
        }
        Ok(StudyRow { text: cell(text_column), item, cells, place })
    };
    let rows = rows.into_iter().map(row).collect::<Result<_>>()?;
    Ok((names, rows))
}

/// The column called exactly so, or else so but for letter case.
fn position_of<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<usize> {
    let alike = names.enumerate().filter(|(_, own)| plain(own.trim()) == plain(name));
    alike.min_by_key(|(_, own)| *own != name).map(|(position, _)| position)
}

fn separated_table(
    text: &str,
    column: &str,
    item_columns: &[&str],
    locator: &mut Locator<'_>,
    notes: &mut Vec<String>,
) -> Result<Table> {
    // The header names the most of the wanted columns. If none does, the fullest row serves the error.
    let likelihood = |row: &Record| {
        let wanted = item_columns.iter().chain([&column]);
        let named = wanted.filter(|name| position_of(name, row.cells.iter()).is_some()).count();
        (named, if named > 0 { row.filled().min(2) } else { 0 })
    };
    let header_in = |rows: &[Record]| {
        let width = |row: &Record| if likelihood(row).0 > 0 { 0 } else { row.filled().min(2) };
        (0..rows.len()).rev().max_by_key(|&row| (likelihood(&rows[row]), width(&rows[row])))
    };
    let layout = TableLayout::with_best_separator(text, |rows| {
        header_in(rows).map(|row| (likelihood(&rows[row]), std::cmp::Reverse(row), rows[row].filled()))
    });
    let mut rows: Vec<Record> = layout.records(text).collect();
    let Some(position) = header_in(&rows[..rows.len().min(ROWS_TO_ASK)]) else { return Ok(Table::default()) };
    let header = take_header(&mut rows, position, text);
    let place = locator.place(header.offset);
    let names = column_names(&header.cells).map_err(|cause| Fault::at(place.clone(), cause))?;
    let mut names: Vec<String> = names.iter().map(ToString::to_string).collect();
    let Some(text_column) = position_of(column, header.cells.iter()) else { return Ok((names, Vec::new())) };
    notes.extend((position > 0).then(|| format!("{}: took line {} as the header", place.source, place.line)));
    let is_filled = |row: &Record, column: usize| row.cells.get(column).is_some_and(|cell| !cell.is_empty());
    let needed = (0..names.len()).rfind(|&column| is_filled(&header, column)).map_or(0, |last| last + 1);
    while names.len() > needed && !rows.iter().any(|row| is_filled(row, names.len() - 1)) {
        names.pop();
    }
    let has_quoted_cell = text.contains("\t\"") || text.contains("\n\"");
    let mut table = Vec::new();
    for row in &rows {
        row.check(needed, names.len(), needed, locator)?;
        let cells: Vec<String> = row.cells.iter().take(names.len()).map(str::to_owned).collect();
        table.push((cells, locator.place(row.offset)));
    }
    if layout.separator == b'\t' && has_quoted_cell {
        let reading =
            if layout.quoting { "took quotes around a cell as CSV's" } else { "kept all quotes as text" };
        notes.push(format!("{}: {reading}; in CSV or JSON Lines they leave no doubt", place.source));
    }
    // Between commas, "3,4" is as likely a list as a number.
    for column in (0..names.len()).filter(|&column| column != text_column && layout.separator != b',') {
        let has_comma = |row: &Record| row.cells.get(column).is_some_and(|cell| cell.contains(','));
        if rows.iter().any(has_comma) && has_decimal_commas(&rows, column, layout.separator) {
            notes.push(format!("{}: read the commas in {:?} as decimal points", place.source, names[column]));
            let cells = table.iter_mut().filter_map(|(cells, _)| cells.get_mut(column));
            cells.for_each(|cell| *cell = cell.replace(',', "."));
        }
    }
    Ok((names, table))
}

fn json_table(text: &str, column: &str, start: Place) -> Result<Table> {
    let (mut names, mut rows, mut lacking) = (IndexSet::new(), Vec::new(), None);
    let mut locator = Locator::new(text, start.clone());
    for object in json_rows(text, &start)? {
        let object = object?.get();
        let place = locator.place_of(object);
        let fields: Fields<'_> = serde_json::from_str(object).map_err(|_| {
            locator.fault_at(object, format!("a row must be an object, as in {{{column:?}: \"…\"}}"))
        })?;
        let text_field = position_of(column, fields.keys().map(String::as_str));
        if text_field.is_none() && lacking.is_none() {
            lacking = Some(locator.fault_at(object, format!("this row has no {column:?}")));
        }
        let mut cells = Vec::new();
        for (field, (name, value)) in fields.into_iter().enumerate() {
            let is_text = text_field == Some(field);
            let known = is_text.then(|| position_of(column, names.iter().map(String::as_str))).flatten();
            let position = known.unwrap_or_else(|| names.insert_full(name).0);
            cells.resize(names.len(), String::new());
            cells[position] =
                json_cell(value, is_text).map_err(|cause| locator.fault_at(value.get(), cause))?;
        }
        rows.push((cells, place));
    }
    match lacking.filter(|_| position_of(column, names.iter().map(String::as_str)).is_some()) {
        Some(fault) => Err(fault.into()),
        None => Ok((names.into_iter().collect(), rows)),
    }
}

fn json_cell(value: &RawValue, is_text: bool) -> std::result::Result<String, &'static str> {
    let source = value.get();
    if source == "null" || source.starts_with('"') {
        let text =
            serde_json::from_str::<Option<String>>(source).map_err(|_| "this string is not Unicode")?;
        Ok(text.unwrap_or_default().trim().to_owned())
    } else if is_text && source.starts_with(['[', '{']) {
        let words = serde_json::from_str::<Vec<String>>(source);
        words.map(|words| words.join(" ")).map_err(|_| "the text must be a string, or a list of strings")
    } else {
        Ok(source.to_owned())
    }
}
