//! A guard against formula injection in the tables that treewise writes.

use std::borrow::Cow;

/// The cell, after a `'` if a spreadsheet would compute it. Signs alone, numbers and names such as `+wh` or
/// `@user` stay as they are, since scripts match on them.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    let calls = cell.starts_with(['+', '-', '@']) && cell.contains(['(', '|']);
    let is_formula = (calls || cell.starts_with('=')) && cell.contains(char::is_alphanumeric);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}
