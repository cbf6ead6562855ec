//! `treewise kde`

mod compare;
mod flags;
mod parse;
mod train;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub(crate) enum Command {
    Compare(compare::Compare),
    Train(train::Train),
    Parse(parse::Parse),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Compare(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Parse(command) => command.run(),
        }
    }
}
