//! A row of a table.

use csv::StringRecord;
use indexmap::IndexSet;

use crate::format::locate::Locator;
use crate::format::malformed::Parsed;
use crate::tree::Label;
use crate::{Fault, Place};

/// A row that is not empty.
pub(crate) struct Row<'a> {
    pub(crate) place: Place,
    /// The file's text from the row's start to its end.
    pub(crate) source: &'a str,
    /// Without their quotes and outer spaces.
    pub(crate) cells: StringRecord,
    /// The columns of the cells that had quotes, in order.
    pub(super) quoted: Vec<usize>,
    /// Whether a cell without quotes starts with a space, as the words after a sentence's comma do.
    pub(super) has_leading_space: bool,
    /// Why its cells cannot be trusted.
    pub(super) flaw: Option<&'static str>,
}

impl<'a> Row<'a> {
    /// Refuses a row that is badly quoted, has fewer cells than `min`, or fills any past `max`.
    /// The fault says that a row has `expected` cells.
    pub(crate) fn check_width(&self, min: usize, max: usize, expected: usize) -> Parsed<()> {
        let counts = || format!("this row has {} cells, not {expected}", self.cells.len());
        let cause = if let Some(flaw) = self.flaw {
            flaw.into()
        } else if self.cells.len() < min {
            counts() + ": a cell is missing; an empty one needs its separator too"
        } else if self.used_width() > max {
            counts()
                + "; a cell that holds the separator needs quotes, and a column needs a name, also that of R's row names"
        } else {
            return Ok(());
        };
        Err(Locator::new(self.source, self.place.clone()).fault(0, cause))
    }

    pub(crate) fn is_quoted(&self, column: usize) -> bool {
        self.quoted.binary_search(&column).is_ok()
    }

    pub(crate) fn is_all_quoted(&self) -> bool {
        self.flaw.is_none() && self.quoted.len() >= self.used_width()
    }

    /// Where each cell is in `source`: all of it, or what precedes a quote within it.
    pub(crate) fn cell_sources(&self) -> Vec<&'a str> {
        let mut rest = self.source;
        let find = |cell: &str| {
            let verbatim = cell.split('"').next().unwrap_or_default();
            let (start, length) = rest.find(verbatim).map_or((0, 0), |start| (start, verbatim.len()));
            let slice;
            (slice, rest) = rest[start..].split_at(length);
            slice
        };
        self.cells.iter().map(find).collect()
    }

    /// Empty past the row's end.
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    /// How many cells are not empty.
    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(crate) fn used_width(&self) -> usize {
        (0..self.cells.len()).rfind(|&column| !self.cells[column].is_empty()).map_or(0, |last| last + 1)
    }

    /// The names in a header. An empty third one is `column3`.
    pub(crate) fn column_names(&self) -> Parsed<Vec<Label>> {
        let mut names = IndexSet::new();
        for (name, number) in self.cells.iter().zip(1..) {
            let name =
                if name.is_empty() { Label::new(&format!("column{number}")) } else { Label::new(name) };
            if !names.insert(name) {
                return Err(Fault::at(self.place.clone(), format!("two columns are called {name:?}")));
            }
        }
        Ok(names.into_iter().collect())
    }

    pub(crate) fn header_note(&self) -> String {
        format!("{}: took line {} as the header", self.place.source, self.place.line)
    }
}
