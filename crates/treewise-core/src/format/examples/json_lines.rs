//! JSON: a series or a list of objects, each a row of a table or a bare tree.

use serde_json::value::RawValue;

use super::cells::{Cell, Record, examples_of, structures};
use super::columns::Columns;
use crate::example::{Example, Item, TREES, parse_number, without_repeats};
use crate::format::json::{Fields, read_json_structure};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::format::table::{elements, json_rows, looks_like_tree, with_nan_as_null};
use crate::tree::Label;
use crate::{Place, Result};

pub(super) fn read(text: &str, start: &Place, columns: &Columns) -> Result<Vec<Parsed<Example>>> {
    let text = with_nan_as_null(text);
    let mut locator = Locator::new(&text, start.clone());
    let rows = json_rows(&text, start)?.into_iter().map(|row| parse_row(row?, &mut locator));
    Ok(examples_of(rows.collect(), columns))
}

fn is_structure(fields: &Fields<'_>) -> bool {
    ["children", "nodes"].iter().any(|key| fields.get(*key).is_some_and(|list| list.get().starts_with('[')))
}

/// Whether a value is meant as a tree or a graph, and not as metadata.
fn is_node(value: &RawValue) -> bool {
    let Ok(fields) = serde_json::from_str::<Fields<'_>>(value.get()) else {
        return elements(value).unwrap_or_default().first().is_some_and(|label| label.get().starts_with('"'));
    };
    let is_leaf = !fields.is_empty() && fields.keys().all(|key| key == "label" || key == "features");
    is_leaf || is_structure(&fields)
}

fn parse_row<'a>(source: &'a str, locator: &mut Locator<'_>) -> Parsed<Record<'a>> {
    let place = locator.place_of(source);
    let mut row = Record { source, place: place.clone(), is_json: true, cells: Vec::new() };
    if let Ok(tree) = serde_json::from_str::<String>(source) {
        let trees = structures(tree.trim(), &row)?;
        row.cells.push((Label::new(TREES), Cell::Items(trees)));
        return Ok(row);
    }
    let fields = serde_json::from_str::<Fields<'_>>(source).ok();
    // A bare tree's label is its root's, but a graph has none of its own.
    let is_bare = fields.as_ref().is_none_or(is_structure);
    if is_bare {
        row.cells.push((Label::new(TREES), Cell::Items(vec![read_json_structure(source, place)?])));
    }
    let columns = fields.filter(|fields| !(is_bare && fields.contains_key("children")));
    for (name, value) in columns.iter().flatten() {
        if !(is_bare && name == "nodes") && value.get() != "null" {
            row.cells.push((Label::new(name), parse_cell(value, &row, locator)?));
        }
    }
    Ok(row)
}

fn parse_cell(value: &RawValue, row: &Record<'_>, locator: &mut Locator<'_>) -> Parsed<Cell> {
    let text = value.get();
    let number = |value: &RawValue| parse_number(value.get());
    let string = |value: &RawValue| serde_json::from_str::<String>(value.get()).ok();
    if let Ok(fields) = serde_json::from_str::<Fields<'_>>(text) {
        let features = fields.iter().map(|(name, value)| Some((Label::new(name), number(value)?)));
        let item = match features.collect::<Option<_>>() {
            Some(vector) => {
                Item::Vector(without_repeats(vector).map_err(|cause| locator.fault_at(text, cause))?)
            }
            None if is_node(value) => read_json_structure(text, locator.place_of(text))?,
            None => Item::Text(text.into()),
        };
        return Ok(Cell::Items(vec![item]));
    }
    let Some(list) = elements(value) else {
        return match string(value) {
            None if text.starts_with('"') => Err(locator.fault_at(text, "this string is not Unicode")),
            string => Ok(Cell::Text(string.map_or(text.into(), |text| text.trim().into()))),
        };
    };
    if let Some(numbers) = list.iter().map(|&element| number(element)).collect::<Option<Vec<_>>>() {
        return Ok(Cell::Numbers(numbers));
    }
    let strings: Vec<Option<String>> = list.iter().map(|&element| string(element)).collect();
    let is_word =
        |text: &Option<String>| text.as_ref().is_some_and(|text| !text.starts_with('(') || text.len() == 1);
    if strings.iter().all(is_word) {
        return Ok(Cell::Words(strings.into_iter().flatten().collect()));
    }
    let is_part = |(element, string): (&&RawValue, &Option<String>)| {
        string.is_some() || is_node(element) || element.get() == "null"
    };
    if !list.iter().zip(&strings).all(is_part) {
        return Ok(Cell::Text(text.into()));
    }
    // A list with a tree in brackets is one of trees, so a word in it is a fault and no node's label.
    let is_tree = |text: &String| looks_like_tree(text) && text.matches('(').count() > 1;
    if is_word(&strings[0]) && !strings.iter().flatten().any(is_tree) {
        return Ok(Cell::Items(vec![read_json_structure(text, locator.place_of(text))?]));
    }
    let mut items = Vec::new();
    for (element, string) in list.iter().zip(strings) {
        match string {
            Some(tree) => items.extend(structures(&tree, row)?),
            None if element.get() == "null" => items.push(Item::Empty),
            None => items.push(read_json_structure(element.get(), locator.place_of(element.get()))?),
        }
    }
    Ok(Cell::Items(items))
}
