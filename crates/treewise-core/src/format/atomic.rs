//! Atomic writes: a temporary file that is renamed when it is complete, so a failure leaves the old one whole.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::written::{Written, check_replacement};
use crate::error::reworded;
use crate::{Error, Result};

/// The temporary files that may still exist. None is made or renamed without this lock.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Fails now if [`write_atomically`] could not write `path`, so that no long run is wasted.
///
/// Gives the file that it would create or replace, with links followed, or `None` for a pipe or a device.
pub fn check_writable(path: &Path) -> Result<Option<PathBuf>> {
    check(path, false)
}

/// The same for [`write_durably`].
pub fn check_model_writable(path: &Path) -> Result<Option<PathBuf>> {
    check(path, true)
}

fn check(path: &Path, is_model: bool) -> Result<Option<PathBuf>> {
    let attempt = || {
        let target = target(path)?;
        match &target {
            // One byte shows whether the disk is full already.
            Some(file) => temporary_beside(file)?.as_file().write_all(&[0])?,
            // Opening a pipe and closing it again would end its reader.
            #[cfg(unix)]
            None if !std::os::unix::fs::FileTypeExt::is_fifo(&path.metadata()?.file_type()) => {
                drop(open_stream(path)?)
            }
            None => {}
        }
        Ok(target)
    };
    let target = attempt().map_err(|cause| cannot_write(path, cause))?;
    check_kind(path, target.as_deref(), is_model).map(|()| target)
}

fn check_kind(path: &Path, target: Option<&Path>, is_model: bool) -> Result<()> {
    target.map_or(Ok(()), |target| check_replacement(path, target, is_model))?;
    if is_model { Written::MODEL.check_ending(path) } else { Ok(()) }
}

/// Lets `write` fill a temporary file, which then takes the place and the permissions of `path`.
///
/// A link is followed, a pipe or a device is written to directly, and a read-only file and a model are refused. A name
/// that ends in `.gz` or `.zst` has the contents compressed.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let ending = path.extension().map(|ending| ending.to_ascii_lowercase());
    let compressed = |out: &mut dyn Write| match ending.as_ref().and_then(|ending| ending.to_str()) {
        Some("gz") => {
            let mut out = BufWriter::new(flate2::write::GzEncoder::new(out, flate2::Compression::default()));
            write(&mut out)?;
            out.into_inner()?.finish().map(drop)
        }
        Some("zst") => {
            let mut encoder = zstd::Encoder::new(out, 0)?;
            encoder.include_checksum(true)?;
            let mut out = BufWriter::new(encoder);
            write(&mut out)?;
            out.into_inner()?.finish().map(drop)
        }
        _ => write(out),
    };
    replace(path, compressed, false)
}

/// The same for a model, which replaces only a model. It is synced to the disk (fsync), to outlast a power cut.
pub fn write_durably(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    replace(path, write, true)
}

/// For a program that is about to end on a signal: removes the temporary files of the writes under way,
/// and makes every write wait for ever.
pub fn abandon_writes() {
    let files = unfinished();
    files.iter().for_each(|file| drop(fs::remove_file(file)));
    std::mem::forget(files);
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>, is_model: bool) -> Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    let attempt = || {
        let target = target(path)?;
        check_kind(path, target.as_deref(), is_model).map_err(io::Error::other)?;
        let Some(target) = target else { return fill(&open_stream(path)?) };
        let temporary = temporary_beside(&target)?;
        fill(temporary.as_file())?;
        if is_model {
            temporary.as_file().sync_all()?;
        }
        rename(temporary, &target)
    };
    // `write` may have wrapped an error that has nothing to do with the file.
    attempt().map_err(|cause| cause.downcast::<Error>().unwrap_or_else(|cause| cannot_write(path, cause)))
}

/// No check foresees every refusal, such as that of a mounted file, so the finished work is then kept.
fn rename(temporary: NamedTempFile, target: &Path) -> io::Result<()> {
    let _lock = unfinished();
    let Err(refusal) = temporary.persist(target) else { return Ok(()) };
    match refusal.file.keep() {
        Ok((_, kept)) if kept.exists() => {
            Err(reworded(format!("{}; the result is in {}", refusal.error, kept.display()), refusal.error))
        }
        _ => Err(refusal.error),
    }
}

/// The file to replace, so that links to it stay; `None` for what must never be replaced.
fn target(path: &Path) -> io::Result<Option<PathBuf>> {
    let is_stream = match path.metadata() {
        Ok(metadata) => !metadata.is_file(),
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => false,
        // Also a loop of symbolic links, which the code below would follow for ever.
        Err(cause) => return Err(cause),
    };
    let mut path = path.to_owned();
    loop {
        let (folder, name) = resolve_folder(&path)?;
        let file = folder.join(name);
        // /dev/stderr and /dev/fd/3 stand for what the shell has opened, even if that is a file.
        let is_descriptor = folder == *"/dev/fd" || (folder.starts_with("/proc") && folder.ends_with("fd"));
        if is_stream || is_descriptor {
            return Ok(None);
        }
        match fs::read_link(&file) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(file)),
        }
    }
}

/// The real folder of `path`, and the name within it.
fn resolve_folder(path: &Path) -> io::Result<(PathBuf, &OsStr)> {
    // `file_name` passes over a final "/" or "/.".
    let is_last = |name: &&OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
    let Some(name) = path.file_name().filter(is_last).filter(|_| !path.is_dir()) else {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it names a folder, not a file"));
    };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(io::Error::new(ErrorKind::NotFound, format!("there is no folder {}", folder.display())));
    }
    Ok((folder.canonicalize()?, name))
}

/// Appends, so that `>>` in the shell keeps its meaning.
fn open_stream(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    let old = target.metadata().ok();
    if let Some(old) = &old {
        // A rename would pass over the file's protection.
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        File::options().write(true).open(target)?;
    }
    let mut files = unfinished();
    // Opened as any file is: tempfile's own mode would hide the result from other users.
    let folder = target.parent().unwrap_or(target);
    let temporary = tempfile::Builder::new()
        .prefix(".treewise-")
        .make_in(folder, |path| File::create_new(path))
        .map_err(|cause| reworded(format!("its folder takes no new file: {cause}"), cause))?;
    files.retain(|file| file.exists());
    files.push(temporary.path().to_owned());
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(temporary.as_file(), &old);
        // Some file systems have one mode for all files, and refuse to set it.
        if temporary.as_file().metadata()?.permissions() != old.permissions() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
    }
    Ok(temporary)
}

/// As far as is allowed: only root gives a file away, but any member may set its group.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
}

fn cannot_write(path: &Path, cause: io::Error) -> Error {
    Error::io(path, reworded(format!("cannot be written: {cause}"), cause))
}
