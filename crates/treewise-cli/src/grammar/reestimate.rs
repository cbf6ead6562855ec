//! `treewise grammar reestimate`

use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;
use treewise_core::Fault;
use treewise_core::format::Written;
use treewise_grammar::Reestimation;

use super::{SentenceInput, read_grammar};
use crate::failure::{Outcome, note, warn};
use crate::output_flags::{Json, Output};
use crate::progress::watch;
use crate::settings::Flags;

/// Fit a grammar's probabilities to sentences, by the inside-outside algorithm
///
/// Only the parses count that respect the brackets of trees, or the base pairs of RNA.
#[derive(Args)]
#[command(after_help = "Example:\n  treewise grammar reestimate first.pcfg sentences.txt -o better.pcfg")]
#[command(mut_arg("iterations", |flag| flag.value_parser(value_parser!(u64).range(0..=1_000_000))))]
pub(crate) struct Reestimate {
    /// The grammar to start from
    grammar: PathBuf,
    #[command(flatten)]
    input: SentenceInput,
    #[command(flatten)]
    flags: Flags<Reestimation>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    json: Json,
}

impl Reestimate {
    pub(super) fn run(self) -> Outcome {
        self.output.check_ending(Written::GRAMMAR)?;
        self.json.check_apart_from(&self.output)?;
        let grammar = read_grammar(self.input.reading.files.input(&self.grammar))?;
        let read = self.input.read_with_structure(&grammar)?.into_iter();
        let (sentences, places): (Vec<_>, Vec<_>) = read.unzip();
        let settings = self.flags.settings()?;
        let outcome = watch("re-estimating", |progress| settings.fit(grammar, &sentences, progress))?;
        let parsed = sentences.len() - outcome.unparsed.len();
        let unparsed = outcome.unparsed.iter().filter(|(number, _)| !sentences[*number].words().is_empty());
        let faults: Vec<_> = unparsed
            .map(|(number, cause)| Fault::at(places[*number].clone(), format!("left out, with {cause}")))
            .collect();
        faults.iter().for_each(warn);
        outcome.note.iter().for_each(note);
        self.output.write(|out| write!(out, "{}", outcome.grammar))?;
        let curve = outcome.log_likelihoods;
        let figures = json!({ "parsed": parsed, "unparsed": faults.len(), "log_likelihoods": curve });
        self.json.print(&figures, |_| {
            let curve = Vec::from_iter(curve.iter().map(|value| format!("{value:.3}"))).join(" ");
            note(format_args!("log likelihood of {parsed} sentences, at first and by update: {curve}"));
            Ok(())
        })
    }
}
