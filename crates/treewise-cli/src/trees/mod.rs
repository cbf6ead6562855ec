//! `treewise trees`

mod convert;
mod stats;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub(crate) enum Command {
    Stats(stats::Stats),
    Convert(convert::Convert),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Stats(command) => command.run(),
            Self::Convert(command) => command.run(),
        }
    }
}
