//! `treewise grammar induce`

use std::path::PathBuf;

use clap::Args;
use treewise::grammar::Induction;

use super::InductionFlags;
use crate::failure::{Outcome, note};
use crate::input::Reading;
use crate::output::{check_output, write_to};

/// Read a stochastic context-free grammar off a treebank
///
/// By default its terminals are words, and its rules are whole and without annotation.
#[derive(Args)]
#[command(
    after_help = "Example:\n  treewise grammar induce train/ --parent-annotation --horizontal-markov 2 -o my.pcfg"
)]
pub(crate) struct Induce {
    /// Files or folders of trees, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    induction: InductionFlags,
}

impl Induce {
    pub(super) fn run(self) -> Outcome {
        check_output(self.output.as_deref(), &self.paths)?;
        let mut induction = Induction::default();
        self.induction.apply(&mut induction)?;
        let trees = self.reading.prepared_trees(&self.paths, &induction)?;
        let grammar = induction.fit(&trees)?;
        note(format_args!("{} rules from {} trees", grammar.rules().len(), trees.len()));
        write_to(self.output.as_deref(), |out| write!(out, "{grammar}"))
    }
}
