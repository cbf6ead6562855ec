//! Examples in CSV and TSV: a row for each, and a column for each view.

use super::cells::{Cell, Record, examples_of};
use super::columns::Columns;
use super::decimals::{commas, plain_numbers};
use super::header::is_data;
use super::label::unnamed_label;
use crate::example::{Example, TREES, are_sentences};
use crate::format::input::{Text, too_large};
use crate::format::malformed::Parsed;
use crate::format::table::{Layout, Row, Table, is_null, looks_like_tree, normalized};
use crate::tree::Label;
use crate::{Error, Fault, Result};

const BYTES_PER_CELL: usize = 160;
const TEXT: &str = "text";

/// The examples, and why their label is in doubt if it is.
pub(super) fn read(
    file: &Text,
    layout: Layout,
    columns: &Columns,
    notes: &mut Vec<String>,
) -> Result<(Vec<Parsed<Example>>, Option<Fault>)> {
    let (text, name, separator) = (&*file.content, &*file.name, layout.dialect.separator);
    let separators = text.bytes().filter(|&byte| byte == separator).count();
    crate::memory::check(BYTES_PER_CELL * separators)
        .map_err(|shortage| Error::file(name.as_ref(), too_large(shortage)))?;
    let mut table = layout.read(text, name);
    let has_trees = table.rows.iter().any(|row| row.cells.iter().any(looks_like_tree));
    if let Some(first) = table.header.take_if(|header| !has_trees && is_data(header, &table.rows)) {
        table.rows.insert(0, first);
    }
    let (names, doubt) = match &table.header {
        Some(header) => (named_columns(header, &table, has_trees, notes)?, None),
        None => unnamed_columns(&table.rows, columns, notes)?,
    };
    let needed = table.header.as_ref().map_or(names.len(), Row::used_width);
    let (label, query) = (columns.label_among(&names), columns.query_among(&names));
    let is_score =
        |name: Label| columns.base_score.as_deref().map(normalized) == Some(normalized(name.as_str()));
    let is_scalar: Vec<bool> = names.iter().map(|&name| Some(name) == label || is_score(name)).collect();
    let mut marks = commas(&table, file, separator, &is_scalar);
    // Ids are carried as they are written.
    let ids = [query, columns.id_among(&names)];
    marks
        .iter_mut()
        .zip(&names)
        .filter(|(_, name)| ids.contains(&Some(**name)))
        .for_each(|(mark, _)| *mark = None);
    let records = table.rows.iter().map(|row| {
        row.check_width(needed, names.len(), needed)?;
        let cell = |(column, (&name, cell)): (usize, (&Label, &str))| {
            // As in R, "NA" in quotes is a name.
            let is_absent = [label, query].contains(&Some(name)) && is_null(cell) && !row.is_quoted(column);
            let number = marks[column].and_then(|comma| plain_numbers(cell, comma));
            (!cell.is_empty() && !is_absent)
                .then(|| (name, Cell::Text(number.unwrap_or_else(|| cell.into()))))
        };
        let cells = names.iter().zip(&row.cells).enumerate().filter_map(cell).collect();
        Ok(Record { source: row.source, place: row.place.clone(), is_json: false, cells })
    });
    Ok((examples_of(records.collect(), columns), doubt))
}

fn named_columns(
    header: &Row<'_>,
    table: &Table<'_>,
    has_trees: bool,
    notes: &mut Vec<String>,
) -> Parsed<Vec<Label>> {
    if table.rows.is_empty() {
        return Err(Fault::at(header.place.clone(), "this table has a header, but no rows"));
    }
    if table.has_title || header.cells.len() == 1 {
        notes.push(header.header_note() + " of a table");
    }
    let names = header.column_names()?;
    let is_empty = |&column: &usize| !has_trees && table.rows.iter().all(|row| row.cell(column).is_empty());
    let note = |column: usize| format!("{}: the column {:?} is empty", header.place.source, names[column]);
    notes.extend((0..header.used_width()).filter(is_empty).map(note));
    Ok(names)
}

fn without_header_or_trees(first: &Row<'_>) -> Fault {
    let cause = "this table has no header, and neither trees nor one column of sentences; add a header";
    Fault::at(first.place.clone(), cause)
}

/// All trees of a row make one view, and without any the only column of sentences does. Also says why the label is in
/// doubt, if it is.
fn unnamed_columns(
    rows: &[Row<'_>],
    columns: &Columns,
    notes: &mut Vec<String>,
) -> Parsed<(Vec<Label>, Option<Fault>)> {
    let with_tree = rows.iter().find(|row| row.cells.iter().any(looks_like_tree));
    let Some(first) = with_tree.or(rows.first()) else { return Ok(Default::default()) };
    let name = |(cell, number): (&str, usize)| {
        if looks_like_tree(cell) { Label::new(TREES) } else { Label::new(&format!("column{number}")) }
    };
    let mut names: Vec<Label> = first.cells.iter().zip(1..).map(name).collect();
    if with_tree.is_none() {
        let has_sentences = |&column: &usize| {
            are_sentences(rows.iter().map(|row| row.cell(column)))
                && first.cell(column).contains(char::is_alphabetic)
        };
        let [column] = Vec::from_iter((0..names.len()).filter(has_sentences))[..] else {
            return Err(without_header_or_trees(first));
        };
        names[column] = Label::new(columns.sentences.as_deref().unwrap_or(TEXT));
    }
    let own = Vec::from_iter(names.iter().map(|name| !name.as_str().starts_with("column")));
    if columns.label_among(&names).is_some() || columns.label_from.is_some() {
        return Ok((names, None));
    }
    let given = [&columns.query, &columns.id, &columns.base_score, &columns.group, &columns.weight];
    let is_free = |name: &str| !given.iter().any(|given| given.as_deref() == Some(name));
    let free = (0..names.len()).filter(|&column| !own[column] && is_free(names[column].as_str()));
    let label = unnamed_label(rows, free.collect());
    if let Ok(Some(column)) = label {
        notes.push(format!(
            "{}: there is no header, so column {} is the label",
            first.place.source,
            column + 1
        ));
        names[column] = Label::new("label");
    }
    Ok((names, label.err()))
}
