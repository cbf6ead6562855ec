//! Text on its way into a table.

use std::borrow::Cow;

/// The cell, after a `'` if a spreadsheet would compute it. Signs alone, numbers and names such as `+wh` or
/// `@user` stay as they are, since scripts match on them.
#[doc(hidden)]
pub fn inert_cell(cell: &str) -> Cow<'_, str> {
    let calls = cell.starts_with(['+', '-', '@']) && cell.contains(['(', '|']);
    let is_formula = (calls || cell.starts_with('=')) && cell.contains(char::is_alphanumeric);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}
