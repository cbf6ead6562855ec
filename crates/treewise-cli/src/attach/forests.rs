//! `treewise attach forests`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use treewise_core::format::write_ranking;
use treewise_core::tree::Forest;
use treewise_learn::learn::Forests;
use treewise_parse::attach::{Inventory, WordForests};

use crate::failure::Outcome;
use crate::input::Reading;
use crate::output_flags::Output;

/// Forests that are turned into text at a time.
const BLOCK: usize = 256;

/// Write each word's candidate trees as ranking data: `target qid:N |BT| tree |ET|`
#[derive(Args)]
#[command(after_help = "Example:\n  treewise attach forests test/ --train train/ -o test.ranking")]
pub(crate) struct WriteForests {
    /// Files or folders of bracketed trees, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Trees that show how words can be attached (the connection paths) [default: the same trees]
    #[arg(long, num_args = 1.., value_name = "PATH")]
    train: Vec<PathBuf>,
    /// Write whole incremental trees, not only the right frontier
    #[arg(long)]
    no_reduction: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
}

impl WriteForests {
    pub(super) fn run(self) -> Outcome {
        let corpus = self.reading.corpus(&self.paths)?;
        let train = if self.train.is_empty() { corpus.clone() } else { self.reading.corpus(&self.train)? };
        let inventory = Inventory::new(&train);
        let forests = WordForests::new(&corpus, &inventory, !self.no_reduction);
        self.output.write(|out| write_all(&forests, out))
    }
}

fn write_all(forests: &WordForests<'_>, out: &mut dyn Write) -> io::Result<()> {
    let text_of = |buffer: &mut Forest, index: usize| {
        let mut text = Vec::new();
        write_ranking(forests.forest(index, buffer), index + 1, &mut text).map(|()| text)
    };
    for start in (0..forests.count()).step_by(BLOCK) {
        let block =
            (start..forests.count().min(start + BLOCK)).into_par_iter().map_init(Forest::new, text_of);
        block.collect::<io::Result<Vec<_>>>()?.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
