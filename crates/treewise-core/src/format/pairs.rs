//! Tables of two columns: a string, and the string to predict from it.

use serde_json::Value;

use super::input::{Text, ToInput, read_each};
use super::locate::Locator;
use super::malformed::{Loaded, OnMalformed, Parsed};
use super::table::{Layout, MAX_TITLE_ROWS, Row, json_rows, starts_as_json, with_nan_as_null};
use crate::{Place, Result};

const INPUT_NAMES: [&str; 4] = ["input", "source", "src", "word"];
const OUTPUT_NAMES: [&str; 5] = ["output", "target", "tgt", "trg", "label"];

type Pair = (String, String);

/// Reads CSV, TSV or JSON Lines. Columns with names such as `input` and `output` may stand among
/// others. Otherwise there must be two, under a header only if `has_header`.
pub fn read_pairs(paths: &[impl ToInput], has_header: bool, on_bad: OnMalformed) -> Result<Loaded<Pair>> {
    read_each(paths, |file| {
        let (mut skipped, mut notes) = (Vec::new(), Vec::new());
        let rows = if starts_as_json(file) {
            json_pairs(&with_nan_as_null(&file.content), Place::new(file.name.clone(), 1))?
        } else {
            delimited_pairs(file, has_header, &mut notes)
        };
        Ok(Loaded { items: on_bad.sift(rows, &mut skipped)?, skipped, notes })
    })
}

/// The positions of the input and of the output.
fn named_columns<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Option<(usize, usize)> {
    let find = |known: &[&str]| {
        known.iter().find_map(|wanted| names.clone().position(|name| name.eq_ignore_ascii_case(wanted)))
    };
    find(&INPUT_NAMES).zip(find(&OUTPUT_NAMES))
}

fn json_pairs(text: &str, start: Place) -> Result<Vec<Parsed<Pair>>> {
    let pair = |row: &str| {
        let (values, columns): (Vec<Value>, _) = match serde_json::from_str(row).ok()? {
            Value::Array(values) => (values, None),
            Value::Object(fields) => {
                (fields.values().cloned().collect(), named_columns(fields.keys().map(String::as_str)))
            }
            _ => return None,
        };
        let (input, output) = columns.or((values.len() == 2).then_some((0, 1)))?;
        Some((values[input].as_str()?.to_owned(), values[output].as_str()?.to_owned()))
    };
    let cause = "a row needs two strings, as in {\"input\": \"…\", \"output\": \"…\"}";
    let (rows, mut locator) = (json_rows(text, &start)?, Locator::new(text, start));
    let mut parse = |row: &str| pair(row).ok_or_else(|| locator.fault_at(row, cause));
    Ok(rows.into_iter().map(|row| parse(row?)).collect())
}

fn delimited_pairs(file: &Text, has_header: bool, notes: &mut Vec<String>) -> Vec<Parsed<Pair>> {
    let (text, name) = (&*file.content, &*file.name);
    let named = |row: &Row<'_>| named_columns((0..row.cells.len()).map(|column| row.cell(column)));
    let (layout, _) = Layout::best(file, |_, rows| {
        let header = rows.iter().take(MAX_TITLE_ROWS).position(|row| named(row).is_some());
        let split = || rows.iter().filter(|row| row.cells.len() > 1);
        let score = (header.is_some(), split().filter(|row| row.filled() <= 2).count(), split().count());
        (score, header.or(rows.iter().position(|row| has_header && row.filled() == 2)))
    });
    let table = layout.read(text, name);
    let ((mut input, mut output), mut width) = ((0, 1), 2);
    if let Some(header) = &table.header {
        width = header.cells.len();
        // Without names that are known, an index column has none at all.
        let mut filled = (0..width).filter(|&column| !header.cells[column].is_empty());
        (input, output) = named(header).or(filled.next().zip(filled.next())).unwrap_or((input, output));
        notes.extend(table.has_title.then(|| header.header_note()));
    } else if let Some(first) = table.rows.first() {
        notes.push(format!("{name}: found no header, so {:?} is the first input", first.cell(0)));
    }
    let pair = |row: &Row<'_>| {
        row.check_width(input.max(output) + 1, width, width)?;
        Ok((row.cell(input).to_owned(), row.cell(output).to_owned()))
    };
    table.rows.iter().map(pair).collect()
}
