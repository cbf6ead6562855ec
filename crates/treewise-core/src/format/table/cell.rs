//! What a cell seems to hold.

/// Whether it is what R, pandas or a spreadsheet writes in a column of numbers where there is none.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "NA", "NaN", "nan", "N/A", "n/a", "#N/A", "-"].contains(&cell)
}

/// Whether `text` is a whole tree, by its brackets alone.
pub(crate) fn looks_like_tree(text: &str) -> bool {
    let count = |bracket: char| text.matches(bracket).count();
    let in_brackets = text.starts_with('(') && text.ends_with(')') && count('(') == count(')');
    in_brackets || is_json_structure(text)
}

pub(crate) fn is_json_structure(text: &str) -> bool {
    text.starts_with('{') && (text.contains("\"children\"") || text.contains("\"nodes\""))
}
