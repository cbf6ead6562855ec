//! Tables of two columns: a string, and the string to predict from it.

use serde_json::Value;

use super::input::{Text, ToInput, read_each};
use super::locate::Locator;
use super::malformed::{Loaded, OnMalformed, Parsed};
use super::table::{Layout, MAX_TITLE_ROWS, Row, json_rows, normalized, starts_as_json, with_nan_as_null};
use crate::{Error, Place, Result};

const INPUT_NAMES: [&str; 4] = ["input", "source", "src", "word"];
const OUTPUT_NAMES: [&str; 5] = ["output", "target", "tgt", "trg", "label"];

/// Other words that often head a column of strings.
const COMMON_NAMES: &str = "input source src word output target tgt trg label lemma form stem singular plural \
    infinitive participle verb noun spelling pronunciation graphemes phonemes ipa original translation english \
    sentence text string sequence question answer prompt response correction normalized column col1 v1";
const SAMPLE_ROWS: usize = 100;

type Pair = (String, String);

/// Reads CSV, TSV or JSON Lines. Columns with names such as `input` and `output` may stand among
/// others. Otherwise there must be two, and `has_header` must say what a first row is that may be either.
pub fn read_pairs(
    paths: &[impl ToInput],
    has_header: Option<bool>,
    on_bad: OnMalformed,
) -> Result<Loaded<Pair>> {
    read_each(paths, |file| {
        let (mut skipped, mut notes) = (Vec::new(), Vec::new());
        let rows = if starts_as_json(file) {
            json_pairs(&with_nan_as_null(&file.content), Place::new(file.name.clone(), 1))?
        } else {
            delimited_pairs(file, has_header, &mut notes)?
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

fn delimited_pairs(
    file: &Text,
    has_header: Option<bool>,
    notes: &mut Vec<String>,
) -> Result<Vec<Parsed<Pair>>> {
    let (text, name) = (&*file.content, &*file.name);
    let named = |row: &Row<'_>| named_columns((0..row.cells.len()).map(|column| row.cell(column)));
    let (layout, _) = Layout::best(file, |_, rows| {
        let header = rows.iter().take(MAX_TITLE_ROWS).position(|row| named(row).is_some());
        let header = header.filter(|_| has_header != Some(false));
        let split = || rows.iter().filter(|row| row.cells.len() > 1);
        let score = (header.is_some(), split().filter(|row| row.filled() <= 2).count(), split().count());
        (score, header.or(rows.iter().position(|row| has_header == Some(true) && row.filled() == 2)))
    });
    let table = layout.read(text, name);
    let ((mut input, mut output), mut width) = ((0, 1), 2);
    if let Some(header) = &table.header {
        width = header.cells.len();
        // Without names that are known, an index column has none at all.
        let mut filled = (0..width).filter(|&column| !header.cells[column].is_empty());
        (input, output) = named(header).or(filled.next().zip(filled.next())).unwrap_or((input, output));
        notes.extend(table.has_title.then(|| header.header_note()));
    } else if let (None, [first, others @ ..]) = (has_header, &table.rows[..]) {
        if may_be_header(first, others) {
            return Err(Error::Data(format!(
                "{}: {:?} and {:?} may be the names of the columns or the first pair; give --header or --no-header",
                first.place,
                first.cell(0),
                first.cell(1)
            )));
        }
        notes.push(format!("{name}: found no header, so {:?} is the first input", first.cell(0)));
    }
    let pair = |row: &Row<'_>| {
        row.check_width(input.max(output) + 1, width, width)?;
        Ok((row.cell(input).to_owned(), row.cell(output).to_owned()))
    };
    Ok(table.rows.iter().map(pair).collect())
}

/// Whether the first row may name the columns: it has a word that often does, or lacks what nearly all others have.
fn may_be_header(first: &Row<'_>, others: &[Row<'_>]) -> bool {
    let is_name =
        |cell: &str| normalized(cell).split('_').any(|word| COMMON_NAMES.split(' ').any(|name| name == word));
    let is_short = |cell: &str| cell.split(' ').count() <= 2;
    let shares_letters = |row: &Row<'_>| {
        let output = row.cell(1).as_bytes();
        row.cell(0).as_bytes().windows(2).any(|pair| output.windows(2).any(|other| other == pair))
    };
    let has = |row: &Row<'_>, column: usize, test: fn(char) -> bool| row.cell(column).contains(test);
    let others = &others[..others.len().min(SAMPLE_ROWS)];
    let stands_out = |mark: &dyn Fn(&Row<'_>) -> bool| {
        others.len() > 1
            && 10 * others.iter().filter(|row| mark(row) != mark(first)).count() >= 9 * others.len()
    };
    let kinds: [fn(char) -> bool; 5] = [
        char::is_uppercase,
        char::is_numeric,
        char::is_whitespace,
        |mark| mark == '_',
        |mark| !mark.is_ascii(),
    ];
    let cells = [first.cell(0), first.cell(1)];
    cells.iter().all(|cell| is_short(cell) && cell.starts_with(char::is_alphabetic))
        && (cells.into_iter().any(is_name)
            || stands_out(&shares_letters)
            || kinds.iter().any(|&kind| (0..2).any(|column| stands_out(&|row| has(row, column, kind)))))
}
