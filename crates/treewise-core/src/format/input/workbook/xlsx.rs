//! A sheet of Excel's, cell by cell: calamine's whole ranges take memory for every empty cell too.

use std::io::Cursor;

use calamine::{DataRef, Xlsx};

use super::sheet::{Sheet, uncomputed};
use super::{Refusal, damaged};

type Book<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn has_data(book: &mut Book<'_>, name: &str) -> Result<bool, Refusal> {
    let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        if cell.value != DataRef::Empty || cell.formula.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where the formulas are yet to be computed, XlsxWriter saves a 0 for each.
pub(super) fn sheet(book: &mut Book<'_>, name: &str, is_stale: bool) -> Result<Sheet, Refusal> {
    let merged = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
    let (mut sheet, mut cells) = (Sheet::default(), book.worksheet_cells_reader(name).map_err(damaged)?);
    while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
        let is_blank = cell.value == DataRef::Empty || (is_stale && cell.value == DataRef::Float(0.0));
        if is_blank && cell.formula.is_some() {
            return Err(uncomputed(cell.pos));
        }
        sheet.add(cell.pos, &cell.value.into())?;
    }
    sheet.fill_merged(&merged).map(|()| sheet)
}
