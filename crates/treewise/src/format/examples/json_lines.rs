//! JSON: a series or a list of objects, each a row of a table or a bare tree.

use serde_json::value::RawValue;

use super::cells::{Cell, Row, examples_of, structures};
use super::{Parsed, TREES};
use crate::example::{Item, dense_vector, parse_number, without_repeats};
use crate::format::is_blank;
use crate::format::json::{Fields, json_fault, read_json_structure};
use crate::format::locate::Locator;
use crate::tree::Label;
use crate::{Place, Result};

pub(super) fn read(text: &str, start: &Place) -> Result<Vec<Parsed>> {
    let mut locator = Locator::new(text, start.clone());
    let mut rows = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(is_blank);
        if rest.starts_with('#') || rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        }
        match serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
            None => return Ok(examples_of(rows)),
            Some(Ok(value)) => {
                rest = &rest[value.get().len()..];
                let listed = elements(value).filter(|list| list.iter().all(|row| row.get().starts_with('{')));
                rows.extend(
                    listed.unwrap_or(vec![value]).iter().map(|row| parse_row(row.get(), &mut locator)),
                );
            }
            // One value over many lines has no place at which to go on.
            Some(Err(error)) if rest.lines().next().is_some_and(|line| matches!(line.trim(), "[" | "{")) => {
                return Err(json_fault(rest, locator.place_of(rest), &error).into());
            }
            Some(Err(error)) => {
                let (line, after) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
                let error = serde_json::from_str::<&RawValue>(line).err().unwrap_or(error);
                rows.push(Err(json_fault(line, locator.place_of(line), &error)));
                rest = after;
            }
        }
    }
}

fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn is_structure(fields: &Fields<'_>) -> bool {
    ["children", "nodes"].iter().any(|key| fields.get(*key).is_some_and(|list| list.get().starts_with('[')))
}

/// Whether a value is meant as a tree or a graph, and not as metadata.
fn is_node(value: &RawValue) -> bool {
    let is_leaf = |fields: &Fields<'_>| {
        !fields.is_empty() && fields.keys().all(|key| key == "label" || key == "features")
    };
    match serde_json::from_str::<Fields<'_>>(value.get()) {
        Ok(fields) => is_structure(&fields) || is_leaf(&fields),
        Err(_) => {
            elements(value).is_some_and(|list| list.first().is_some_and(|label| label.get().starts_with('"')))
        }
    }
}

fn parse_row<'a>(source: &'a str, locator: &mut Locator<'_>) -> Parsed<Row<'a>> {
    let place = locator.place_of(source);
    let mut row = Row { source, place: place.clone(), cells: Vec::new() };
    let fields = serde_json::from_str::<Fields<'_>>(source).ok();
    // A bare tree's label is its root's, but a graph has none of its own.
    let is_bare = fields.as_ref().is_none_or(is_structure);
    if is_bare {
        row.cells.push((Label::new(TREES), Cell::Items(vec![read_json_structure(source, place)?])));
    }
    for (name, value) in
        fields.iter().filter(|fields| !(is_bare && fields.contains_key("children"))).flatten()
    {
        if !(is_bare && name == "nodes") && value.get() != "null" {
            row.cells.push((Label::new(name), parse_cell(value, &row, locator)?));
        }
    }
    Ok(row)
}

fn parse_cell(value: &RawValue, row: &Row<'_>, locator: &mut Locator<'_>) -> Parsed<Cell> {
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
        return Ok(Cell::Text(string(value).map_or(text.into(), |text| text.trim().into())));
    };
    if let Some(numbers) = list.iter().map(|&element| number(element)).collect::<Option<Vec<_>>>() {
        return Ok(Cell::Items(vec![Item::Vector(dense_vector(numbers))]));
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
    if is_word(&strings[0]) {
        return Ok(Cell::Items(vec![read_json_structure(text, locator.place_of(text))?]));
    }
    let mut items = Vec::new();
    for (element, string) in list.iter().zip(strings) {
        match string {
            Some(tree) => items.extend(structures(&tree, row.source, &row.place)?),
            None if element.get() == "null" => items.push(Item::Empty),
            None => items.push(read_json_structure(element.get(), locator.place_of(element.get()))?),
        }
    }
    Ok(Cell::Items(items))
}
