//! The rows of a JSON file: a series of values, or lists of them.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::cell::looks_like_tree;
use crate::format::json::{Fields, json_fault, outside_strings};
use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::format::{Format, Text, is_blank};
use crate::{Fault, Place, Result};

/// Whether a file of rows is JSON rather than CSV or TSV.
pub(crate) fn starts_as_json(file: &Text) -> bool {
    if file.is_format_given || file.format == Some(Format::Jsonl) {
        return file.format == Some(Format::Jsonl);
    }
    let rest = after_comments(&file.content).strip_prefix(['{', '[']);
    rest.is_some_and(|rest| rest.trim_start().trim_start_matches('[').trim_start().starts_with(['"', '{']))
}

/// Python writes a missing value as `NaN`, where JSON has `null`.
pub(crate) fn with_nan_as_null(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut whole, mut done) = (String::new(), 0);
    for (offset, _) in outside_strings(text) {
        if offset >= done && text.as_bytes()[offset..].starts_with(b"NaN") {
            whole.extend([&text[done..offset], "null"]);
            done = offset + "NaN".len();
        }
    }
    (whole + &text[done..]).into()
}

/// Each row, or the fault of a malformed line.
pub(crate) fn json_rows<'a>(text: &'a str, start: &Place) -> Result<Vec<Parsed<&'a str>>> {
    let mut locator = Locator::new(text, start.clone());
    let (mut rows, mut is_listed) = (Vec::new(), false);
    let mut rest = after_comments(text);
    // The lines that a malformed value ran over are each taken alone, so that none is read many times.
    let mut lines_alone: usize = 0;
    while !rest.is_empty() {
        let line = || &rest[..rest.find('\n').unwrap_or(rest.len())];
        let within = if lines_alone > 0 { line() } else { rest };
        let length = match serde_json::Deserializer::from_str(within).into_iter::<&RawValue>().next() {
            None => break,
            Some(Ok(value)) => {
                let listed = elements(value).filter(|list| list.first().is_none_or(|first| is_row(first)));
                is_listed |= listed.is_some();
                rows.extend(listed.unwrap_or(vec![value]).into_iter().map(|row| Ok(row.get())));
                value.get().len()
            }
            // One value over many lines has no place at which to go on.
            Some(Err(error)) if line().trim() == "{" || (rows.is_empty() && opens_list(line())) => {
                return Err(json_fault(rest, locator.place_of(rest), &error).into());
            }
            Some(Err(error)) => {
                lines_alone = lines_alone.max(error.line());
                let error = serde_json::from_str::<&RawValue>(line()).err().unwrap_or(error);
                rows.push(Err(json_fault(line(), locator.place_of(rest), &error)));
                line().len()
            }
        };
        rest = after_comments(&rest[length..]);
        lines_alone = lines_alone.saturating_sub(1);
    }
    match &rows[..] {
        [Ok(only)] if !is_listed && is_whole_table(only) => {
            let cause = "this JSON holds a whole table in one object; write an object for each row, as pandas \
                         does with to_json(orient=\"records\"), and put a single row in [ ]";
            Err(Fault::at(locator.place_of(only), cause).into())
        }
        _ => Ok(rows),
    }
}

pub(crate) fn elements(value: &RawValue) -> Option<Vec<&RawValue>> {
    serde_json::from_str(value.get()).ok()
}

fn after_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        if !text.starts_with('#') && !text.starts_with("//") {
            return text;
        }
        text = &text[text.find('\n').unwrap_or(text.len())..];
    }
}

fn opens_list(line: &str) -> bool {
    line.strip_prefix('[').is_some_and(|rest| matches!(rest.trim_start().chars().next(), None | Some('{')))
}

/// Otherwise the list that it starts is itself a row: a tree, or a pair of strings.
fn is_row(first: &RawValue) -> bool {
    let is_tree = |text: String| looks_like_tree(text.trim()) && text.contains(' ');
    first.get().starts_with(['{', '[']) || serde_json::from_str(first.get()).is_ok_and(is_tree)
}

/// Whether an object is a table by columns or by row numbers, as pandas writes unless told otherwise.
fn is_whole_table(object: &str) -> bool {
    let Ok(fields) = serde_json::from_str::<Fields<'_>>(object) else { return false };
    let is_numbered =
        |fields: &Fields<'_>| !fields.is_empty() && fields.keys().all(|key| key.parse::<u64>().is_ok());
    let inner: Option<Vec<Fields<'_>>> =
        fields.values().map(|value| serde_json::from_str(value.get()).ok()).collect();
    if let Some(inner) = inner {
        // Numbers alone are sparse vectors.
        let has_text = inner.iter().flat_map(Fields::values).any(|cell| cell.get().starts_with('"'));
        return has_text && (is_numbered(&fields) || inner.iter().all(is_numbered));
    }
    let lists: Option<Vec<Vec<&RawValue>>> = fields.values().map(|value| elements(value)).collect();
    lists.is_some_and(|lists| {
        let is_even =
            lists.len() > 1 && lists.iter().all(|list| list.len() == lists[0].len() && list.len() > 1);
        let is_split = fields.contains_key("columns") && fields.contains_key("data");
        (is_even || is_split) && !fields.contains_key("children") && !fields.contains_key("nodes")
    })
}
