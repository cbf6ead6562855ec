//! Which rows of a study make one item, and whether they can be one text.

mod checks;
mod inference;

use super::Stimuli;
use super::table::normalized;
use crate::{Error, Fault, Place, Result};

/// A study's rows, and what its messages need.
#[derive(Clone, Copy)]
struct Study<'a> {
    stimuli: &'a Stimuli,
    text_column: usize,
    place: &'a dyn Fn(usize) -> Place,
}

impl Stimuli {
    /// Makes neighbouring rows that agree in all `item_columns` one item. If the text's own column is the only
    /// one, each row is an item. Without any, so is each row that holds a sentence, while rows of one word are
    /// put together. `place` tells where a row is.
    #[doc(hidden)]
    pub fn group(
        &mut self,
        text_column: usize,
        item_columns: &[usize],
        place: &dyn Fn(usize) -> Place,
    ) -> Result<()> {
        let study = Study { stimuli: self, text_column, place };
        let keys = match item_columns {
            [] => study.inferred_keys()?,
            _ if item_columns == [text_column] => None,
            _ => Some(item_columns.to_vec()),
        };
        let Some(keys) = keys else { return Ok(()) };
        let items = study.items(&keys);
        study.check_keys(&keys)?;
        study.check(&items, &keys)?;
        let note = item_columns.is_empty().then(|| study.note(&keys));
        self.notes.extend(note);
        for rows in items {
            self.rows[rows].iter_mut().skip(1).for_each(|row| row.continues = true);
        }
        Ok(())
    }
}

type Rows = std::ops::Range<usize>;

impl<'a> Study<'a> {
    fn len(self) -> usize {
        self.stimuli.rows.len()
    }

    fn text(self, row: usize) -> &'a str {
        self.stimuli.rows[row].text.trim()
    }

    fn cell(self, row: usize, column: usize) -> &'a str {
        self.stimuli.rows[row].cells.get(column).map_or("", String::as_str)
    }

    fn cells(self, row: usize, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().map(|&column| self.cell(row, column)).collect()
    }

    fn name(self, column: usize) -> &'a str {
        &self.stimuli.columns[column]
    }

    fn other_columns(self) -> impl Iterator<Item = usize> {
        (0..self.stimuli.columns.len()).filter(move |&column| column != self.text_column)
    }

    /// Whether the column's name is one of `stems`, with or without an ending such as `_id` or `Number`.
    fn is_called(self, column: usize, stems: &str) -> bool {
        let name = normalized(self.name(column)).replace(['_', '.'], "");
        let is_ending =
            |rest: &str| ["", "id", "no", "nr", "num", "number", "index", "idx", "name"].contains(&rest);
        stems.split(' ').any(|stem| name.strip_prefix(stem).is_some_and(is_ending))
    }

    /// The runs of rows that agree in these columns.
    fn items(self, keys: &[usize]) -> Vec<Rows> {
        self.runs(0..self.len(), |row| keys.iter().any(|&key| self.cell(row, key) != self.cell(row - 1, key)))
    }

    /// Cuts `rows` before each later one that `starts` a run.
    fn runs(self, rows: Rows, starts: impl Fn(usize) -> bool) -> Vec<Rows> {
        let cuts =
            rows.clone().skip(1).filter(|&row| starts(row)).chain((!rows.is_empty()).then_some(rows.end));
        cuts.scan(rows.start, |start, end| Some(std::mem::replace(start, end)..end)).collect()
    }

    /// Whether the last text among `rows` ends with a stop.
    fn has_stopped(self, rows: Rows) -> bool {
        rows.map(|row| self.text(row)).rfind(|text| !text.is_empty()).is_some_and(super::raw::ends_with_stop)
    }

    fn check_keys(self, keys: &[usize]) -> Result<()> {
        let mut cells = (0..self.len()).flat_map(|row| keys.iter().map(move |&key| (row, key)));
        let Some((row, key)) = cells.find(|&(row, key)| self.cell(row, key).is_empty()) else {
            return Ok(());
        };
        let cause = format!("this row has nothing in {:?}, which names its item", self.name(key));
        Err(Fault::at((self.place)(row), cause).into())
    }

    /// For rows that are well-formed, and have two readings.
    fn doubt(self, row: usize, cause: String) -> Error {
        Error::Data(format!("{}: {cause}", (self.place)(row)))
    }
}
