//! From the rows of a table, in CSV or JSON, to examples: which columns hold trees.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde_json::json;

use super::columns::Columns;
use super::lines::trees_in;
use crate::example::{Example, Item, TREES, View, dense_vector, starts_as_tree};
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

/// What the cells of a column look like.
#[derive(Default)]
struct Votes {
    /// Those that start as a tree, less the others.
    for_trees: isize,
    /// Whether any is more than one word in brackets, as the number of an example `(1a)` is not.
    has_branch: bool,
}

/// A column holds trees if most of its cells look so; a broken tree in it is then a fault, while a
/// sentence in brackets elsewhere stays text.
fn votes(rows: &[Parsed<Record<'_>>]) -> IndexMap<Label, isize, FxBuildHasher> {
    let mut columns: IndexMap<Label, Votes, FxBuildHasher> = IndexMap::default();
    for (column, cell) in rows.iter().flatten().flat_map(|row| &row.cells) {
        let (vote, is_branch) = match cell {
            Cell::Text(text) if starts_as_tree(text) => (1, text[1..].contains([' ', '\n', '\t', '('])),
            Cell::Text(text) if is_json_structure(text) => (1, true),
            Cell::Items(items) if items.iter().any(Item::is_structure) => (1, true),
            Cell::Words(_) => (0, false),
            _ => (-1, false),
        };
        let votes = columns.entry(*column).or_default();
        votes.for_trees += vote;
        votes.has_branch |= is_branch;
    }
    let has_trees = columns.values().any(|votes| votes.has_branch && votes.for_trees >= 0);
    let outcome = |(name, votes): (Label, Votes)| {
        (name, if has_trees && !votes.has_branch && name.as_str() != TREES { -1 } else { votes.for_trees })
    };
    columns.into_iter().map(outcome).collect()
}

pub(super) fn examples_of(rows: Vec<Parsed<Record<'_>>>, columns: &Columns) -> Vec<Parsed<Example>> {
    let (votes, trees) = (votes(&rows), Label::new(TREES));
    let label = columns.label_among(&Vec::from_iter(votes.keys().copied()));
    parallel::map(rows, |row| {
        let mut row = row?;
        let mut example = Example::new(row.place.clone());
        for (column, cell) in std::mem::take(&mut row.cells) {
            let length = if let Cell::Numbers(numbers) = &cell { Some(numbers.len()) } else { None };
            let items = match cell {
                Cell::Text(text) if text.is_empty() && votes[&column] >= 0 => continue,
                Cell::Text(text) if votes[&column] >= 0 => structures(&text, &row)?,
                Cell::Text(text) => vec![Item::Text(text)],
                Cell::Items(items) => items,
                Cell::Words(words) if votes[&column] > 0 => {
                    vec![read_json_structure(&json!(words).to_string(), example.place.clone())?]
                }
                // A list of labels stays one, as in CSV, so that it is not taken for a class.
                Cell::Words(words) if Some(column) == label => vec![Item::Text(json!(words).to_string())],
                Cell::Numbers(numbers) if Some(column) == label => {
                    vec![Item::Text(json!(numbers).to_string())]
                }
                Cell::Words(words) => vec![Item::Text(words.join(" "))],
                Cell::Numbers(numbers) => vec![Item::Vector(dense_vector(numbers))],
            };
            // No other name comes twice, and a search for each would be slow in a wide table.
            if column == trees {
                example.add(column, items);
            } else {
                example.views.push(View { name: column, items, length });
            }
        }
        Ok(example)
    })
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
