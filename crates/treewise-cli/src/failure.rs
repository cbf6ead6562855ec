//! Errors and warnings on standard error, and the exit status.

use std::ffi::OsString;
use std::fmt::Display;
use std::io;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use treewise_core::{Error, Fault};

use crate::progress::say;

const FAILED: u8 = 1;
pub(crate) const BAD_USAGE: u8 = 2;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) enum Failure {
    Library(Error),
    /// A tree that `--skip-bad` would pass over.
    MalformedTree(Box<Fault>),
    Usage(String),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        error.downcast::<Error>().map_or_else(Self::Output, Self::from)
    }
}

impl Failure {
    /// For an output whose name promises a format that the command does not write.
    pub(crate) fn unknown_ending(ending: &str, known: &str) -> Self {
        Self::Usage(format!("cannot write a .{ending} file; end its name in {known}"))
    }

    /// To pass through a writer, after which `from` takes it back.
    pub(crate) fn into_io(self) -> io::Error {
        match self {
            Self::Output(error) => error,
            Self::Library(error) => io::Error::other(error),
            Self::MalformedTree(fault) => io::Error::other(Error::Input(fault)),
            Self::Usage(cause) => io::Error::other(Error::Data(cause)),
        }
    }

    /// Says what went wrong with the command `line`, and gives the exit status.
    pub(crate) fn report(&self, line: &[OsString]) -> u8 {
        match self {
            // The reader, such as `head`, has all that it wants.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => return 0,
            Self::Output(error) => say(format_args!("error: cannot write the output: {error}")),
            Self::Library(Error::Input(fault)) => say(render(Level::ERROR, fault)),
            Self::Library(Error::Setting { name, cause, .. }) => {
                say(format_args!("error: {} {cause}", as_typed(name, line)))
            }
            Self::Library(error) => say(format_args!("error: {error}")),
            Self::MalformedTree(fault) => {
                say(render(Level::ERROR, fault));
                note("--skip-bad reports each malformed tree or example and goes on");
            }
            Self::Usage(cause) => say(format_args!("error: {cause}")),
        }
        if matches!(self, Self::Usage(_) | Self::Library(Error::Setting { .. })) { BAD_USAGE } else { FAILED }
    }
}

/// A setting's flag, if that was given; a kernel expression or a file may set it too.
fn as_typed(setting: &str, line: &[OsString]) -> String {
    let flag = format!("--{}", setting.replace('_', "-"));
    let is_given = line.iter().any(|word| word.to_string_lossy().split('=').next() == Some(&flag));
    if is_given { flag } else { setting.into() }
}

pub(crate) fn refuse_if(is_misused: bool, cause: &str) -> Outcome {
    if is_misused { Err(Failure::Usage(cause.into())) } else { Ok(()) }
}

pub(crate) fn note(message: impl Display) {
    say(format_args!("note: {message}"));
}

pub(crate) fn caution(message: impl Display) {
    say(format_args!("warning: {message}"));
}

pub(crate) fn warn(fault: &Fault) {
    say(render(Level::WARNING, fault));
}

fn render(level: Level<'_>, fault: &Fault) -> String {
    let title = level.primary_title(format!("{}: {}", fault.place, fault.cause));
    let mut group = Group::with_title(title);
    if !fault.excerpt.is_empty() {
        let marked = AnnotationKind::Primary.span(fault.span.clone());
        group =
            group.element(Snippet::source(&fault.excerpt).line_start(fault.place.line).annotation(marked));
    }
    Renderer::plain().render(&[group])
}
