//! `treewise attach forests`

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::{Written, write_ranking};
use treewise_core::parallel::in_order;
use treewise_core::tree::Forest;
use treewise_learn::learn::Forests;
use treewise_parse::attach::{Inventory, WordForests};

use crate::failure::Outcome;
use crate::input::Reading;
use crate::output_flags::Output;

/// The forests that one task turns into text.
const BLOCK: usize = 64;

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
        self.output.check_ending(Written::SVM_LIGHT)?;
        let corpus = self.reading.corpus(&self.paths)?;
        let train = if self.train.is_empty() { corpus.clone() } else { self.reading.corpus(&self.train)? };
        let inventory = Inventory::new(&train);
        let forests = WordForests::new(&corpus, &inventory, !self.no_reduction);
        let text_of = |block: usize| {
            let (mut text, mut buffer) = (Vec::new(), Forest::new());
            for index in block * BLOCK..forests.count().min((block + 1) * BLOCK) {
                write_ranking(forests.forest(index, &mut buffer), index + 1, &mut text)?;
            }
            std::io::Result::Ok(text)
        };
        let (blocks, ahead) = (forests.count().div_ceil(BLOCK), 4 * rayon::current_num_threads());
        self.output.write(|out| in_order(blocks, ahead, text_of, |text| out.write_all(&text?)))
    }
}
