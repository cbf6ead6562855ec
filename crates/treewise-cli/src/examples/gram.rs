//! `treewise gram`

use std::path::PathBuf;
use std::slice;

use clap::Args;
use serde_json::json;
use treewise_core::format::{Dataset, MatrixFormat, Written};
use treewise_core::parallel;
use treewise_learn::kernel::{GramMatrix, KernelSettings, memory_for_speed};

use super::flags::{KERNEL, MarkingFlags};
use crate::failure::{Failure, Outcome, caution, note, refuse_if};
use crate::input::Reading;
use crate::output_flags::{Json, Output};
use crate::settings::Flags;
use crate::values::choice;

/// Compute a Gram matrix: the kernel between each two trees or examples
#[derive(Args)]
#[command(after_help = "Example:\n  treewise gram test.mrg train.mrg --kernel pt -o gram.npy")]
pub(crate) struct Gram {
    /// The trees or examples of the rows, taken as written
    rows: PathBuf,
    /// Those of the columns [default: the same]
    columns: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// How to write it [default: by the file's name, or else tsv]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<MatrixFormat>(false))]
    to: Option<MatrixFormat>,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten, next_help_heading = KERNEL)]
    flags: Flags<KernelSettings>,
    #[command(flatten)]
    marking: MarkingFlags,
}

impl Gram {
    pub(crate) fn run(self) -> Outcome {
        let (mut settings, format) = (self.flags.settings()?, self.format()?);
        settings.encoding = self.reading.files.encoding();
        settings.check()?;
        self.output.check_ending(match format {
            MatrixFormat::Npy => Written::NPY,
            MatrixFormat::Csv => Written::CSV,
            _ => Written::TSV,
        })?;
        self.json.check_apart_from(&self.output)?;
        let is_binary = matches!(format, MatrixFormat::Npy);
        refuse_if(is_binary && self.output.is_terminal(), "npy is not for a terminal; give -o a file")?;
        let (mut columns, on_malformed) =
            (self.marking.columns(&self.reading.files)?, self.reading.on_malformed());
        columns.is_unranked = true;
        let paths: Vec<&[PathBuf]> =
            [&self.rows].into_iter().chain(&self.columns).map(slice::from_ref).collect();
        let read = parallel::map(&paths, |path| {
            Dataset::read(&self.reading.files.inputs(path), &columns, on_malformed)
        });
        let sets = paths.iter().zip(read).map(|(path, read)| self.reading.accept(path, read));
        let sets = sets.collect::<Outcome<Vec<_>>>()?;

        let kernel = settings.build(&sets[0])?;
        let text = kernel.to_string();
        if let Some(flag) = self.flags.unused_by(&kernel) {
            return Err(Failure::Usage(format!("{flag} does not apply to the kernel {text}")));
        }
        self.flags.warn_of_idle(&settings, &sets[0]);
        if sets[0][0].views.len() > 1 {
            note(format_args!("the kernel is {text}"));
        }
        let matrix = match &sets[..] {
            [rows, columns] => GramMatrix::between(&kernel, rows, columns)?,
            _ => GramMatrix::square(&kernel, &sets[0])?,
        };
        let write = || {
            self.output.stream("computing", |out, progress| {
                Ok(matrix.write(format, memory_for_speed(), out, progress)?)
            })
        };
        let (written, warnings) = rayon::join(write, || matrix.warnings());
        written?;
        warnings.into_iter().for_each(caution);
        let (rows, columns) = matrix.shape();
        // The process is about to end, and freeing these would take one thread a share of the run.
        std::mem::forget((matrix, sets));
        self.json.print(&json!({ "rows": rows, "columns": columns, "kernel": text }), |_| Ok(()))
    }

    fn format(&self) -> Outcome<MatrixFormat> {
        match (self.to, self.output.ending().as_deref()) {
            (Some(format), _) => Ok(format),
            (None, None | Some("txt")) => Ok(MatrixFormat::Tsv),
            (None, Some(ending)) => serde_json::from_value(ending.into())
                .map_err(|_| Failure::unknown_ending(ending, ".npy, .tsv or .csv")),
        }
    }
}
