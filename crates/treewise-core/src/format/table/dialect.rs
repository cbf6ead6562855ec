//! How a table's writer has quoted its cells.

use rustc_hash::FxHashMap;

use super::cell::looks_like_tree;
use super::row::Row;
use crate::format::{Quoting, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dialect {
    pub(crate) separator: u8,
    /// Many programs write TSV without quoting, and a sentence may start with a quote.
    pub(super) quoting: bool,
    /// Whether a quote within quotes is `\"`, as from R's write.table, and not `""`.
    pub(super) escapes_by_backslash: bool,
    /// Whether the quoting is declared, so that no quote is a stray one.
    pub(super) is_exact: bool,
}

impl Dialect {
    fn csv(separator: u8) -> Self {
        Self { separator, quoting: true, escapes_by_backslash: false, is_exact: false }
    }

    /// The quoting under which the whole file is sound.
    pub(super) fn new(separator: u8, file: &Text) -> Self {
        let (text, quoting) = (&*file.content, file.quoting != Some(Quoting::Text));
        let csv = Self { quoting, is_exact: file.quoting.is_some(), ..Self::csv(separator) };
        if csv.is_exact
            || !text.contains('"')
            || !text.contains(char::from(separator)) && !text.contains('\\')
        {
            return csv;
        }
        let flaws = |dialect: Self| dialect.rows(text, "").filter(|row| row.flaw.is_some()).count();
        let escaped = Self { escapes_by_backslash: true, ..csv };
        let dialect = if text.contains("\\\"") && flaws(escaped) < flaws(csv) { escaped } else { csv };
        let quotes_are_text = separator == b'\t' && text.contains('\t') && dialect.has_quotes_as_text(text);
        Self { quoting: !quotes_are_text, ..dialect }
    }

    /// Whether spaces separate the cells, as in R's write.table, which quotes every name in the header.
    pub(super) fn is_spaced(text: &str) -> bool {
        if !text.trim_start().starts_with('"') {
            return false;
        }
        let dialect = Self { escapes_by_backslash: text.contains("\\\""), ..Self::csv(b' ') };
        let mut rows = dialect.rows(text, "");
        let (Some(header), row) = (rows.next(), rows.next()) else { return false };
        let has_row_name = |row: Row<'_>| row.flaw.is_none() && row.is_quoted(0) && row.filled() == 2;
        header.is_all_quoted() && (header.filled() > 1 || row.is_some_and(has_row_name))
    }

    /// Whether no writer of CSV can have put the quotes of this TSV file. Such a writer pairs them up, and
    /// treats two sentences of a column alike unless one of them needs its quotes.
    fn has_quotes_as_text(self, text: &str) -> bool {
        // Whether the sentences of a column are quoted, apart for those that a spreadsheet takes to need it.
        let mut sentences: FxHashMap<(usize, bool), bool> = FxHashMap::default();
        let (mut is_by_writer, mut is_uneven) = (false, false);
        for (number, row) in self.rows(text, "").enumerate() {
            if row.flaw.is_some() {
                return true;
            }
            for (column, cell) in row.cells.iter().enumerate() {
                let is_quoted = row.is_quoted(column);
                if cell.contains('\n') && cell.contains('\t') {
                    return true;
                } else if is_quoted
                    && (number == 0 && row.is_all_quoted() || cell.contains(['"', '\t', '\n']))
                {
                    is_by_writer = true;
                } else if number > 0 && cell.contains(' ') && !looks_like_tree(cell) {
                    let others = *sentences.entry((column, cell.contains([',', ';']))).or_insert(is_quoted);
                    is_uneven |= others != is_quoted;
                }
            }
        }
        is_uneven && !is_by_writer
    }
}
