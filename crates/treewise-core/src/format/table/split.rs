//! From delimited text to rows. The csv crate accepts any quoting, knows no quote after a space, and does not
//! tell which cells were quoted; each of these decides what a cell means here.

use std::borrow::Cow;

use csv::StringRecord;

use super::dialect::Dialect;
use super::row::Row;
use crate::Place;
use crate::example::parse_number;
use crate::format::locate::Locator;

const UNCLOSED: &str = "a cell of this row opens a quote that does not close at the cell's end; if this table's \
                        quotes are text, give --quoting text";
const JOINS_ROWS: &str = "a quote in this row either joins the lines below it into one cell, or is text and they \
                          are rows; choose with --quoting csv or --quoting text (in Python, quoting=)";

impl Dialect {
    /// The rows of `text`, which their places call `name`.
    pub(super) fn rows<'a>(self, text: &'a str, name: &str) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let (mut rest, mut locator) = (text, Locator::new(text, Place::new(name, 1)));
        let rows = std::iter::from_fn(move || {
            let row = (!rest.is_empty()).then(|| self.first_row(rest, locator.place_of(rest)))?;
            rest = &rest[row.source.len()..];
            Some(row)
        });
        rows.filter(|row| row.filled() > 0)
    }

    fn first_row(self, text: &str, place: Place) -> Row<'_> {
        let (cells, quoted) = (StringRecord::new(), Vec::new());
        let mut row = Row { place, source: text, cells, quoted, has_leading_space: false, flaw: None };
        let (mut rest, mut wraps_text) = (text, false);
        loop {
            let start = rest.trim_start_matches([' ', '\u{feff}']);
            let is_spaced = self.separator != b' ' && rest.starts_with(' ');
            let inside = start.strip_prefix('"').filter(|_| self.quoting);
            // After a space, a quote is text unless it plainly encloses the cell.
            let quoted = inside.and_then(|inside| self.quoted_cell(inside));
            let cell = match quoted.filter(|(cell, _)| !(is_spaced && is_wrapped_text(cell))) {
                Some((cell, after)) => {
                    row.quoted.push(row.cells.len());
                    (wraps_text, rest) = (wraps_text || is_wrapped_text(&cell), after);
                    cell
                }
                None => {
                    row.flaw = row.flaw.or((inside.is_some() && !is_spaced).then_some(UNCLOSED));
                    let end = start.bytes().position(|byte| self.ends_cell(byte)).unwrap_or(start.len());
                    row.has_leading_space |= is_spaced && end > 0;
                    rest = &start[end..];
                    start[..end].into()
                }
            };
            row.cells.push_field(cell.trim().trim_start_matches('\u{feff}'));
            let is_last = rest.as_bytes().first() != Some(&self.separator);
            rest = rest.get(1..).unwrap_or(rest);
            if is_last {
                break;
            }
        }
        row.source = &text[..text.len() - rest.len()];
        if wraps_text && !self.is_exact && self.looks_like_rows(&row) {
            row.flaw = Some(JOINS_ROWS);
        }
        row
    }

    fn ends_cell(self, byte: u8) -> bool {
        byte == self.separator || byte == b'\n'
    }

    /// The cell that `text` starts with after its opening quote, and what follows it, if it closes at its end.
    fn quoted_cell(self, text: &str) -> Option<(Cow<'_, str>, &str)> {
        let (mut end, mut has_escapes) = (0, false);
        loop {
            end += text[end..].find('"')?;
            end += match self.escapes_by_backslash {
                true if text[..end].ends_with('\\') => 1,
                false if text[end + 1..].starts_with('"') => 2,
                _ => break,
            };
            has_escapes = true;
        }
        let is_padding =
            |sign: char| sign.is_whitespace() && !(sign.is_ascii() && self.ends_cell(sign as u8));
        let (cell, after) = (&text[..end], text[end + 1..].trim_start_matches(is_padding));
        let escape = if self.escapes_by_backslash { "\\\"" } else { "\"\"" };
        let cell = if has_escapes { cell.replace(escape, "\"").into() } else { cell.into() };
        after.bytes().next().is_none_or(|byte| self.ends_cell(byte)).then_some((cell, after))
    }

    /// Whether the lines of a row would be rows of the same table if its quotes were text. Prose may have the
    /// right number of commas by chance, but it has a space after each, and no number in a fixed place.
    fn looks_like_rows(self, row: &Row<'_>) -> bool {
        let (separator, width) = (char::from(self.separator), row.cells.len());
        let lines = || row.source.lines().map(|line| Vec::from_iter(line.split(separator)));
        let as_wide: Vec<_> = lines().filter(|cells| cells.len() == width).collect();
        let has_numbers = |column: usize| as_wide.iter().all(|cells| parse_number(cells[column]).is_some());
        let is_tight = |cells: &Vec<&str>| match &cells[..] {
            [only] => !only.trim().contains(' '),
            _ => cells[1..].iter().all(|cell| !cell.starts_with(' ')),
        };
        2 * as_wide.len() > lines().count() && (as_wide.iter().all(is_tight) || (0..width).any(has_numbers))
    }
}

/// Whether a cell has several lines, and is no tree or list.
fn is_wrapped_text(cell: &str) -> bool {
    cell.contains('\n') && !cell.trim_start().starts_with(['(', '[', '{'])
}
