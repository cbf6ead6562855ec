//! `treewise evalb`, which stands in for EVALB.

mod figures;
mod options;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
pub(crate) use figures::caution_if_few;
use figures::{describe, describe_means, label_table};
use options::Options;
use serde::Serialize;
use treewise_core::Error;
use treewise_core::evalb::{Comparison, Evaluation, SentenceFile};
use treewise_core::format::{Format, names_rna};
use treewise_core::score::{BracketTotals, LabelTotals, SentenceScore};
use treewise_core::settings::{DEFAULT_SAMPLES, DEFAULT_SEED, MAX_SAMPLES};
use treewise_core::tree::Label;

use crate::failure::{Outcome, caution, note, refuse_if, warn};
use crate::input::FixedFormat;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::progress::say;
use crate::values::count_in;

/// Score parses against gold trees, with the flags, files and report of EVALB
#[derive(Args)]
#[command(after_help = "Examples:
  treewise evalb -p collins.prm gold.mrg parsed.mrg --by-label
  treewise evalb -p collins gold.mrg parsed.mrg --gold-punctuation
  treewise evalb -p collins gold.mrg parsed.mrg --against baseline.mrg")]
pub(crate) struct Evalb {
    /// The right trees, one for each sentence
    gold: PathBuf,
    /// A parser's trees for the same sentences
    test: PathBuf,
    #[command(flatten)]
    options: Options,
    /// Let the gold tags decide which words are deleted, so that no sentence is lost to a tag
    #[arg(long)]
    gold_punctuation: bool,
    /// Count as in unsupervised parsing: each span once, unlabelled, but no single word or whole sentence
    #[arg(long)]
    nontrivial_spans: bool,
    /// Add the mean of each sentence's own F1
    #[arg(long)]
    mean_sentence_f1: bool,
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
    files: FixedFormat,
    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Figures<'a> {
    #[serde(flatten)]
    all: &'a BracketTotals,
    gold_sentences: usize,
    test_sentences: usize,
    cutoff: i64,
    short: &'a BracketTotals,
    by_label: BTreeMap<Label, LabelTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    against: Option<Comparison>,
    by_sentence: &'a [SentenceScore],
}

impl Evalb {
    pub(crate) fn run(self) -> Outcome {
        self.files.check(Format::Brackets)?;
        refuse_if(
            names_rna(&self.gold),
            "this command scores trees; `treewise grammar score` scores the structures of RNA",
        )?;
        let mut parameters = self.options.parameters(&self.files)?;
        parameters.rules.gold_punctuation = self.gold_punctuation;
        parameters.rules.nontrivial_spans = self.nontrivial_spans;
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

        let compare = |path: &PathBuf| -> Outcome<_> {
            let rival = Evaluation::new(&parameters, &gold, &read(path, &self.files)?);
            check(&rival)?;
            rival
                .warnings()
                .iter()
                .for_each(|warning| caution(format_args!("{}: {warning}", path.display())));
            let comparison = evaluation.against(&rival, self.samples, self.seed)?;
            caution_if_few(comparison.bootstrap.sentences);
            Ok(comparison)
        };
        let figures = Figures {
            all: &evaluation.all,
            gold_sentences: evaluation.gold_sentences,
            test_sentences: evaluation.test_sentences,
            cutoff: evaluation.cutoff,
            short: &evaluation.short,
            by_label: evaluation.by_label(),
            against: self.against.as_ref().map(compare).transpose()?,
            by_sentence: &evaluation.sentences,
        };
        let printed = self.json.print(&figures, |out| {
            write!(out, "{evaluation}")?;
            if self.mean_sentence_f1 {
                describe_means(&evaluation, out)?;
            }
            if self.by_label {
                write!(out, "\n-- By label --\n{}", label_table(&figures.by_label))?;
            }
            figures.against.iter().try_for_each(|comparison| describe(comparison, out))
        });
        // After the report, where they do not scroll out of sight.
        evaluation.warnings().into_iter().for_each(caution);
        printed
    }
}

fn read(path: &Path, files: &FixedFormat) -> Outcome<SentenceFile> {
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
