//! Finding the separator and the header of a table of examples.

use crate::example::{parse_number, starts_as_tree};
use crate::format::Text;
use crate::format::table::{Layout, Row, is_missing, is_standard_name, looks_like_tree};

/// How well a separator suits a table of examples, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// With the cells of the first row, which serves as the header if the file is declared to be a table.
    NoTable(usize),
    WithoutTrees,
    /// With the number of rows that are as wide as the first with a tree.
    WithTrees(usize),
}

pub(super) fn find_layout(text: &Text) -> (Layout, Fit) {
    Layout::best(text, |separator, rows| {
        // A single column of trees needs no header.
        let header = rows.first().is_none_or(|row| !row.cells.iter().any(looks_like_tree)).then_some(0);
        with_trees(separator, rows)
            .or_else(|| without_trees(separator, rows))
            .unwrap_or_else(|| (Fit::NoTable(rows.first().map_or(0, Row::filled)), header))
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
        // R has no name for the column of row names.
        let is_from_r = row.is_all_quoted() && row.cells.len() + 1 == width;
        // In a table without a header, it is an example whose parse failed.
        let is_example = !row.cells.iter().any(is_standard_name) && recurs(row, &rows[first_tree..]);
        (names_the_trees || is_from_r || row.filled() > 1)
            && !is_example
            && !row.cells.iter().any(starts_as_tree)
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
fn without_trees(separator: u8, rows: &[Row<'_>]) -> Option<(Fit, Option<usize>)> {
    let widest = rows.iter().map(Row::filled).max()?;
    let header = rows.iter().position(|row| row.filled() + 1 >= widest && row.filled() > 1)?;
    let alike = count_as_wide(&rows[header..], rows[header].cells.len());
    // A header may also stand alone, and so may a label with its sentence.
    let is_whole = rows.len() == 1 && (separator == b'\t' || rows[0].cells.iter().any(is_standard_name));
    (is_whole || (alike > 1 && 2 * alike > rows.len() - header)).then_some((Fit::WithoutTrees, Some(header)))
}

fn count_as_wide(rows: &[Row<'_>], width: usize) -> usize {
    rows.iter().filter(|row| row.cells.len() == width).count()
}

/// Whether the row that was taken for the header of a table without trees is one of its `rows`.
pub(super) fn is_data(header: &Row<'_>, rows: &[Row<'_>]) -> bool {
    let cells = || header.cells.iter();
    let is_sentence = |cell: &str| match cell.split_whitespace().count() {
        0 | 1 => false,
        words => words > 3 || cell.ends_with(['.', '!', '?']),
    };
    let is_number = |cell: &str| parse_number(cell).is_some();
    // Whole numbers may name columns, as pandas' do.
    let is_measure = |cell: &str| cell.contains(['.', ' ']) && cell.split_whitespace().all(is_number);
    let has_sentence = cells().any(is_sentence) && (header.filled() <= 2 || cells().any(is_number));
    let has_class = cells().any(|cell| cell.contains(' ')) && recurs(header, rows);
    !cells().any(is_standard_name) && (has_sentence || has_class || cells().any(is_measure))
}

/// Whether a cell of `row` comes again in its column, as a class does and a column's name does not.
fn recurs(row: &Row<'_>, below: &[Row<'_>]) -> bool {
    let shares = |other: &Row<'_>| {
        row.cells.iter().zip(&other.cells).any(|(ours, theirs)| ours == theirs && !ours.is_empty())
    };
    below.iter().filter(|other| other.cells != row.cells).any(shares)
}
