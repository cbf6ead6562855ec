//! `treewise parser`

mod train;

use clap::Subcommand;

use crate::failure::Outcome;

#[derive(Subcommand)]
pub(crate) enum Command {
    Train(train::Train),
}

impl Command {
    pub(crate) fn run(self) -> Outcome {
        let Self::Train(command) = self;
        command.run()
    }
}
