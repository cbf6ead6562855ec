//! `treewise grammar sample`

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use treewise_core::format::Written;
use treewise_core::settings::{DEFAULT_DRAWS, DEFAULT_SEED};
use treewise_grammar::Sampler;

use super::read_grammar;
use crate::failure::Outcome;
use crate::input::EncodingFlag;
use crate::output_flags::Output;
use crate::values::count_in;

/// Draw random trees or sentences from a grammar
#[derive(Args)]
#[command(after_help = "Example:\n  treewise grammar sample my.pcfg -n 1000 --max-words 40 -o sample.mrg")]
pub(crate) struct Sample {
    /// A grammar file, such as `grammar induce` writes, or clauses in Prolog's notation
    grammar: PathBuf,
    /// How many trees or sentences to draw
    #[arg(short = 'n', long, default_value_t = DEFAULT_DRAWS, value_name = "N")]
    #[arg(value_parser = count_in(0..=1_000_000_000))]
    count: usize,
    /// Draw again if a sentence has more words than this
    #[arg(long, value_name = "N")]
    #[arg(value_parser = count_in(1..=1_000_000_000))]
    max_words: Option<usize>,
    /// What to write on each line
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t = Target::Brackets)]
    to: Target,
    /// Decides what is drawn
    #[arg(long, default_value_t = DEFAULT_SEED, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    files: EncodingFlag,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Brackets,
    Words,
}

impl Sample {
    pub(super) fn run(self) -> Outcome {
        self.output.check_ending(if matches!(self.to, Target::Words) {
            Written::TEXT
        } else {
            Written::TREES
        })?;
        let grammar = read_grammar(self.files.input(&self.grammar))?;
        let mut sampler = Sampler::new(&grammar, self.max_words, self.seed)?;
        self.output.write(|out| {
            (0..self.count).try_for_each(|_| match (sampler.draw().map_err(io::Error::other)?, self.to) {
                (tree, Target::Brackets) => writeln!(out, "{tree}"),
                // The empty sentence has only its root.
                (tree, Target::Words) if tree.root().is_leaf() => writeln!(out),
                (tree, Target::Words) => writeln!(out, "{}", tree.to_sentence()),
            })
        })
    }
}
