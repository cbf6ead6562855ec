//! `treewise evalb`, which stands in for EVALB.

mod comparison;
mod figures;
mod options;

use std::path::{Path, PathBuf};

use clap::Args;
use comparison::Comparison;
pub(crate) use comparison::caution_if_few;
use figures::Figures;
use options::Options;
use treewise_core::Error;
use treewise_core::evalb::{Evaluation, Parameters, SentenceFile};
use treewise_core::settings::{DEFAULT_SAMPLES, DEFAULT_SEED, MAX_SAMPLES};

use crate::failure::{Outcome, caution, note, warn};
use crate::input::FileFlags;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::stderr::say;
use crate::values::count_in;

/// Score parses against gold trees, with the flags, files and report of EVALB
#[derive(Args)]
#[command(after_help = "Examples:
  treewise evalb -p collins.prm gold.mrg parsed.mrg --by-label
  treewise evalb -p collins gold.mrg parsed.mrg --against baseline.mrg")]
pub(crate) struct Evalb {
    /// The right trees, one for each sentence
    gold: PathBuf,
    /// A parser's trees for the same sentences
    test: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Add a table of the scores of each label
    #[arg(long)]
    by_label: bool,
    /// Another parser's trees: test the difference in F1 with a paired bootstrap
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,
    /// How many samples the bootstrap draws
    #[arg(long, default_value_t = DEFAULT_SAMPLES, value_name = "N", requires = "against")]
    #[arg(value_parser = count_in(1..=MAX_SAMPLES))]
    samples: usize,
    /// Decides the samples of the bootstrap
    #[arg(long, default_value_t = DEFAULT_SEED, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    json: Json,
}

impl Evalb {
    pub(crate) fn run(self) -> Outcome {
        let parameters = self.options.parameters(&self.files)?;
        let (gold, test) = (read(&self.gold, &self.files)?, read(&self.test, &self.files)?);
        let evaluation = Evaluation::new(&parameters, &gold, &test);
        if parameters.debug {
            evaluation.differences().for_each(say);
        }
        // EVALB has printed the earlier rows by the time that it stops.
        if evaluation.stopped.is_some() && !self.json.is_wanted() {
            // The failed run decides the exit status, even if nobody reads those rows.
            let _ = Destination::Standard.write(|out| write!(out, "{evaluation}"));
        }
        check(&evaluation)?;

        let compare = |path: &PathBuf| self.compare(path, &parameters, &gold, &evaluation);
        let figures = Figures::new(&evaluation, self.against.as_ref().map(compare).transpose()?);
        let printed = self.json.print(&figures, |out| figures.describe(self.by_label, out));
        // After the report, where they do not scroll out of sight.
        evaluation.warnings().into_iter().for_each(caution);
        printed
    }

    fn compare(
        &self,
        path: &Path,
        parameters: &Parameters,
        gold: &SentenceFile,
        test: &Evaluation,
    ) -> Outcome<Comparison> {
        let rival = Evaluation::new(parameters, gold, &read(path, &self.files)?);
        check(&rival)?;
        for warning in rival.warnings() {
            caution(format_args!("{}: {warning}", path.display()));
        }
        Comparison::new(test, &rival, self.samples, self.seed)
    }
}

fn read(path: &Path, files: &FileFlags) -> Outcome<SentenceFile> {
    if path.is_dir() {
        let cause =
            "is a folder, but sentences are paired by their order; join its files with `trees convert`";
        return Err(Error::file(path, cause).into());
    }
    let file = SentenceFile::read(files.input(path))?;
    file.notes().iter().for_each(note);
    Ok(file)
}

/// Reports the faults of a run, and fails if one ended it.
fn check(evaluation: &Evaluation) -> Outcome {
    evaluation.faults.iter().for_each(warn);
    evaluation.stopped.clone().map_or(Ok(()), |fault| Err(Error::from(fault).into()))
}
