//! `treewise trees convert`

use clap::{Args, ValueEnum};
use treewise_core::format::{OnMalformed, PlacedTree, tree_to_json};
use treewise_core::tree::Tree;
use treewise_core::{Fault, parallel};

use crate::failure::{Failure, Outcome};
use crate::input::{TreeInput, report_skipped, report_wordless};
use crate::output_flags::Output;

/// Write each tree, or its sentence, on one line
#[derive(Args)]
#[command(after_help = "Examples:
  treewise trees convert trees.mrg --clean -o clean.mrg
  treewise trees convert trees.mrg --to words")]
pub(crate) struct Convert {
    #[command(flatten)]
    input: TreeInput,
    /// Remove metadata, empty elements, function tags and the root wrapper
    #[arg(long)]
    clean: bool,
    /// What to write; words and tags are always those of the cleaned tree [default: brackets, or json for a file named so]
    #[arg(long, value_name = "FORMAT", value_enum)]
    to: Option<Target>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    Brackets,
    Words,
    Tags,
    Json,
}

impl Convert {
    pub(crate) fn run(self) -> Outcome {
        let is_json = matches!(self.output.ending().as_deref(), Some("json" | "jsonl"));
        let to = self.to.unwrap_or(if is_json { Target::Json } else { Target::Brackets });
        let treebank = self.input.read()?;
        let (mut lines, mut skipped, mut wordless) = (Vec::new(), Vec::new(), 0);
        for line in parallel::map(&treebank.trees, |placed| self.line(placed, to)) {
            match line {
                Ok(Some(line)) => lines.push(line),
                Ok(None) => wordless += 1,
                Err(fault) if self.input.reading.on_malformed() == OnMalformed::Skip => skipped.push(fault),
                Err(fault) => return Err(Failure::MalformedTree(fault.into())),
            }
        }
        report_skipped(&skipped);
        report_wordless(wordless);
        self.output.write_lines(&lines)
    }

    fn line(&self, placed: &PlacedTree, to: Target) -> Result<Option<String>, Fault> {
        Ok(match to {
            Target::Words => placed.syntax(true)?.as_ref().map(Tree::to_sentence),
            Target::Tags => placed.tag_tree()?.as_ref().map(Tree::to_sentence),
            Target::Brackets if self.clean => placed.cleaned().as_ref().map(Tree::to_string),
            Target::Brackets => Some(placed.tree.to_string()),
            Target::Json if self.clean => placed.cleaned().as_ref().map(tree_to_json),
            Target::Json => Some(tree_to_json(&placed.tree)),
        })
    }
}
