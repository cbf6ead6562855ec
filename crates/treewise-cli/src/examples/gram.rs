//! `treewise gram`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use treewise_core::format::{MatrixFormat, Written};
use treewise_learn::kernel::{GramMatrix, memory_for_speed};

use super::comparing::Comparing;
use crate::failure::{Failure, Outcome, caution, refuse_if};
use crate::output_flags::{Json, Output};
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
    comparing: Comparing,
}

impl Gram {
    pub(crate) fn run(self) -> Outcome {
        let (settings, format) = (self.comparing.settings()?, self.format()?);
        settings.check()?;
        self.output.check_ending(match format {
            MatrixFormat::Npy => Written::NPY,
            MatrixFormat::Csv => Written::CSV,
            _ => Written::TSV,
        })?;
        self.json.check_apart_from(&self.output)?;
        let is_binary = matches!(format, MatrixFormat::Npy);
        refuse_if(is_binary && self.output.is_terminal(), "npy is not for a terminal; give -o a file")?;
        let (kernel, sets) = self.comparing.read(&settings, (&self.rows, &self.columns), "")?;
        let text = kernel.to_string();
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
