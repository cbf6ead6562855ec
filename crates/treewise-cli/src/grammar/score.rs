//! `treewise grammar score`

use std::path::{Path, PathBuf};

use clap::Args;
use treewise_core::format::{OnMalformed, Strand};
use treewise_core::score::PairTotals;

use crate::failure::Outcome;
use crate::input::{EncodingFlag, report_reading};
use crate::output_flags::Json;
use crate::table::{Table, figure};

/// Score structures of RNA by their base pairs
#[derive(Args)]
#[command(after_help = "Example:\n  treewise grammar score gold.dbn predicted.dbn")]
pub(crate) struct Score {
    /// The right structures, in dot-bracket notation or Stockholm
    gold: PathBuf,
    /// The predicted ones, for the same sequences in the same order
    test: PathBuf,
    #[command(flatten)]
    files: EncodingFlag,
    #[command(flatten)]
    json: Json,
}

impl Score {
    pub(super) fn run(self) -> Outcome {
        let read = |path: &Path| {
            let read = Strand::read(&[self.files.input(path)], OnMalformed::Stop)?;
            report_reading(&read.notes, &read.skipped);
            Outcome::Ok(read.items)
        };
        let totals = PairTotals::of(&read(&self.gold)?, &read(&self.test)?)?;
        self.json.print(&totals, |out| {
            let mut table = Table::default();
            table.row("", ["F1", "Precision", "Recall", "Mean F1", "Exact"]);
            let rates = [totals.f1, totals.precision, totals.recall, totals.mean_sequence_f1, totals.exact];
            table.row(format!("{} sequences", totals.sequences), rates.map(figure));
            write!(out, "{table}")
        })
    }
}
