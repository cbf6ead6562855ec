//! A path to read, with what its user says about the file.

use std::path::{Path, PathBuf};

use super::declared::{Comma, Format, Quoting, Separator};
use super::encoding::Encoding;

/// A file, a folder or `-` for standard input, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// The encoding of text that has no byte-order mark; UTF-8 by default.
    pub encoding: Option<Encoding>,
    /// The format; by default, what the file's ending and its contents say.
    pub format: Option<Format>,
    /// The separator of a table; by default, the one that suits its rows.
    pub separator: Option<Separator>,
    /// What a table's quotes are; by default, what suits its rows.
    pub quoting: Option<Quoting>,
    /// What the commas in the numbers of a table of examples are; by default, what its columns show.
    pub comma: Option<Comma>,
    /// The name of a workbook's sheet, or its number from 1; by default, the only one with data.
    pub sheet: Option<String>,
}

impl Input {
    /// The path, read in the default way.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            encoding: None,
            format: None,
            separator: None,
            quoting: None,
            comma: None,
            sheet: None,
        }
    }

    /// The same path, in this encoding.
    pub fn with_encoding(self, encoding: impl Into<Option<Encoding>>) -> Self {
        Self { encoding: encoding.into(), ..self }
    }

    /// The same path, in this format whatever its ending and its contents suggest.
    pub fn with_format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// The same path, with this between the cells of a table.
    pub fn with_separator(self, separator: impl Into<Option<Separator>>) -> Self {
        Self { separator: separator.into(), ..self }
    }

    /// The same path, and this sheet of a workbook.
    pub fn with_sheet(self, sheet: impl Into<String>) -> Self {
        Self { sheet: Some(sheet.into()), ..self }
    }

    /// The format that was given, or else what the file's ending says.
    pub fn declared_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of_path(&self.path))
    }
}

/// What every reader of text files takes: a plain path, or an [`Input`].
pub trait ToInput {
    /// The path with its settings.
    fn to_input(&self) -> Input;
}

impl<P: AsRef<Path>> ToInput for P {
    fn to_input(&self) -> Input {
        Input::new(self.as_ref())
    }
}

impl ToInput for Input {
    fn to_input(&self) -> Input {
        self.clone()
    }
}

impl ToInput for &Input {
    fn to_input(&self) -> Input {
        Input::clone(self)
    }
}
