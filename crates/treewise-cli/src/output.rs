//! Results on standard output, or in a file.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use treewise::format::{check_writable, write_atomically};

use crate::failure::{Failure, Outcome, refuse_if};

/// Fails before any work is done if `path` cannot be written, or if it is one of the `inputs`.
pub(crate) fn check_output<'a>(
    path: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Outcome {
    let Some(path) = path.filter(|&path| path != Path::new("-")) else { return Ok(()) };
    let target = path.canonicalize().ok().filter(|target| target.is_file());
    if target.is_some() && inputs.into_iter().any(|input| input.canonicalize().ok() == target) {
        return Err(Failure::Usage(format!("{} is an input, and would be overwritten", path.display())));
    }
    Ok(check_writable(path)?)
}

/// As [`check_output`], for what cannot go to standard output.
pub(crate) fn check_model_output<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    refuse_if(path.as_os_str() == "-", "a model is saved to a file, not to standard output")?;
    check_output(Some(path), inputs)
}

/// Lets `write` fill the file at `path`, or standard output for `-` or no path.
pub(crate) fn write_to(path: Option<&Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    if let Some(path) = path.filter(|&path| path != Path::new("-")) {
        return Ok(write_atomically(path, write)?);
    }
    let mut out = BufWriter::new(io::stdout().lock());
    write(&mut out)?;
    Ok(out.flush()?)
}

/// Prints `figures` as JSON, or lets `describe` put them in words.
pub(crate) fn print_figures(
    figures: &impl Serialize,
    as_json: bool,
    describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Outcome {
    write_to(None, |out| {
        if !as_json {
            return describe(out);
        }
        serde_json::to_writer_pretty(&mut *out, figures)?;
        writeln!(out)
    })
}
