//! Flags for reading a grammar off trees.

use clap::Args;
use treewise_grammar::{Cleaning, Induction, Terminals};

use crate::failure::{Outcome, refuse_if};
use crate::values::named;

#[derive(Args)]
#[command(next_help_heading = "The grammar")]
pub(crate) struct InductionFlags {
    /// Let a phrase's rules depend on its parent's label
    #[arg(long)]
    parent_annotation: bool,
    /// Turn parent annotation off, where it is the default
    #[arg(long, conflicts_with = "parent_annotation")]
    no_parent_annotation: bool,
    /// Keep each rule whole, where markovisation is the default
    #[arg(long, conflicts_with = "horizontal_markov")]
    whole_rules: bool,
    /// Let each child depend on only N of its neighbours
    #[arg(long, value_name = "N")]
    horizontal_markov: Option<usize>,
    /// End the grammar at the words, or at their tags, which the sentences must then have
    /// [default: words; tags for `kde compare --train`]
    #[arg(long, value_name = "KIND", value_parser = named::<Terminals>(&["words", "tags"]))]
    terminals: Option<Terminals>,
    /// Count words that occur at most N times as a class of their spelling, which serves for unknown
    /// words; 0 keeps every word [default: 1]
    #[arg(long, value_name = "N")]
    rare: Option<usize>,
    /// full cleans the trees and puts them under TOP; keep-repeats also keeps an NP that is all of an NP;
    /// none takes them as written [default: full]
    #[arg(long, value_name = "KIND", value_parser = named::<Cleaning>(&["full", "keep-repeats", "none"]))]
    cleaning: Option<Cleaning>,
}

impl InductionFlags {
    pub(crate) fn apply(&self, induction: &mut Induction) -> Outcome {
        induction.parent_annotation =
            (induction.parent_annotation || self.parent_annotation) && !self.no_parent_annotation;
        induction.horizontal_markov =
            self.horizontal_markov.or(induction.horizontal_markov).filter(|_| !self.whole_rules);
        induction.terminals = self.terminals.unwrap_or(induction.terminals);
        induction.rare = self.rare.unwrap_or(induction.rare);
        induction.cleaning = self.cleaning.unwrap_or(induction.cleaning);
        refuse_if(
            self.rare.is_some() && induction.terminals == Terminals::Tags,
            "--rare is for a grammar of words",
        )
    }
}
