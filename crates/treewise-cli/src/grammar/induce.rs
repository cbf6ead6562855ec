//! `treewise grammar induce`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;
use treewise_grammar::Induction;

use super::InductionFlags;
use crate::failure::{Outcome, note};
use crate::input::Reading;
use crate::output_flags::{Json, Output};

/// Read a stochastic context-free grammar off a treebank
///
/// By default its terminals are words, and its rules are whole and without annotation.
#[derive(Args)]
#[command(after_help = "Example:\n  treewise grammar induce train/ --parent-annotation -o my.pcfg")]
pub(crate) struct Induce {
    /// Files or folders of trees, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    json: Json,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    induction: InductionFlags,
}

#[derive(Serialize)]
struct Figures {
    trees: usize,
    rules: usize,
}

impl Induce {
    pub(super) fn run(self) -> Outcome {
        self.json.check_apart_from(&self.output)?;
        let induction = self.induction.over(Induction::default())?;
        let trees = self.reading.prepared_trees(&self.paths, &induction)?;
        let grammar = induction.fit(&trees)?;
        let figures = Figures { trees: trees.len(), rules: grammar.rules().len() };
        self.output.write(|out| write!(out, "{grammar}"))?;
        self.json.print(&figures, |_| {
            note(format_args!("{} rules from {} trees", figures.rules, figures.trees));
            Ok(())
        })
    }
}
