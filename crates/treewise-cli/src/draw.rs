//! `treewise draw`

use std::num::NonZeroUsize;

use clap::Args;
use treewise_core::Error;
use treewise_core::draw::{Drawing, Format};
use treewise_core::format::{PlacedTree, Written};

use crate::failure::{Failure, Outcome};
use crate::input::{TreeInput, report_wordless};
use crate::output_flags::Output;
use crate::values::choice;

/// Draw trees as text, SVG or TikZ
#[derive(Args)]
#[command(after_help = "Example:\n  treewise draw trees.mrg --tree 3 --to svg -o tree.svg")]
pub(crate) struct Draw {
    #[command(flatten)]
    input: TreeInput,
    /// The kind of picture [default: by the ending of --output, .txt, .svg, .tex or .tikz; or else text]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<Format>(false))]
    to: Option<Format>,
    /// Only the trees with these numbers, from 1 [default: all, one below another]
    #[arg(long, value_delimiter = ',', value_name = "N,...")]
    tree: Vec<NonZeroUsize>,
    /// Remove metadata, empty elements, function tags and the root wrapper
    #[arg(long)]
    clean: bool,
    #[command(flatten)]
    output: Output,
}

impl Draw {
    pub(crate) fn run(self) -> Outcome {
        let format = self.format()?;
        self.output.check_ending(match format {
            Format::Svg => Written::SVG,
            Format::Tikz => Written::TIKZ,
            _ => Written::TEXT,
        })?;
        let trees = self.input.read()?.trees;
        let numbered = |number: &NonZeroUsize| {
            let missing =
                || Failure::Usage(format!("there is no tree {number}: the input has {}", trees.len()));
            trees.get(number.get() - 1).ok_or_else(missing)
        };
        let chosen: Vec<&PlacedTree> = match &self.tree[..] {
            [] => trees.iter().collect(),
            numbers => numbers.iter().map(numbered).collect::<Outcome<_>>()?,
        };
        let draw = |placed: &&PlacedTree| {
            let tree = if self.clean { placed.cleaned()? } else { placed.tree.clone() };
            Some(Drawing::new(&tree).with_place(placed.place.clone()))
        };
        let drawings: Vec<Drawing> = chosen.iter().filter_map(draw).collect();
        report_wordless(chosen.len() - drawings.len());
        if drawings.is_empty() {
            return Err(Error::Data("there are no trees to draw".into()).into());
        }
        self.output.write(|out| format.write(&drawings, out))
    }

    fn format(&self) -> Outcome<Format> {
        Ok(match (self.to, self.output.ending().as_deref()) {
            (Some(format), _) => format,
            (None, Some("svg")) => Format::Svg,
            (None, Some("tex" | "tikz")) => Format::Tikz,
            (None, None | Some("txt")) => Format::Text,
            (None, Some(ending)) => return Err(Failure::unknown_ending(ending, ".txt, .svg or .tex")),
        })
    }
}
