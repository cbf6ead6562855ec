//! `treewise trees stats`

use clap::Args;
use serde_json::{Map, Value};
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

impl Stats {
    pub(crate) fn run(self) -> Outcome {
        let treebank = self.input.read()?;
        let lengths = parallel::map(&treebank.trees, |placed| Some(placed.cleaned()?.leaf_count()));
        let lengths: Vec<usize> = lengths.into_iter().flatten().collect();
        let counts = [
            ("trees", "Trees", lengths.len()),
            ("tokens", "Tokens", lengths.iter().sum()),
            ("longest", "Longest sentence", lengths.iter().copied().max().unwrap_or(0)),
            ("wordless", "Further trees without words", treebank.trees.len() - lengths.len()),
            ("skipped", "Skipped as malformed", treebank.skipped.len()),
        ];
        let figures = Map::from_iter(counts.map(|(key, _, count)| (key.to_owned(), Value::from(count))));
        let mut table = Table::default();
        counts.iter().for_each(|(_, name, count)| table.row(name, [count]));
        self.json.print(&figures, |out| write!(out, "{table}"))
    }
}
