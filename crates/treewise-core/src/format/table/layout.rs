//! Choosing a table's separator, and telling its title and header from its data.

use super::cell::{TEXT_NAMES, is_standard_name, normalized};
use super::dialect::Dialect;
use super::row::Row;
use crate::format::Text;

/// Of two that suit a text equally, the earlier is taken.
const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
/// How many rows decide the layout.
const SAMPLE_ROWS: usize = 40;
/// How far a header with fixed names is looked for.
pub(crate) const MAX_TITLE_ROWS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) dialect: Dialect,
    /// The header's position among the rows.
    header: Option<usize>,
}

impl Layout {
    /// The layout with the highest score, and that score. For each separator, `rate` gets it and the first
    /// rows, and gives a score and the position of the header among them.
    pub(crate) fn best<S: Ord>(
        file: &Text,
        rate: impl Fn(u8, &[Row<'_>]) -> (S, Option<usize>),
    ) -> (Self, S) {
        let text = &file.content;
        let with = |separator| {
            let dialect = Dialect::new(separator, file);
            let (score, header) = rate(separator, &Vec::from_iter(dialect.rows(text, "").take(SAMPLE_ROWS)));
            (Self { dialect, header }, score)
        };
        if let Some(declared) = file.separator {
            return with(declared.0);
        }
        if Dialect::is_spaced(text) {
            return with(b' ');
        }
        let [first, rest @ ..] = SEPARATORS.map(with);
        rest.into_iter().fold(first, |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The table in `text`, which its places call `name`.
    pub(crate) fn read<'a>(self, text: &'a str, name: &str) -> Table<'a> {
        let mut rows = self.dialect.rows(text, name);
        let mut header = self.header.and_then(|position| rows.nth(position));
        let mut rows: Vec<Row<'a>> = rows.collect();
        if let Some(header) = &mut header {
            // Files that were joined repeat the header; but in a single column, that is as likely a word.
            if header.filled() > 1 || is_standard_name(header.cell(0)) {
                rows.retain(|row| row.cells != header.cells);
            }
            add_column_of_row_names(header, &rows, self.dialect.separator);
            flag_spilt_cells(header, &mut rows);
        }
        Table { header, has_title: self.header > Some(0), rows }
    }
}

/// R's write.table starts each row with its name, and has no cell for that column in the header. Without R's
/// quotes, the last column might as well be the one without a name, so trees or sentences must show the shift.
fn add_column_of_row_names(header: &mut Row<'_>, rows: &[Row<'_>], separator: u8) {
    let width = header.cells.len();
    let in_most = |holds: &dyn Fn(&Row<'_>) -> bool| {
        let is_longer = |row: &&Row<'_>| row.used_width() == width + 1 && !row.has_leading_space;
        2 * rows.iter().filter(is_longer).filter(|row| holds(row)).count() > rows.len()
    };
    let is_shifted = |(column, name): (usize, &str)| {
        let name = normalized(name);
        (name == "tree" || TEXT_NAMES.contains(&&*name))
            && in_most(&|row| !row.cell(column).contains(' ') && row.cell(column + 1).contains(' '))
    };
    let is_from_r = match header.is_all_quoted() {
        true => in_most(&|row| row.is_quoted(0)),
        false => separator == b'\t' && header.cells.iter().enumerate().any(is_shifted),
    };
    if is_from_r {
        header.cells = [""].into_iter().chain(&header.cells).collect();
    }
}

/// A comma without quotes pushes the rest of its row to the right, where empty cells may hide that it is too long.
fn flag_spilt_cells(header: &Row<'_>, rows: &mut [Row<'_>]) {
    let (named, width) = (header.used_width(), header.cells.len());
    for row in rows.iter_mut().filter(|row| row.flaw.is_none()) {
        if (named + 1..=width).contains(&row.used_width()) {
            row.flaw = Some(
                "this row has text under a column with no name; a cell that holds the separator needs quotes, \
                 a column needs a name, and --separator names another separator",
            );
        } else if row.cells.len() > width && row.used_width() <= width {
            let cause =
                "this row has more cells than the header; a cell that holds the separator needs quotes";
            row.flaw = (row.has_leading_space && !header.has_leading_space).then_some(cause);
        }
    }
}

pub(crate) struct Table<'a> {
    pub(crate) header: Option<Row<'a>>,
    /// Whether rows above the header were left out.
    pub(crate) has_title: bool,
    /// Those below the header.
    pub(crate) rows: Vec<Row<'a>>,
}
