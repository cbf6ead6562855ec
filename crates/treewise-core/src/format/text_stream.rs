//! Plain text from files and pipes, read as it arrives.

use std::collections::VecDeque;

use super::input::{Input, LineReader, Lines, ToInput, data_files};
use super::markup::MarkupCheck;
use crate::{Error, Result};

/// The lines of files, folders or standard input, of any length. Only a few are held at a time.
///
/// Trees and tables are refused, unless an [`Input`] gives the format [`Format::Text`](super::Format::Text).
pub struct TextStream {
    /// The files that were left out.
    pub notes: Vec<String>,
    files: VecDeque<Input>,
    current: Option<(LineReader, MarkupCheck)>,
    first: Option<Lines>,
    size: Option<usize>,
}

crate::opaque_debug!(TextStream);

impl TextStream {
    /// Waits for the first line. A file that is missing, or whose ending is not that of text, fails now.
    pub fn open(paths: &[impl ToInput]) -> Result<Self> {
        let (mut notes, mut size) = (Vec::new(), Some(0));
        let files = data_files(paths, true, &mut notes)?;
        for file in &files {
            let metadata = (file.path != *"-").then(|| file.path.metadata()).transpose();
            let metadata = metadata.map_err(|cause| Error::io(&file.path, cause))?;
            MarkupCheck::of_input(file)?;
            let is_packed = file.path.extension().is_some_and(|ending| ending == "gz" || ending == "zst");
            let plain = metadata.filter(|metadata| metadata.is_file() && !is_packed);
            size = size.zip(plain).map(|(sum, metadata)| sum + metadata.len() as usize);
        }
        let mut stream = Self { notes, files: files.into(), current: None, first: None, size };
        stream.first = stream.read()?;
        Ok(stream)
    }

    /// The lines that came first.
    #[doc(hidden)]
    pub fn beginning(&self) -> &str {
        self.first.as_ref().map_or("", |lines| &lines.text)
    }

    /// The bytes of all the text, if they are known beforehand.
    #[doc(hidden)]
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// Waits for one line, and gives all that have come with it. An empty text ends each file.
    #[doc(hidden)]
    pub fn read(&mut self) -> Result<Option<Lines>> {
        if let Some(first) = self.first.take() {
            return Ok(Some(first));
        }
        let (mut reader, mut check) = match self.current.take() {
            Some(current) => current,
            None => {
                let Some(file) = self.files.pop_front() else { return Ok(None) };
                (LineReader::open(&file)?, MarkupCheck::of_input(&file)?)
            }
        };
        let lines = reader.read()?;
        check.pass(&lines.text, &lines.start)?;
        self.current = (!lines.text.is_empty()).then_some((reader, check));
        Ok(Some(lines))
    }
}
