//! A value in the table of word-by-word measures, whatever its column.

/// What a row holds in one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// A real number.
    Real(f64),
    /// Yes or no.
    Flag(bool),
    /// A whole number.
    Count(usize),
    /// A word.
    Text(String),
}

impl From<f64> for Cell {
    fn from(real: f64) -> Self {
        Self::Real(real)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count)
    }
}

/// How the report shows a measure among the facts of a word, and under what label.
#[derive(Clone, Copy, Debug)]
pub enum InReport {
    /// Not at all.
    Hidden,
    /// A real number, with its unit.
    Bits(&'static str),
    /// A real number without one.
    Number(&'static str),
    /// A flag, which is named if it is set.
    Note(&'static str),
}
