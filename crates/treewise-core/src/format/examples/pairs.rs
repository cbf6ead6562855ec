//! Tables of two columns: a string, and the string to predict from it.

use serde_json::Value;
use serde_json::value::RawValue;

use super::Parsed;
use super::json_rows::{json_rows, starts_as_json, with_nan_as_null};
use super::layout::{Record, TableLayout, take_header};
use crate::format::OnMalformed;
use crate::format::input::{ToInput, read_each};
use crate::format::locate::Locator;
use crate::{Fault, Place, Result};

const INPUT_NAMES: [&str; 4] = ["input", "source", "src", "word"];
const OUTPUT_NAMES: [&str; 5] = ["output", "target", "tgt", "trg", "label"];
/// The most rows of a title.
const ROWS_ABOVE_HEADER: usize = 5;

type Pair = (String, String);

/// Pairs of an input and an output, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Pairs {
    /// The pairs, in the order of the rows.
    pub pairs: Vec<Pair>,
    /// The malformed rows.
    pub skipped: Vec<Fault>,
    /// Files that were left out, and what was guessed.
    pub notes: Vec<String>,
}

impl Pairs {
    /// Reads CSV, TSV or JSON Lines. Columns with names such as `input` and `output` may stand among
    /// others. Otherwise there must be two, under a header only if `has_header`.
    pub fn read(paths: &[impl ToInput], has_header: bool, on_malformed: OnMalformed) -> Result<Self> {
        let mut whole = Self::default();
        let parts = read_each(paths, &mut whole.notes, |text, name| {
            let (mut locator, mut notes) = (Locator::new(text, Place::new(name, 1)), Vec::new());
            let rows = if starts_as_json(text) {
                json_pairs(&with_nan_as_null(text), Place::new(name, 1))?
            } else {
                table(text, has_header, &mut locator, &mut notes)
            };
            Ok((rows, notes))
        })?;
        for (rows, notes) in parts {
            whole.pairs.extend(on_malformed.sift(rows, &mut whole.skipped)?);
            whole.notes.extend(notes);
        }
        Ok(whole)
    }
}

/// The positions of the input and of the output.
fn named_columns<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Option<(usize, usize)> {
    let find = |usual: &[&str]| {
        usual.iter().find_map(|usual| names.clone().position(|own| own.eq_ignore_ascii_case(usual)))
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
    let rows = rows.into_iter().map(|row| row.map(RawValue::get));
    Ok(rows.map(|row| row.and_then(|row| pair(row).ok_or_else(|| locator.fault_at(row, cause)))).collect())
}

fn table(
    text: &str,
    has_header: bool,
    locator: &mut Locator<'_>,
    notes: &mut Vec<String>,
) -> Vec<Parsed<Pair>> {
    let named = |row: &Record| named_columns(row.cells.iter().collect::<Vec<_>>().into_iter());
    let named_header =
        |rows: &[Record]| rows.iter().take(ROWS_ABOVE_HEADER).position(|row| named(row).is_some());
    let layout = TableLayout::with_best_separator(text, |rows| {
        let split = || rows.iter().filter(|row| row.cells.len() > 1);
        (named_header(rows).is_some(), split().filter(|row| row.filled() <= 2).count(), split().count())
    });
    let mut rows: Vec<Record> = layout.records(text).collect();
    let asked = || rows.iter().position(|row| row.filled() == 2).filter(|_| has_header);
    let (mut columns, mut width) = ((0, 1), 2);
    if let Some(position) = named_header(&rows).or_else(asked) {
        let header = take_header(&mut rows, position, text);
        // Without names that are known, an index column has none at all.
        let mut filled = (0..header.cells.len()).filter(|&column| !header.cells[column].is_empty());
        columns = named(&header).or(filled.next().zip(filled.next())).unwrap_or(columns);
        width = header.cells.len();
        let place = locator.place(header.offset);
        notes.extend(
            (position > 0).then(|| format!("{}: took line {} as the header", place.source, place.line)),
        );
    } else if let Some(first) = rows.first() {
        let source = locator.place(first.offset).source;
        notes.push(format!("{source}: found no header, so {:?} is the first input", &first.cells[0]));
    }
    let pair = |row: &Record| {
        row.check(columns.0.max(columns.1) + 1, width, width, locator)?;
        Ok((row.cells[columns.0].to_owned(), row.cells[columns.1].to_owned()))
    };
    rows.iter().map(pair).collect()
}
