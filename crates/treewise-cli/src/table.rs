//! Aligned columns of figures.

use std::fmt;

/// The first column is set to the left and the others to the right.
#[derive(Default)]
pub(crate) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub(crate) fn row(&mut self, name: impl ToString, cells: impl IntoIterator<Item = impl ToString>) {
        let cells = cells.into_iter().map(|cell| cell.to_string());
        self.rows.push([name.to_string()].into_iter().chain(cells).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width_of = |column: usize| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
        };
        let widths: Vec<usize> = (0..).map_while(width_of).collect();
        for row in &self.rows {
            let mut line = format!("{:<1$}", row[0], widths[0]);
            line.extend(row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}")));
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

/// One decimal, or a dash where there is no figure.
pub(crate) fn figure(value: impl Into<Option<f64>>) -> String {
    value.into().map_or_else(|| "-".into(), |value| format!("{value:.1}"))
}

pub(crate) fn p_value(value: Option<f64>) -> String {
    match value {
        None => "-".into(),
        Some(..0.0001) => "<0.0001".into(),
        Some(value) => format!("{value:.4}"),
    }
}
