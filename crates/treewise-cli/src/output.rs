//! Where results go: to standard output, or to a file.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser, ValueParser, ValueParserFactory};
use treewise_core::Progress;
use treewise_core::format::{Written, ending, write_atomically};

use crate::failure::{Failure, Outcome};
use crate::progress::watch;

const STANDARD_OUTPUT: [&str; 4] = ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"];

#[derive(Clone)]
pub(crate) enum Destination {
    Standard,
    File(PathBuf),
}

/// For what cannot share standard output with the figures, such as a web page.
#[derive(Clone)]
pub(crate) struct OutputFile(PathBuf, Written);

/// Where a model is saved.
#[derive(Clone)]
pub(crate) struct ModelFile(PathBuf);

impl Destination {
    fn new(path: PathBuf) -> Self {
        if STANDARD_OUTPUT.iter().any(|name| path == **name) { Self::Standard } else { Self::File(path) }
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    pub(crate) fn is_standard(&self) -> bool {
        self.path().is_none()
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.is_standard() && io::stdout().is_terminal()
    }

    /// The ending of the file's name before any for its compression, in lower case.
    pub(crate) fn ending(&self) -> Option<String> {
        ending(self.path()?)
    }

    /// Refuses a file whose name promises another format. Each command calls it before its work.
    pub(crate) fn check_ending(&self, written: Written) -> Outcome {
        Ok(self.path().map_or(Ok(()), |path| written.check_ending(path))?)
    }

    /// Of the cells of a table.
    pub(crate) fn separator(&self) -> u8 {
        if self.ending().as_deref() == Some("csv") { b',' } else { b'\t' }
    }

    pub(crate) fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        let Self::File(path) = self else {
            let mut out = BufWriter::new(io::stdout().lock());
            return Ok(write(&mut out).and_then(|()| out.flush())?);
        };
        let mut is_closed = false;
        let written = write_atomically(path, |out| {
            let written = write(out).and_then(|()| out.flush());
            written.inspect_err(|error| is_closed = error.kind() == io::ErrorKind::BrokenPipe)
        });
        // The reader of a named pipe has all that it wants, but the other outputs are still due.
        if is_closed { Ok(()) } else { Ok(written?) }
    }

    pub(crate) fn write_lines(&self, lines: impl IntoIterator<Item = impl Display>) -> Outcome {
        self.write(|out| lines.into_iter().try_for_each(|line| writeln!(out, "{line}")))
    }

    /// For results that are written as they come, with progress shown under `title`.
    pub(crate) fn stream(
        &self,
        title: &str,
        work: impl FnOnce(&mut dyn Write, &Progress) -> Outcome,
    ) -> Outcome {
        self.write(|out| {
            // On a terminal the results show the progress, and a bar would tear their lines.
            let outcome = match self.is_terminal() {
                true => work(out, &Progress::new()),
                false => watch(title, |progress| work(out, progress)),
            };
            outcome.map_err(Failure::into_io)
        })
    }
}

impl OutputFile {
    /// For a flag whose file gets what is `written`.
    pub(crate) fn parser(written: Written) -> ValueParser {
        PathBufValueParser::new().try_map(to_file).map(move |path| Self(path, written)).into()
    }

    pub(crate) fn check_ending(&self) -> Outcome {
        Ok(self.1.check_ending(&self.0)?)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        Destination::File(self.0.clone()).write(write)
    }
}

impl ModelFile {
    pub(crate) fn path(&self) -> &Path {
        &self.0
    }
}

impl ValueParserFactory for Destination {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        PathBufValueParser::new().map(Self::new).into()
    }
}

impl ValueParserFactory for ModelFile {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        PathBufValueParser::new().try_map(to_file).map(Self).into()
    }
}

fn to_file(path: PathBuf) -> Result<PathBuf, &'static str> {
    match Destination::new(path) {
        Destination::Standard => Err("this goes to a file, not to standard output"),
        Destination::File(path) => Ok(path),
    }
}
