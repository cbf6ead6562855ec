//! A file of examples written again, with other trees and all else as it stands.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use serde_json::value::RawValue;

use super::lines::{markers, tree_slot, trees_in};
use super::recognize::Recognized;
use super::svm_light;
use crate::example::{Example, Item, TREES};
use crate::format::brackets::{Bracketed, Enclosed};
use crate::format::json::{Fields, read_json_structure};
use crate::format::locate::Locator;
use crate::format::table::{Layout, Row, elements, is_null, json_rows, with_nan_as_null};
use crate::format::{Text, tree_to_json};
use crate::tree::Tree;
use crate::{Place, Result, parallel};

pub(in crate::format) struct Rewriter<'a> {
    pub(in crate::format) file: &'a Text,
    /// Those to write. The file's other rows are left out.
    pub(in crate::format) examples: &'a [Example],
    /// The trees that change, and what they become.
    pub(in crate::format) changes: FxHashMap<Tree, Tree>,
}

impl Rewriter<'_> {
    /// The header, if there is one, and a line for each example. A table gets the `separator`, if one is given.
    pub(in crate::format) fn lines(
        &self,
        format: Recognized,
        separator: Option<u8>,
    ) -> Result<(Option<String>, Vec<String>)> {
        let starts: FxHashSet<_> =
            self.examples.iter().map(|example| (example.place.line, example.place.column)).collect();
        let is_kept = |place: &Place| starts.contains(&(place.line, place.column));
        Ok(match format {
            Recognized::Table { layout, .. } => self.table(layout, separator, is_kept),
            Recognized::Json => {
                let text = with_nan_as_null(&self.file.content);
                let mut locator = Locator::new(&text, self.start());
                let rows = json_rows(&text, &self.start())?.into_iter().flatten();
                let rows: Vec<&str> = rows.filter(|row| is_kept(&locator.place_of(row))).collect();
                (None, parallel::map(rows, |row| self.json_row(row)))
            }
            _ => {
                let lines =
                    self.file.content.lines().map(|line| line.trim_start_matches('\u{feff}')).zip(1..);
                let lines =
                    lines.filter(|&(line, number)| line.starts_with('#') || starts.contains(&(number, 1)));
                (None, parallel::map(lines, |(line, _)| self.marked_line(line, format == Recognized::Kelp)))
            }
        })
    }

    fn start(&self) -> Place {
        Place::new(self.file.name.clone(), 1)
    }

    fn table(
        &self,
        layout: Layout,
        separator: Option<u8>,
        is_kept: impl Fn(&Place) -> bool,
    ) -> (Option<String>, Vec<String>) {
        let separator = char::from(match (separator, layout.dialect.separator) {
            // Such a CSV file has decimal commas.
            (Some(b','), b';') => b';',
            (None, b' ') => b'\t',
            (given, own) => given.unwrap_or(own),
        });
        let line = |row: &Row<'_>| {
            let cell = |(column, cell): (usize, &str)| {
                // Only its quotes tell the name "NA" from a missing value.
                let is_name = !cell.is_empty() && is_null(cell) && row.is_quoted(column);
                let cell = self.cell(cell).unwrap_or_else(|| self.file.restored(cell));
                // Between tabs, a quote within a cell is plain text to every reader.
                let has_quote = if separator == '\t' { cell.starts_with('"') } else { cell.contains('"') };
                let needs_quotes = is_name || has_quote || cell.contains([separator, '\n']);
                if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
            };
            Vec::from_iter(row.cells.iter().enumerate().map(cell)).join(&separator.to_string())
        };
        let table = layout.read(&self.file.content, &self.file.name);
        let rows: Vec<&Row<'_>> = table.rows.iter().filter(|row| is_kept(&row.place)).collect();
        (table.header.as_ref().map(line), parallel::map(rows, line))
    }

    /// The new text of a cell, if it holds a tree that changes.
    fn cell(&self, text: &str) -> Option<String> {
        if text.starts_with('{') {
            return self.json_tree(text);
        }
        let items = text.starts_with('(').then(|| trees_in(text, self.start()).ok())??;
        let trees: Vec<&Tree> = items.iter().filter_map(Item::tree).collect();
        let written = trees.iter().map(|&tree| self.changes.get(tree).unwrap_or(tree).to_string());
        trees.iter().any(|&tree| self.changes.contains_key(tree)).then(|| Vec::from_iter(written).join(" "))
    }

    fn json_tree(&self, text: &str) -> Option<String> {
        self.changes.get(read_json_structure(text, self.start()).ok()?.tree()?).map(tree_to_json)
    }

    fn json_row(&self, row: &str) -> String {
        let changed = |value: &RawValue| match serde_json::from_str::<String>(value.get()) {
            Ok(text) => self.cell(text.trim()).map(|text| Value::from(text).to_string()),
            Err(_) => self.json_tree(value.get()),
        };
        let fields = serde_json::from_str::<Fields<'_>>(row).unwrap_or_default();
        // A row may itself be a list of nodes, with its columns beside it.
        if let Some(tree) = fields.get("nodes").and_then(|_| self.json_tree(row)) {
            let columns = fields.iter().filter(|(name, _)| *name != "nodes");
            let columns = columns.map(|(name, value)| format!("{}:{value},", Value::from(name.as_str())));
            return format!("{{{}\"{TREES}\":{tree}}}", String::from_iter(columns)).replace('\n', " ");
        }
        let mut edits = Vec::new();
        for &value in fields.values() {
            match changed(value) {
                Some(text) => edits.push((value.get(), text)),
                None => edits.extend(
                    elements(value)
                        .into_iter()
                        .flatten()
                        .filter_map(|value| Some((value.get(), changed(value)?))),
                ),
            }
        }
        // JSON has line breaks only between its tokens.
        spliced(row, edits).replace('\n', " ")
    }

    /// A line of KeLP or SVM-Light-TK, with the leaves in brackets where that program expects them so.
    fn marked_line(&self, line: &str, is_kelp: bool) -> String {
        let changed = |text: &str| {
            let locator = &mut Locator::new(text, self.start());
            let item = if is_kelp {
                tree_slot(text, locator, |trees| trees)
            } else {
                svm_light::tree(text, locator)
            };
            let tree = self.changes.get(item.ok()?.tree()?)?;
            let text = if is_kelp {
                Bracketed { tree, enclosed: Enclosed::All }.to_string()
            } else {
                svm_light::tree_text(tree)
            };
            Some(format!(" {text} "))
        };
        let trees = markers(line).1.into_iter().filter(|(marker, _)| marker.starts_with("|BT"));
        spliced(line, trees.filter_map(|(_, text)| Some((text, changed(text)?))).collect())
    }
}

/// `text` with some of its slices replaced.
fn spliced(text: &str, mut edits: Vec<(&str, String)>) -> String {
    edits.sort_by_key(|(part, _)| part.as_ptr());
    let (mut whole, mut done) = (String::new(), 0);
    for (part, replacement) in edits {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        whole.extend([&text[done..start], &replacement]);
        done = start + part.len();
    }
    whole + &text[done..]
}
