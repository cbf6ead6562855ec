//! `treewise gram`

use std::path::PathBuf;
use std::slice;

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use treewise::format::{Dataset, MatrixFormat};
use treewise::kernel::GramMatrix;

use super::flags::{KERNEL, KERNEL_HELP, KernelFlags, MarkingFlags, Memory};
use crate::failure::{Failure, Outcome, caution, note};
use crate::input::Reading;
use crate::output::{check_output, print_figures, write_to};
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
    /// How to write it [default: by the file's name, or else tsv]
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
    Csv,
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
        check_output(self.output.as_deref(), [&self.rows].into_iter().chain(&self.columns))?;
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
        let (written, warnings) = rayon::join(write, || matrix.warnings());
        written?;
        warnings.into_iter().for_each(caution);
        let (rows, columns) = matrix.shape();
        // The process is about to end, and freeing these would take one thread a share of the run.
        std::mem::forget((matrix, sets));
        if self.json {
            print_figures(&Figures { rows, columns, kernel: text }, true, |_| Ok(()))
        } else {
            Ok(())
        }
    }

    fn format(&self) -> MatrixFormat {
        let extension = self.output.as_deref().and_then(|path| path.extension()?.to_str());
        match self.to.or_else(|| FormatName::from_str(extension?, true).ok()) {
            Some(FormatName::Npy) => MatrixFormat::Npy,
            Some(FormatName::Csv) => MatrixFormat::Csv,
            Some(FormatName::Tsv) | None => MatrixFormat::Tsv,
        }
    }
}
