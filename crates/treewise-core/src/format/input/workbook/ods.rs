//! A sheet of OpenDocument. calamine expands the repeated rows and cells of all sheets as it opens the file, and
//! does not tell which cells are merged, so a first pass takes each sheet's outline.

use std::io::{BufReader, Cursor};

use calamine::{Dimensions, Ods, Reader};
use quick_xml::events::{BytesStart, Event};

use super::archive::Archive;
use super::sheet::{Position, Sheet, check_extent, check_text, uncomputed, untyped};
use super::{Refusal, check_memory, damaged};

/// calamine holds a value and a formula for each cell, in up to three copies.
const CELL_BYTES: usize = 170;
const COPIES: usize = 3;
const MAX_COLUMNS: u32 = 16_384;

#[derive(Default)]
pub(super) struct Outline {
    /// The last row and column that are filled.
    last: Option<Position>,
    merged: Vec<Dimensions>,
    /// The first formula without a value.
    uncomputed: Option<Position>,
    /// The first cell with text but no type, which calamine takes for an empty one.
    untyped: Option<Position>,
}

impl Outline {
    pub(super) fn has_data(&self) -> bool {
        self.last.or(self.untyped).is_some()
    }

    /// Takes in a cell that stands for all from `first` to `last`. Gives whether it is filled.
    fn add(&mut self, cell: &BytesStart<'_>, has_text: bool, first: Position, last: Position) -> bool {
        let has = |start: &str| cell.attributes().flatten().any(|found| found.key.0.starts_with(start));
        let (has_value, has_formula) = (has("office:") || has("calcext:"), has("table:formula"));
        if has_value || has_formula {
            self.last = Some((last.0, self.last.map_or(0, |known| known.1).max(last.1)));
        }
        if has_formula && !has_value && !has_text {
            self.uncomputed.get_or_insert(first);
        }
        if let rows @ 2.. = count(cell, "table:number-rows-spanned") {
            self.merged.push(Dimensions { start: first, end: (first.0.saturating_add(rows - 1), first.1) });
        }
        has_value || has_formula
    }
}

/// One for each sheet. Refuses a file whose repeats would not fit.
pub(super) fn outlines(archive: &mut Archive<'_>) -> Result<Vec<Outline>, Refusal> {
    let content = BufReader::new(archive.by_name("content.xml").map_err(damaged)?);
    let (mut xml, mut buffer) = (quick_xml::Reader::from_reader(content), Vec::new());
    let (mut outlines, mut name) = (Vec::<Outline>::new(), String::new());
    // The next cell, how often its row is repeated, and how often the last filled cell is.
    let (mut next, mut rows, mut copies, mut text) = ((0_u32, 0_u32), 0, 0, 0_usize);
    // calamine holds the empty cells before a row's last one too.
    let (mut held, mut last_start) = (0, 0);
    // The cell that is open, if it has no type.
    let mut bare = None;
    loop {
        buffer.clear();
        let event = xml.read_event_into(&mut buffer).map_err(damaged)?;
        let mut bytes = 0;
        match &event {
            Event::Eof => break,
            Event::Start(element) | Event::Empty(element) => match element.name().0 {
                "table:table" => {
                    outlines.push(Outline::default());
                    (next, rows, copies) = ((0, 0), 0, 0);
                    name = attribute(element, "table:name").unwrap_or_default();
                }
                "table:table-row" => {
                    next = (next.0.saturating_add(rows), 0);
                    rows = count(element, "table:number-rows-repeated");
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    let Some(outline) = outlines.last_mut() else { continue };
                    let (first, columns) = (next, count(element, "table:number-columns-repeated"));
                    let start = first.1.min(MAX_COLUMNS);
                    held += start.saturating_sub(std::mem::replace(&mut last_start, start)) as usize;
                    next.1 = next.1.saturating_add(columns);
                    let last = (first.0.saturating_add(rows.max(1) - 1), next.1 - 1);
                    let is_filled = outline.add(element, matches!(event, Event::Start(_)), first, last);
                    bare = (!is_filled && matches!(event, Event::Start(_))).then_some(first);
                    let in_sheet = |cause| format!("in the sheet {name:?}, {cause}");
                    outline.last.map_or(Ok(()), check_extent).map_err(in_sheet)?;
                    copies = if is_filled { rows.max(1) as usize * columns as usize } else { 0 };
                    // Every filled cell has about so many bytes of attributes that are no text.
                    bytes = element.len().saturating_sub(200);
                }
                "text:s" => bytes = count(element, "text:c") as usize,
                // A comment or a shape has text of its own.
                name => (bytes, bare) = (1, bare.filter(|_| name.starts_with("text:"))),
            },
            Event::End(element) if element.name().0.starts_with("table:") => bare = None,
            Event::Text(words) if bare.is_some() && !words.trim().is_empty() => {
                outlines
                    .last_mut()
                    .into_iter()
                    .for_each(|outline| outline.untyped = outline.untyped.or(bare));
            }
            other => bytes = other.len(),
        }
        text = text.saturating_add(bytes.saturating_mul(copies));
        check_text(text)?;
    }
    let extents = outlines.iter().filter_map(|outline| outline.last);
    let cells: usize = extents.map(|(row, column)| (row as usize + 1) * (column as usize + 1)).sum();
    check_memory(CELL_BYTES * cells.max(held) + COPIES * text).map(|()| outlines)
}

fn attribute(element: &BytesStart<'_>, name: &str) -> Option<String> {
    element.attributes().flatten().find(|found| found.key.0 == name).map(|found| found.value.into_owned())
}

/// From 1. What is no plain number counts as the most, since calamine may still make one of it.
fn count(element: &BytesStart<'_>, name: &str) -> u32 {
    attribute(element, name).map_or(1, |count| count.parse().unwrap_or(u32::MAX).max(1))
}

pub(super) fn sheet(
    book: &mut Ods<Cursor<&[u8]>>,
    name: &str,
    outline: Option<&Outline>,
) -> Result<Sheet, Refusal> {
    let outline = outline.ok_or_else(|| damaged("this sheet is missing"))?;
    if let Some(refusal) = outline.uncomputed.map(uncomputed).or(outline.untyped.map(untyped)) {
        return Err(refusal);
    }
    let (mut sheet, range) = (Sheet::default(), book.worksheet_range(name).map_err(damaged)?);
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        sheet.add((top + row as u32, left + column as u32), value)?;
    }
    sheet.fill_merged(&outline.merged).map(|()| sheet)
}
