//! `treewise rerank apply`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use treewise_core::format::{KBestLists, Written};
use treewise_core::score::PairedBootstrap;
use treewise_core::settings::DEFAULT_SEED;
use treewise_parse::rerank::{Evaluation, Reranker};

use crate::evalb::caution_if_few;
use crate::failure::{Outcome, refuse_if};
use crate::input::Reading;
use crate::output::Destination;
use crate::output_flags::Json;
use crate::progress::watch;
use crate::table::{Table, p_value};

/// Choose a parse from each list of a k-best file
///
/// It writes one tree for each sentence. With --gold it reports the scores instead, and writes the trees only if
/// -o is given.
#[derive(Args)]
#[command(after_help = "Example:
  treewise rerank apply reranker.model lists.tsv -o chosen.mrg")]
pub(crate) struct Apply {
    /// A model from `rerank train`
    model: PathBuf,
    /// The table of `parse --k-best`, or the k-best output of the BLLIP, Berkeley or Roark parser
    #[arg(default_value = "-")]
    lists: PathBuf,
    /// The right trees of the same sentences, in the same order
    #[arg(long, num_args = 1.., value_name = "PATH")]
    gold: Vec<PathBuf>,
    /// Write the trees to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<Destination>,
    #[command(flatten)]
    json: Json,
    /// Decides the samples of the bootstrap
    #[arg(long, default_value_t = DEFAULT_SEED, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

impl Apply {
    pub(super) fn run(self) -> Outcome {
        self.output.iter().try_for_each(|output| output.check_ending(Written::TREES))?;
        let output = self.output.as_ref();
        let lacks_figures = self.json.is_wanted() && self.gold.is_empty();
        refuse_if(lacks_figures, "--json needs --gold, or there are no figures")?;
        let is_shared = !self.gold.is_empty() && output.is_some_and(Destination::is_standard);
        refuse_if(is_shared, "with --gold the figures go to standard output; give -o a file for the trees")?;
        let (reranker, lists) = (Reranker::load(&self.model)?, self.reading.lists(&self.lists)?);
        if self.gold.is_empty() {
            let choices = watch("reranking", |progress| reranker.choose(&lists, progress))?;
            return output.unwrap_or(&Destination::Standard).write(|out| write_trees(&lists, &choices, out));
        }
        let gold = self.reading.training_trees(&self.gold)?;
        let evaluation =
            watch("reranking", |progress| reranker.evaluate(&lists, gold.trees(), self.seed, progress))?;
        if let Some(output) = output {
            output.write(|out| write_trees(&lists, &evaluation.choices, out))?;
        }
        caution_if_few(evaluation.sentences);
        self.json.print(&evaluation, |out| describe(&evaluation, out))
    }
}

/// A skipped list leaves an empty line.
fn write_trees(lists: &KBestLists, choices: &[Option<usize>], out: &mut dyn Write) -> io::Result<()> {
    lists.lists.iter().zip(choices).try_for_each(|(list, choice)| match choice {
        Some(choice) => writeln!(out, "{}", list[*choice].tree),
        None => writeln!(out),
    })
}

fn describe(evaluation: &Evaluation, out: &mut dyn Write) -> io::Result<()> {
    let Evaluation { sentences, mean_parses, changed, base, reranked, oracle, .. } = evaluation;
    let mut table = Table::default();
    table.row("", ["F1", "Precision", "Recall", "Exact"]);
    for (name, totals) in [("Base", base), ("Reranked", reranked), ("Oracle", oracle)] {
        let rates = [totals.f1, totals.precision, totals.recall, totals.exact];
        table.row(name, rates.map(|rate| format!("{rate:.2}")));
    }
    let PairedBootstrap { difference, interval: [low, high], p_value: p, .. } = evaluation.bootstrap;
    let interval = format!("95% interval {low:+.2} to {high:+.2}");
    writeln!(out, "{table}")?;
    writeln!(
        out,
        "{sentences} sentences with {mean_parses:.1} parses each; the choice changed in {changed}"
    )?;
    writeln!(out, "Gain in F1: {difference:+.2} ({interval}); p by paired bootstrap: {}", p_value(Some(p)))
}
