//! The flags `--output`, `--json` and `--report`, which mean the same in every command.

use std::io::{self, Write};
use std::ops::Deref;
use std::path::Path;

use clap::Args;
use serde::Serialize;
use treewise_core::format::Written;

use crate::failure::{Outcome, refuse_if};
use crate::output::{Destination, ModelFile, OutputFile};

#[derive(Args)]
pub(crate) struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: Destination,
}

impl Deref for Output {
    type Target = Destination;

    fn deref(&self) -> &Destination {
        &self.output
    }
}

#[derive(Args)]
pub(crate) struct ModelOutput {
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: ModelFile,
}

impl ModelOutput {
    pub(crate) fn path(&self) -> &Path {
        self.output.path()
    }
}

#[derive(Args)]
pub(crate) struct Json {
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

impl Json {
    pub(crate) fn is_wanted(&self) -> bool {
        self.json
    }

    /// For a command that writes a `result` besides its figures.
    pub(crate) fn check_apart_from(&self, result: &Destination) -> Outcome {
        let cause = "--json takes standard output, so the result needs a file (--output)";
        refuse_if(self.json && result.is_standard(), cause)
    }

    /// Prints `figures` as JSON, or lets `describe` put them in words.
    pub(crate) fn print(
        &self,
        figures: &impl Serialize,
        describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        Destination::Standard.write(|out| if self.json { write_json(figures, out) } else { describe(out) })
    }
}

pub(crate) fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

#[derive(Args)]
pub(crate) struct Report {
    /// Also write the results, with plots and trees, as one self-contained web page
    #[arg(long, value_name = "FILE.html", value_parser = OutputFile::parser(Written::PAGE))]
    report: Option<OutputFile>,
}

impl Report {
    pub(crate) fn is_wanted(&self) -> bool {
        self.report.is_some()
    }

    /// Writes the page even if the figures were not `printed` in full, as when `head` reads them.
    pub(crate) fn write_after(
        &self,
        printed: Outcome,
        page: impl FnOnce() -> treewise_core::Result<String>,
    ) -> Outcome {
        if let Some(file) = &self.report {
            let page = page()?;
            file.write(|out| out.write_all(page.as_bytes()))?;
        }
        printed
    }
}
