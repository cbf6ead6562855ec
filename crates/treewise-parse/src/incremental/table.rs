//! Rows of measures as a table that R and pandas read.

use std::io::{self, Write};

use csv::{ErrorKind, Writer, WriterBuilder};
use treewise_core::format::{Stimuli, inert_cell};

use super::WordRow;

/// Writes [`WordRow`]s as a table, each with the cells of its stimulus. A cell is quoted if it holds a
/// quote, the separator or a line break, and gets a `'` before it if a spreadsheet would compute it.
pub struct SurprisalTable<'a, W: Write> {
    writer: Writer<W>,
    stimuli: &'a Stimuli,
}

treewise_core::opaque_debug!(SurprisalTable<'_, W>, [W: Write]);

const COLUMNS: [&str; 14] = [
    "sentence",
    "position",
    "word",
    "surprisal",
    "syntactic",
    "lexical",
    "entropy",
    "open_nodes",
    "nodes_built",
    "revised",
    "unknown",
    "fallback",
    "log_frequency",
    "length",
];

impl<'a, W: Write> SurprisalTable<'a, W> {
    /// Writes the header, with a `separator` such as a tab. A column of `stimuli` whose name is taken gets
    /// the prefix `input_`.
    pub fn new(out: W, separator: u8, stimuli: &'a Stimuli) -> io::Result<Self> {
        let carried = stimuli.columns.iter().map(|own| {
            let mut name = own.clone();
            while COLUMNS.contains(&name.as_str()) || (name != *own && stimuli.columns.contains(&name)) {
                name.insert_str(0, "input_");
            }
            name
        });
        let mut table = Self { writer: WriterBuilder::new().delimiter(separator).from_writer(out), stimuli };
        table.write_cells(COLUMNS.map(String::from).into_iter().chain(carried))?;
        Ok(table)
    }

    /// Writes one row.
    pub fn write(&mut self, row: &WordRow) -> io::Result<()> {
        // Adding zero turns -0 into 0.
        let number = |value: f64| format!("{:.6}", (value * 1e6).round() / 1e6 + 0.0);
        let mut cells = vec![row.sentence.to_string(), String::new(), row.word.clone()];
        if let Some(own) = &row.measures {
            cells[1] = row.position.to_string();
            cells.extend([own.surprisal, own.syntactic, own.lexical].map(number));
            cells.extend([own.entropy, own.open_nodes, own.nodes_built].map(number));
            cells.extend([own.revised, own.unknown, own.fallback].map(|flag| u8::from(flag).to_string()));
            cells.extend([number(own.log_frequency), row.length().to_string()]);
        }
        cells.resize(COLUMNS.len(), String::new());
        let carried = self.stimuli.rows.get(row.stimulus).into_iter().flat_map(|own| &own.cells);
        self.write_cells(cells.iter().chain(carried))
    }

    /// Writes what is still held back.
    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }

    fn write_cells(&mut self, cells: impl Iterator<Item = impl AsRef<str>>) -> io::Result<()> {
        let cells = cells.map(|cell| inert_cell(cell.as_ref()).into_owned());
        // The crate's own conversion would hide that a pipe was closed.
        self.writer.write_record(cells).map_err(|error| match error.kind() {
            ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }
}
