//! From the rows of a table, in CSV or JSON, to examples: which columns hold trees.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Parsed, trees_in};
use crate::Place;
use crate::example::{Example, Item};
use crate::format::json::read_json_structure;
use crate::format::locate::Locator;
use crate::tree::Label;

pub(super) enum Cell {
    Text(String),
    Items(Vec<Item>),
    /// A list of strings: words, or a tree in a column of trees.
    Words(Vec<String>),
}

pub(super) struct Row<'a> {
    /// The file's text from the row's start to its end, or further.
    pub(super) source: &'a str,
    pub(super) place: Place,
    /// Those that are not empty.
    pub(super) cells: Vec<(Label, Cell)>,
}

/// A column holds trees if most of its cells look so; a broken tree in it is then a fault, while a
/// sentence in brackets elsewhere stays text.
pub(super) fn examples_of(rows: Vec<Parsed<Row<'_>>>) -> Vec<Parsed> {
    let mut votes: FxHashMap<Label, isize> = FxHashMap::default();
    for (column, cell) in rows.iter().flatten().flat_map(|row| &row.cells) {
        *votes.entry(*column).or_default() += match cell {
            Cell::Text(text) if text.starts_with('(') || is_json_structure(text) => 1,
            Cell::Items(items) if items.iter().any(|item| matches!(item, Item::Tree(_) | Item::Graph(_))) => {
                1
            }
            Cell::Words(_) => 0,
            _ => -1,
        };
    }
    let example_of = |Row { source, place, cells }: Row<'_>| {
        let mut example = Example::new(place);
        for (column, cell) in cells {
            let items = match cell {
                Cell::Text(text) if text.is_empty() && votes[&column] >= 0 => continue,
                Cell::Text(text) if votes[&column] >= 0 => structures(&text, source, &example.place)?,
                Cell::Text(text) => vec![Item::Text(text)],
                Cell::Items(items) => items,
                Cell::Words(words) if votes[&column] > 0 => {
                    vec![read_json_structure(&serde_json::json!(words).to_string(), example.place.clone())?]
                }
                Cell::Words(words) => vec![Item::Text(words.join(" "))],
            };
            example.add(column, items);
        }
        Ok(example)
    };
    rows.into_par_iter().map(|row| example_of(row?)).collect()
}

pub(super) fn structures(cell: &str, source: &str, row: &Place) -> Parsed<Vec<Item>> {
    // Quoting may have changed the cell, so its start is found by what precedes any quote.
    let verbatim = cell.split(['"', '\\', '\n']).next().unwrap_or_default();
    let line = source.lines().next().unwrap_or_default();
    let start = Locator::new(line, row.clone()).place(line.find(verbatim).unwrap_or(0));
    if cell.starts_with('{') { Ok(vec![read_json_structure(cell, start)?]) } else { trees_in(cell, start) }
}

/// Whether `text` is a whole tree, by its brackets alone.
pub(in crate::format) fn looks_like_tree(text: &str) -> bool {
    let count = |bracket: char| text.matches(bracket).count();
    let in_brackets = text.starts_with('(') && text.ends_with(')') && count('(') == count(')');
    in_brackets || is_json_structure(text)
}

fn is_json_structure(text: &str) -> bool {
    text.starts_with('{') && (text.contains("\"children\"") || text.contains("\"nodes\""))
}
