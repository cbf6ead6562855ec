//! `treewise grammar induce`

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use treewise_core::format::Written;
use treewise_grammar::{Induction, Terminals};

use crate::failure::{Outcome, note, refuse_if};
use crate::input::Reading;
use crate::output_flags::{Json, Output};
use crate::settings::{Flags, default_except};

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

#[derive(Args)]
#[command(next_help_heading = "The grammar")]
#[command(mut_arg("terminals", default_except("; tags for `kde compare --train`")))]
pub(crate) struct InductionFlags {
    #[command(flatten)]
    flags: Flags<Induction>,
    /// Turn parent annotation off, where it is the default
    #[arg(long, conflicts_with = "parent_annotation")]
    no_parent_annotation: bool,
    /// Keep each rule whole, where markovisation is the default
    #[arg(long, conflicts_with = "horizontal_markov")]
    whole_rules: bool,
}

impl InductionFlags {
    pub(crate) fn over(&self, defaults: Induction) -> Outcome<Induction> {
        let mut induction = self.flags.over(defaults)?;
        induction.parent_annotation &= !self.no_parent_annotation;
        induction.horizontal_markov.take_if(|_| self.whole_rules);
        let is_idle = self.flags.has("rare") && induction.terminals == Terminals::Tags;
        refuse_if(is_idle, "--rare is for a grammar of words").map(|()| induction)
    }
}

impl Induce {
    pub(super) fn run(self) -> Outcome {
        self.output.check_ending(Written::GRAMMAR)?;
        self.json.check_apart_from(&self.output)?;
        let induction = self.induction.over(Induction::default())?;
        let trees = self.reading.prepared_trees(&self.paths, &induction)?;
        let grammar = induction.fit(&trees)?;
        let (trees, rules) = (trees.len(), grammar.rules().len());
        self.output.write(|out| write!(out, "{grammar}"))?;
        self.json.print(&json!({ "trees": trees, "rules": rules }), |_| {
            note(format_args!("{rules} rules from {trees} trees"));
            Ok(())
        })
    }
}
