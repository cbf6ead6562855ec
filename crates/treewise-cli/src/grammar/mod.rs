//! `treewise grammar`

mod flags;
mod induce;
mod parse;
mod parses;
mod reestimate;
mod sample;
mod sentences;

use clap::Subcommand;
pub(crate) use flags::InductionFlags;
pub(crate) use parses::{Analysis, ParseOutput};
pub(crate) use sentences::SentenceInput;
use treewise_core::format::Input;
use treewise_grammar::Grammar;

use crate::failure::{Outcome, note};

#[derive(Subcommand)]
pub(crate) enum Command {
    Induce(induce::Induce),
    Sample(sample::Sample),
    Parse(parse::Parse),
    Reestimate(reestimate::Reestimate),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Induce(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Parse(command) => command.run(),
            Self::Reestimate(command) => command.run(),
        }
    }
}

pub(crate) fn read_grammar(input: Input) -> Outcome<Grammar> {
    let (grammar, notes) = Grammar::read(input)?;
    notes.iter().for_each(note);
    Ok(grammar)
}
