//! A path to read, with what its user says about the file.

use std::path::{Path, PathBuf};

use super::encoding::Encoding;

/// A file, a folder or `-` for standard input, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// The encoding of text that has no byte-order mark; UTF-8 by default.
    pub encoding: Option<Encoding>,
}

impl Input {
    /// The path, read in the default way.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), encoding: None }
    }

    /// The same path, in this encoding.
    pub fn with_encoding(self, encoding: impl Into<Option<Encoding>>) -> Self {
        Self { encoding: encoding.into(), ..self }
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
