//! `treewise similar`

use std::path::PathBuf;

use clap::Args;
use treewise_core::example::Example;
use treewise_core::format::{Written, escape_formula};
use treewise_learn::kernel::{KernelSettings, Neighbourhood};

use super::comparing::Comparing;
use crate::failure::{Outcome, refuse_if};
use crate::output_flags::Output;
use crate::progress::watch;

/// List each tree's most similar ones, as for finding clones and near duplicates
#[derive(Args)]
#[command(after_help = "Examples:
  treewise similar trees.mrg --top 3 -o neighbours.tsv
  treewise similar test.mrg train.mrg --threshold 0.9 --places")]
#[command(mut_arg("threshold", |flag| flag.help("List the neighbours of at least this similarity").default_value(None).help_heading(None)))]
pub(crate) struct Similar {
    /// A file or folder of trees or examples, taken as written
    trees: PathBuf,
    /// Where to look for their neighbours [default: among the others of TREES]
    others: Option<PathBuf>,
    /// List so many neighbours of each, or at most so many with --threshold
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Name each tree by its file, line and column [default: by its id, or else its number]
    #[arg(long)]
    places: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    comparing: Comparing,
}

impl Similar {
    pub(crate) fn run(self) -> Outcome {
        let wanted =
            Neighbourhood { top: self.top, threshold: self.comparing.flags.values("threshold").pop() };
        refuse_if(wanted.top.is_none() && wanted.threshold.is_none(), "give --top K, --threshold T or both")?;
        let mut settings = self.comparing.settings()?;
        // That of `spt` goes in the expression.
        settings.threshold = KernelSettings::default().threshold;
        wanted.check().and_then(|()| settings.check())?;
        self.output.check_ending(Written::TABLE)?;
        let (kernel, sets) = self.comparing.read(&settings, (&self.trees, &self.others), "--threshold")?;
        let found = watch("comparing", |progress| {
            wanted.find(&kernel, &sets[0], sets.get(1).map(Vec::as_slice), progress)
        })?;
        let name = |(example, number): (&Example, usize)| {
            escape_formula(&if self.places { example.place.to_string() } else { example.id_or(number) })
                .into_owned()
        };
        let names = Vec::from_iter(sets.iter().map(|set| Vec::from_iter(set.iter().zip(1..).map(name))));
        self.output.write(|out| {
            let header = [["id", "neighbour", "similarity"].map(String::from)];
            let rows = names[0]
                .iter()
                .zip(&found)
                .flat_map(|(id, all)| all.iter().map(move |neighbour| (id, neighbour)));
            let rows = rows.map(|(id, own)| {
                [id.clone(), names[names.len() - 1][own.position].clone(), figure(own.similarity)]
            });
            let (mut rows, mut builder) =
                (header.into_iter().chain(rows).peekable(), csv::WriterBuilder::new());
            // Through memory, since the CSV writer would hide that a pipe was closed.
            while rows.peek().is_some() {
                let mut table = builder.delimiter(self.output.separator()).from_writer(Vec::new());
                rows.by_ref().take(10_000).try_for_each(|cells| table.write_record(cells))?;
                out.write_all(&table.into_inner().map_err(|error| error.into_error())?)?;
            }
            Ok(())
        })
    }
}

/// Ten digits, so that the rounding of a copy's 1 does not show.
fn figure(similarity: f64) -> String {
    format!("{:?}", format!("{similarity:.9e}").parse().unwrap_or(similarity))
}
