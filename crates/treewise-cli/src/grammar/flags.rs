//! Flags for reading a grammar off trees.

use clap::Args;
use treewise_grammar::{Induction, Terminals};

use crate::failure::{Outcome, refuse_if};
use crate::settings::{Flags, default_except};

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
