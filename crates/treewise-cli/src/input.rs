//! Reading treebanks for any command, and telling the user what was passed over.

use std::path::PathBuf;

use clap::Args;
use treewise::attach::Corpus;
use treewise::format::{OnMalformed, Treebank};
use treewise::{Error, Fault};

use crate::failure::{Failure, Outcome, note, warn};

#[derive(Args)]
pub(crate) struct Reading {
    /// Report each malformed tree and go on, instead of stopping at the first
    #[arg(long)]
    skip_bad: bool,
}

impl Reading {
    pub(crate) fn treebank(&self, paths: &[PathBuf]) -> Outcome<Treebank> {
        let treebank = Treebank::read(paths, self.on_malformed()).map_err(|error| self.explain(error))?;
        treebank.notes.iter().for_each(note);
        report_skipped(&treebank.skipped);
        Ok(treebank)
    }

    pub(crate) fn corpus(&self, paths: &[PathBuf]) -> Outcome<Corpus> {
        let (corpus, skipped) =
            Corpus::new(&self.treebank(paths)?, self.on_malformed()).map_err(|error| self.explain(error))?;
        report_skipped(&skipped);
        Ok(corpus)
    }

    pub(crate) fn on_malformed(&self) -> OnMalformed {
        if self.skip_bad { OnMalformed::Skip } else { OnMalformed::Stop }
    }

    pub(crate) fn explain(&self, error: Error) -> Failure {
        match error {
            Error::Input(fault) if !self.skip_bad => Failure::MalformedTree(fault),
            other => other.into(),
        }
    }
}

pub(crate) fn report_skipped(skipped: &[Fault]) {
    skipped.iter().for_each(warn);
    match skipped.len() {
        0 => {}
        1 => note("skipped 1 malformed tree"),
        count => note(format_args!("skipped {count} malformed trees")),
    }
}
