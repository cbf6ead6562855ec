//! Rows of measures as a table that R and pandas read.

use std::io::{self, Write};

use csv::{ErrorKind, Writer, WriterBuilder};
use treewise_core::format::{Stimuli, escape_formula};

use super::{Cell, Column, WordRow};

/// Writes [`WordRow`]s as a table, each with the cells of its stimulus. A cell is quoted if it holds a
/// quote, the separator or a line break, and gets a `'` before it if a spreadsheet would compute it.
pub struct SurprisalTable<'a> {
    writer: Writer<&'a mut dyn Write>,
    columns: Vec<Column>,
    stimuli: &'a Stimuli,
}

impl<'a> SurprisalTable<'a> {
    /// Writes the header, with a `separator` such as a tab. A column of `stimuli` whose name is taken gets
    /// the prefix `input_`.
    pub fn new(out: &'a mut dyn Write, separator: u8, stimuli: &'a Stimuli) -> io::Result<Self> {
        let columns = Column::all();
        let names: Vec<String> = columns.iter().map(|column| column.name.into()).collect();
        let carried = stimuli.columns.iter().map(|given| {
            let mut name = given.clone();
            while names.contains(&name) || (name != *given && stimuli.columns.contains(&name)) {
                name.insert_str(0, "input_");
            }
            name
        });
        let writer = WriterBuilder::new().delimiter(separator).from_writer(out);
        let mut table = Self { writer, columns, stimuli };
        table.write_cells(names.iter().cloned().chain(carried))?;
        Ok(table)
    }

    pub fn write(&mut self, row: &WordRow) -> io::Result<()> {
        let text = |column: &Column| match (column.cell)(row) {
            // Adding zero turns -0 into 0.
            Some(Cell::Real(real)) => format!("{:.6}", (real * 1e6).round() / 1e6 + 0.0),
            Some(Cell::Flag(flag)) => u8::from(flag).to_string(),
            Some(Cell::Count(count)) => count.to_string(),
            Some(Cell::Text(text)) => text,
            None => String::new(),
        };
        let cells: Vec<String> = self.columns.iter().map(text).collect();
        let carried = self.stimuli.rows.get(row.stimulus).into_iter().flat_map(|stimulus| &stimulus.cells);
        self.write_cells(cells.iter().chain(carried))
    }

    /// Writes what is still held back.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }

    fn write_cells(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let cells = cells.map(|cell| escape_formula(cell.as_ref()).into_owned());
        // The crate's own conversion would hide that a pipe was closed.
        self.writer.write_record(cells).map_err(|error| match error.kind() {
            ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }
}
