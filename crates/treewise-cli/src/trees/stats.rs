//! `treewise trees stats`

use clap::Args;
use serde::Serialize;
use treewise_core::parallel;

use crate::failure::Outcome;
use crate::input::TreeInput;
use crate::output_flags::Json;
use crate::table::Table;

/// Count the trees and words of a treebank
#[derive(Args)]
#[command(after_help = "Example:
  treewise trees stats train/ --skip-bad")]
pub(crate) struct Stats {
    #[command(flatten)]
    input: TreeInput,
    #[command(flatten)]
    json: Json,
}

#[derive(Serialize)]
struct Counts {
    /// Those that hold a word.
    trees: usize,
    tokens: usize,
    longest: usize,
    wordless: usize,
    skipped: usize,
}

impl Stats {
    pub(crate) fn run(self) -> Outcome {
        let treebank = self.input.read()?;
        let lengths = parallel::map(&treebank.trees, |placed| Some(placed.tree.cleaned()?.leaf_count()));
        let lengths: Vec<usize> = lengths.into_iter().flatten().collect();
        let counts = Counts {
            trees: lengths.len(),
            tokens: lengths.iter().sum(),
            longest: lengths.iter().copied().max().unwrap_or(0),
            wordless: treebank.trees.len() - lengths.len(),
            skipped: treebank.skipped.len(),
        };
        self.json.print(&counts, |out| {
            let mut table = Table::default();
            table.row("Trees", [counts.trees]);
            table.row("Tokens", [counts.tokens]);
            table.row("Longest sentence", [counts.longest]);
            table.row("Further trees without words", [counts.wordless]);
            table.row("Skipped as malformed", [counts.skipped]);
            write!(out, "{table}")
        })
    }
}
