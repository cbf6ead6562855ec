//! From the rows of a table, in CSV or JSON, to examples: which columns hold trees.

use rustc_hash::FxHashMap;

use super::lines::trees_in;
use crate::example::{Example, Item, TREES, View, dense_numbers, dense_vector};
use crate::format::json::read_json_structure;
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::format::table::is_json_structure;
use crate::tree::Label;
use crate::{Place, parallel};

pub(super) enum Cell {
    Text(String),
    Items(Vec<Item>),
    Numbers(Vec<f64>),
    /// A list of strings: words, or a tree in a column of trees.
    Words(Vec<String>),
}

/// A row whose cells have the names of their columns.
pub(super) struct Record<'a> {
    /// The file's text from the row's start to its end.
    pub(super) source: &'a str,
    pub(super) place: Place,
    /// In JSON, a line break within a cell is none in the file.
    pub(super) is_json: bool,
    /// Those that are not empty.
    pub(super) cells: Vec<(Label, Cell)>,
}

/// A column holds trees if most of its cells look so; a broken tree in it is then a fault, while a
/// sentence in brackets elsewhere stays text.
pub(super) fn examples_of(rows: Vec<Parsed<Record<'_>>>, notes: &mut Vec<String>) -> Vec<Parsed<Example>> {
    notes.extend(uneven_vectors(&rows));
    let mut votes: FxHashMap<Label, isize> = FxHashMap::default();
    for (column, cell) in rows.iter().flatten().flat_map(|row| &row.cells) {
        *votes.entry(*column).or_default() += match cell {
            Cell::Text(text) if text.starts_with('(') || is_json_structure(text) => 1,
            Cell::Items(items) if items.iter().any(Item::is_structure) => 1,
            Cell::Words(_) => 0,
            _ => -1,
        };
    }
    let trees = Label::new(TREES);
    parallel::map(rows, |row| {
        let mut row = row?;
        let mut example = Example::new(row.place.clone());
        for (column, cell) in std::mem::take(&mut row.cells) {
            let items = match cell {
                Cell::Text(text) if text.is_empty() && votes[&column] >= 0 => continue,
                Cell::Text(text) if votes[&column] >= 0 => structures(&text, &row)?,
                Cell::Text(text) => vec![Item::Text(text)],
                Cell::Items(items) => items,
                Cell::Numbers(numbers) => vec![Item::Vector(dense_vector(numbers))],
                Cell::Words(words) if votes[&column] > 0 => {
                    vec![read_json_structure(&serde_json::json!(words).to_string(), example.place.clone())?]
                }
                Cell::Words(words) => vec![Item::Text(words.join(" "))],
            };
            // No other name comes twice, and a search for each would be slow in a wide table.
            if column == trees {
                example.add(column, items);
            } else {
                example.views.push(View { name: column, items });
            }
        }
        Ok(example)
    })
}

/// A note on each column of numbers whose lists differ in length. It is no fault, as the column may
/// be one that no kernel reads, such as the heads of a sentence's words.
fn uneven_vectors(rows: &[Parsed<Record<'_>>]) -> Vec<String> {
    // For each column, its first length and line, until a cell settles the matter.
    let mut firsts: FxHashMap<Label, Option<(usize, usize)>> = FxHashMap::default();
    let mut notes = Vec::new();
    for Record { place, cells, .. } in rows.iter().flatten() {
        for (column, cell) in cells {
            let length = match cell {
                _ if firsts.get(column) == Some(&None) => continue,
                Cell::Numbers(numbers) => Some(numbers.len()),
                Cell::Text(text) if text.is_empty() => continue,
                Cell::Text(text) => dense_numbers(text).ok().map(|numbers| numbers.len()),
                _ => None,
            };
            let first = firsts.entry(*column).or_insert(length.map(|length| (length, place.line)));
            if let Some(((expected, line), length)) =
                first.zip(length).filter(|((expected, _), length)| expected != length)
            {
                notes.push(format!(
                    "{}:{}: the vector in {column:?} has length {length}, but {expected} on line {line}; \
                     a kernel takes the missing numbers for 0",
                    place.source, place.line
                ));
                *first = None;
            }
        }
    }
    notes
}

pub(super) fn structures(cell: &str, row: &Record<'_>) -> Parsed<Vec<Item>> {
    let start = Locator::new(row.source, row.place.clone()).place(offset_in(row.source, cell));
    let cell = if row.is_json { &cell.replace('\n', "  ") } else { cell };
    if cell.starts_with('{') { Ok(vec![read_json_structure(cell, start)?]) } else { trees_in(cell, start) }
}

/// Where `cell` starts in its row. Cells often begin alike, so the part before any escape is the last resort.
fn offset_in(row: &str, cell: &str) -> usize {
    let as_quoted = || row.find(&cell.replace('"', "\"\""));
    let by_its_start = || row.find(cell.split(['"', '\\', '\n']).next()?);
    row.find(cell).or_else(as_quoted).or_else(by_its_start).unwrap_or(0)
}
