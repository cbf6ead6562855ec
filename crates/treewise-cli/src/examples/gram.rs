//! `treewise gram`

use std::path::PathBuf;
use std::slice;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use treewise::format::{Dataset, MatrixFormat, check_writable};
use treewise::kernel::GramMatrix;

use super::NEARLY_IDENTITY;
use super::flags::{KERNEL, KERNEL_HELP, KernelFlags, MarkingFlags, Memory};
use crate::failure::{Failure, Outcome, caution, note};
use crate::input::Reading;
use crate::output::{print_figures, write_to};
use crate::progress::watch;

/// Compute the kernel between each two trees or examples
#[derive(Args)]
#[command(after_help = "Example:\n  treewise gram test.mrg train.mrg --kernel pt -o gram.npy")]
pub(crate) struct Gram {
    /// The trees or examples of the rows, taken as written
    rows: PathBuf,
    /// Those of the columns [default: the same]
    columns: Option<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// How to write it [default: npy if the file's name ends so, or else tsv]
    #[arg(long, value_enum)]
    to: Option<FormatName>,
    /// Print the matrix's shape and kernel as JSON
    #[arg(long, requires = "output")]
    json: bool,
    #[command(flatten)]
    memory: Memory,
    #[command(flatten)]
    reading: Reading,
    #[arg(long, default_value = "sst", value_name = "K", help = KERNEL_HELP, help_heading = KERNEL)]
    kernel: String,
    /// The decay for larger fragments [default: 0.4]
    #[arg(long, value_name = "X", help_heading = KERNEL)]
    lambda: Option<f64>,
    /// The decay for deeper fragments of pt and spt [default: 0.4]
    #[arg(long, value_name = "X", help_heading = KERNEL)]
    mu: Option<f64>,
    #[command(flatten)]
    flags: KernelFlags,
    #[command(flatten)]
    marking: MarkingFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Npy,
    Tsv,
}

#[derive(Serialize)]
struct Figures {
    rows: usize,
    columns: usize,
    kernel: String,
}

impl Gram {
    pub(crate) fn run(self) -> Outcome {
        let (settings, format) = (self.flags.settings(&self.kernel, self.lambda, self.mu), self.format());
        settings.check()?;
        self.output.as_deref().filter(|path| path.as_os_str() != "-").map_or(Ok(()), check_writable)?;
        let (columns, on_malformed) = (self.marking.columns()?, self.reading.on_malformed());
        let paths: Vec<&[PathBuf]> =
            [&self.rows].into_iter().chain(&self.columns).map(slice::from_ref).collect();
        let read: Vec<_> = paths.par_iter().map(|path| Dataset::read(path, &columns, on_malformed)).collect();
        let sets = paths
            .iter()
            .zip(read)
            .map(|(path, read)| self.reading.accept(path, read))
            .collect::<Outcome<Vec<_>>>()?;

        let kernel = settings.build(&sets[0])?;
        let text = kernel.to_string();
        if let Some(flag) = self.flags.unused_by(&text) {
            return Err(Failure::Usage(format!("{flag} does not apply to the kernel {text}")));
        }
        if sets[0][0].views.len() > 1 {
            note(format_args!("the kernel is {text}"));
        }
        let matrix = match &sets[..] {
            [rows, columns] => GramMatrix::between(&kernel, rows, columns)?,
            _ => GramMatrix::square(&kernel, &sets[0])?,
        };
        let write = || {
            watch("computing", |progress| {
                write_to(self.output.as_deref(), |out| matrix.write(format, self.memory.bytes, out, progress))
            })
        };
        let (written, nearly_identity) = rayon::join(write, || matrix.is_nearly_identity());
        written?;
        if nearly_identity {
            caution(NEARLY_IDENTITY);
        }
        let (rows, columns) = matrix.shape();
        if self.json {
            print_figures(&Figures { rows, columns, kernel: text }, true, |_| Ok(()))
        } else {
            Ok(())
        }
    }

    fn format(&self) -> MatrixFormat {
        let extension = self.output.as_deref().and_then(|path| path.extension());
        match self.to {
            Some(FormatName::Npy) => MatrixFormat::Npy,
            None if extension.is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) => {
                MatrixFormat::Npy
            }
            _ => MatrixFormat::Tsv,
        }
    }
}
