//! Examples in CSV and TSV: a row for each, and a column for each view.

use super::cells::{Cell, Record, examples_of};
use crate::example::{Example, TREES, parse_number};
use crate::format::input::{Text, too_large};
use crate::format::malformed::Parsed;
use crate::format::table::{Layout, Row, is_missing, is_standard_name, looks_like_tree};
use crate::tree::Label;
use crate::{Error, Result};

const BYTES_PER_CELL: usize = 160;

/// How well a separator suits a table of examples, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    NoTable,
    WithoutTrees,
    /// With the number of rows that are as wide as the first with a tree.
    WithTrees(usize),
}

pub(super) fn find_layout(text: &Text) -> (Layout, Fit) {
    Layout::best(text, |separator, rows| {
        with_trees(separator, rows).or_else(|| without_trees(rows)).unwrap_or((Fit::NoTable, None))
    })
}

/// The header is the likeliest row above the first tree.
fn with_trees(separator: u8, rows: &[Row<'_>]) -> Option<(Fit, Option<usize>)> {
    let tree_in =
        |(position, row): (usize, &Row<'_>)| Some((position, row.cells.iter().position(looks_like_tree)?));
    let (first_tree, column) = rows.iter().enumerate().find_map(tree_in)?;
    let width = rows[first_tree].cells.len();
    let can_be_header = |&position: &usize| {
        let row = &rows[position];
        let names_the_trees = row.cells.get(column).is_some_and(|name| match width {
            1 => row.cells.len() == 1 && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'),
            _ => !name.is_empty() && column > 0,
        });
        (names_the_trees || row.filled() > 1) && !row.cells.iter().any(|cell| cell.starts_with('('))
    };
    let is_value = |cell: &str| !cell.is_empty() && (is_missing(cell) || parse_number(cell).is_some());
    let likelihood = |&position: &usize| {
        let cells = || rows[position].cells.iter();
        (cells().any(is_standard_name), rows[position].filled(), !cells().any(is_value))
    };
    let header = (0..first_tree).filter(can_be_header).max_by_key(likelihood);
    if width > 1 {
        return Some((Fit::WithTrees(count_as_wide(rows, width)), header));
    }
    let is_one_column = separator == b'\t' && rows[header?].cells.len() == 1;
    is_one_column.then_some((Fit::WithTrees(0), header))
}

/// The header is the first row that is nearly full, if most rows from there on are as wide.
fn without_trees(rows: &[Row<'_>]) -> Option<(Fit, Option<usize>)> {
    let widest = rows.iter().map(Row::filled).max()?;
    let header = rows.iter().position(|row| row.filled() + 1 >= widest && row.filled() > 1)?;
    let alike = count_as_wide(&rows[header..], rows[header].cells.len());
    (alike > 1 && 2 * alike > rows.len() - header).then_some((Fit::WithoutTrees, Some(header)))
}

fn count_as_wide(rows: &[Row<'_>], width: usize) -> usize {
    rows.iter().filter(|row| row.cells.len() == width).count()
}

pub(super) fn read(
    text: &str,
    name: &str,
    layout: Layout,
    notes: &mut Vec<String>,
) -> Result<Vec<Parsed<Example>>> {
    let separators = text.bytes().filter(|&byte| byte == layout.dialect.separator).count();
    crate::memory::check(BYTES_PER_CELL * separators)
        .map_err(|shortage| Error::file(name.as_ref(), too_large(shortage)))?;
    let table = layout.read(text, name);
    let names = if let Some(header) = &table.header {
        if table.has_title || header.cells.len() == 1 {
            notes.push(header.header_note() + " of a table");
        }
        header.column_names()?
    } else {
        notes.push(format!("{name}: there is no header, so the first column without trees is the label"));
        unnamed_columns(&table.rows)
    };
    let needed = table.header.as_ref().map_or(names.len(), Row::used_width);
    let decimal_commas: Vec<bool> = (0..names.len()).map(|column| table.has_decimal_commas(column)).collect();
    let records = table.rows.iter().map(|row| {
        row.check_width(needed, names.len(), needed)?;
        let cells = names.iter().zip(&decimal_commas).zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
        let cells = cells.map(|((&name, &commas), cell)| {
            (name, Cell::Text(if commas { cell.replace(',', ".") } else { cell.into() }))
        });
        Ok(Record { source: row.source, place: row.place.clone(), is_json: false, cells: cells.collect() })
    });
    Ok(examples_of(records.collect(), notes))
}

/// All trees of a row make one view.
fn unnamed_columns(rows: &[Row<'_>]) -> Vec<Label> {
    let first_with_tree = rows.iter().map(|row| &row.cells).find(|cells| cells.iter().any(looks_like_tree));
    let mut label = Some("label");
    let name = |(cell, number): (&str, usize)| {
        let role = if looks_like_tree(cell) { Some(TREES) } else { label.take() };
        role.map_or_else(|| Label::new(&format!("column{number}")), Label::new)
    };
    first_with_tree.into_iter().flatten().zip(1..).map(name).collect()
}
