//! The cells of one sheet, and their text.

use std::collections::BTreeMap;

use calamine::{Data, Dimensions, ExcelDateTime};

use super::{Refusal, check_memory};
use crate::Fault;
use crate::format::input::Text;

/// From A1 to the last row and column that are filled.
const MAX_CELLS: u64 = 10_000_000;
const MAX_TEXT: usize = 256 << 20;
/// What a filled cell takes besides its text.
const CELL_BYTES: usize = 100;
/// A row must stay one line, so that its number is the line's. A form feed is white space, and XML has none.
pub(in crate::format::input) const LINE_BREAK: &str = "\u{c}";

/// A row and a column, from 0.
pub(super) type Position = (u32, u32);

#[derive(Default)]
pub(super) struct Sheet {
    cells: BTreeMap<Position, String>,
    last: Position,
    bytes: usize,
}

impl Sheet {
    pub(super) fn add(&mut self, position: Position, value: &Data) -> Result<(), Refusal> {
        let text = match value {
            Data::Bool(truth) => truth.to_string().to_uppercase(),
            Data::DateTime(moment) => moment_text(moment),
            Data::String(text) => text.trim().replace("\r\n", "\n").replace(['\n', '\r'], LINE_BREAK),
            other => other.to_string(),
        };
        if text.is_empty() { Ok(()) } else { self.insert(position, text) }
    }

    fn insert(&mut self, position: Position, text: String) -> Result<(), Refusal> {
        self.last = (self.last.0.max(position.0), self.last.1.max(position.1));
        check_extent(self.last)?;
        let before = self.bytes;
        self.bytes += CELL_BYTES + text.len();
        // Many cells may share one long string in the file.
        check_text(self.bytes - CELL_BYTES * self.cells.len())?;
        if before >> 24 != self.bytes >> 24 {
            check_memory(self.bytes)?;
        }
        self.cells.insert(position, text);
        Ok(())
    }

    /// A cell that is merged downwards holds for each row beside it, as an item's number does for its
    /// conditions. One that is merged sideways, such as a title, stays in its first column.
    pub(super) fn fill_merged(&mut self, areas: &[Dimensions]) -> Result<(), Refusal> {
        let mut filled_rows = Vec::from_iter(self.cells.keys().map(|&(row, _)| row));
        filled_rows.dedup();
        for &Dimensions { start: (top, column), end: (bottom, _) } in areas {
            let Some(text) = self.cells.get(&(top, column)).cloned() else { continue };
            let below = &filled_rows[filled_rows.partition_point(|&row| row <= top)..];
            for &row in below.iter().take_while(|&&row| row <= bottom) {
                self.insert((row, column), text.clone())?;
            }
        }
        Ok(())
    }

    /// The text without the empty columns at its left, and their number.
    pub(super) fn to_tsv(&self) -> Result<(String, usize), Refusal> {
        let first = self.cells.keys().map(|&(_, column)| column).min().ok_or("this sheet is empty")?;
        check_memory(2 * self.bytes)?;
        let (mut text, mut at) = (String::new(), (0, first));
        let repeated = |sign, count: u32| std::iter::repeat_n(sign, count as usize);
        for (&(row, column), cell) in &self.cells {
            if row > at.0 {
                let missing = if text.is_empty() { 0 } else { self.last.1 - at.1 };
                text.extend(repeated('\t', missing).chain(repeated('\n', row - at.0)));
                at.1 = first;
            }
            text.extend(repeated('\t', column - at.1));
            match cell.contains(['\t', '"']) {
                true => text.extend(["\"", &cell.replace('"', "\"\""), "\""]),
                false => text += cell,
            }
            at = (row, column);
        }
        text.extend(repeated('\t', self.last.1 - at.1).chain(['\n']));
        Ok((text, first as usize))
    }
}

pub(super) fn check_extent(last: Position) -> Result<(), Refusal> {
    if (u64::from(last.0) + 1).saturating_mul(u64::from(last.1) + 1) <= MAX_CELLS {
        return Ok(());
    }
    Err(format!(
        "the cells reach {}, which passes the limit of 10,000,000; clear any stray cell, or save the sheet as CSV",
        reference(last)
    ))
}

pub(super) fn check_text(bytes: usize) -> Result<(), Refusal> {
    let cause = "the text of the cells passes the limit of 256 MiB; save the sheet as CSV";
    if bytes <= MAX_TEXT { Ok(()) } else { Err(cause.into()) }
}

pub(super) fn uncomputed(position: Position) -> Refusal {
    let cell = reference(position);
    format!(
        "the formula in {cell} was saved without its value; open the workbook in a spreadsheet, recalculate it and save it"
    )
}

pub(super) fn untyped(position: Position) -> Refusal {
    let cell = reference(position);
    format!(
        "the text in {cell} was saved without a value type; open the workbook in a spreadsheet, and save it"
    )
}

/// Such as `AB12`.
fn reference((row, column): Position) -> String {
    let digits = std::iter::successors(Some(column), |rest| (rest / 26).checked_sub(1));
    let letters = Vec::from_iter(digits.map(|rest| char::from(b'A' + (rest % 26) as u8)));
    format!("{}{}", String::from_iter(letters.iter().rev()), u64::from(row) + 1)
}

/// As in ISO 8601, without the parts that it lacks.
fn moment_text(moment: &ExcelDateTime) -> String {
    let days = moment.as_f64();
    let milliseconds = (days.abs() * 86_400_000.0).round() as u64;
    let clock = |total: u64| {
        let fraction =
            if total.is_multiple_of(1000) { String::new() } else { format!(".{:03}", total % 1000) };
        format!("{:02}:{:02}:{:02}{fraction}", total / 3_600_000, total / 60_000 % 60, total / 1000 % 60)
    };
    if moment.is_duration() || days < 1.0 {
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(milliseconds));
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    match milliseconds % 86_400_000 {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02}T{}", clock(time)),
    }
}

/// For the faults of a sheet's text: counts each one's column in cells, and names
/// that cell. A fault at the start of a line may be the whole row's.
pub(in crate::format::input) fn name_cells<'a>(
    sheet: &Text,
    faults: impl IntoIterator<Item = &'a mut Fault>,
) {
    let lines = Vec::from_iter(sheet.content.lines());
    for fault in faults {
        let Some(row) = fault.place.line.checked_sub(1).filter(|&row| row < lines.len()) else { continue };
        if fault.place.column > 1 && fault.place.source == sheet.name {
            let (mut is_quoted, mut column) = (false, sheet.first_column);
            for sign in lines[row].chars().take(fault.place.column - 1) {
                is_quoted ^= sign == '"';
                column += usize::from(sign == '\t' && !is_quoted);
            }
            fault.place.column = column + 1;
            fault.cause = format!("in the cell {}, {}", reference((row as u32, column as u32)), fault.cause);
        }
    }
}
