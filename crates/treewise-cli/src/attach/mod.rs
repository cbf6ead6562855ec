//! `treewise attach`

mod compare;
mod eval;
mod forests;
mod options;
mod tables;
mod train;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub(crate) enum Command {
    Compare(compare::Compare),
    Train(train::Train),
    Eval(eval::Eval),
    Forests(forests::WriteForests),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        match self {
            Self::Compare(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Forests(command) => command.run(),
        }
    }
}
