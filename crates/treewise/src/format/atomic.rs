//! Writing a file so that a failure leaves the old one whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Fails now if [`write_atomically`] could not create `path`, so that no long run is wasted.
pub fn check_writable(path: &Path) -> Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    temporary_beside(&target(path)).map(drop).map_err(|cause| cannot_write(path, &cause))
}

/// Lets `write` fill a temporary file, which then takes the name `path`.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write, |_| Ok(()))
}

/// The same for a model, which also waits for the disk, so that it outlasts a power cut.
pub(crate) fn write_durably(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write, fs::File::sync_all)
}

fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    settle: fn(&fs::File) -> io::Result<()>,
) -> Result<()> {
    let fill = |file: &fs::File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    let attempt = || {
        if is_stream(path) {
            return fill(&fs::File::create(path)?);
        }
        let target = target(path);
        let temporary = temporary_beside(&target)?;
        fill(temporary.as_file())?;
        settle(temporary.as_file())?;
        temporary.persist(target).map(drop).map_err(io::Error::from)
    };
    // `write` may have wrapped an error that has nothing to do with the file.
    attempt().map_err(|cause| cause.downcast::<Error>().unwrap_or_else(|cause| cannot_write(path, &cause)))
}

/// A device or a pipe, which must be written to and never replaced.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|kind| !kind.is_file() && !kind.is_dir())
}

/// Follows a link, so that the file is replaced and the link stays.
fn target(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    if path.is_dir()
        || path.file_name().is_none()
        || path.to_string_lossy().ends_with(std::path::is_separator)
    {
        return Err(io::Error::other("it names a folder, not a file"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    // Opened as any file is: tempfile's own mode would hide the result from other users.
    let file =
        tempfile::Builder::new().prefix(".treewise-").make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::file(path, format!("cannot be written: {cause}"))
}
