//! `treewise parse`

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::{KBestLists, ScoredTree, escape_formula};
use treewise_core::settings::{DEFAULT_RIVALS, MAX_PARSES};
use treewise_parse::incremental::{Beam, Parser};
use treewise_parse::rerank::Reranker;

use super::TextFlags;
use crate::failure::{Failure, Outcome};
use crate::settings::with_default;
use crate::values::count_in;

/// Parse text word by word, and write a tree for each line
#[derive(Args)]
#[command(after_help = "Examples:
  echo \"The horse raced past the barn fell.\" | treewise parse
  treewise parse sentences.txt --model parser.model --k-best 10 -o lists.tsv")]
pub(crate) struct Parse {
    #[command(flatten)]
    text: TextFlags,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default(
        "How many analyses to keep after each word; more is slower and more exact",
        format_args!("{}, or {} with --rerank", Beam::PARSING.width(), Beam::RERANKING.width())
    ))]
    beam: Option<usize>,
    /// Write up to N parses of each sentence, the most probable first, as a table
    #[arg(long, value_name = "N", value_parser = count_in(1..=MAX_PARSES))]
    k_best: Option<usize>,
    /// Put the natural log of the probability, and a tab, before each tree
    #[arg(long, conflicts_with = "k_best")]
    scores: bool,
    /// Write the best partial tree and its rivals after each token, as a table
    #[arg(long, conflicts_with_all = ["k_best", "scores"])]
    steps: bool,
    /// With --steps: how many rivals to show
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RIVALS, requires = "steps")]
    rivals: u16,
    /// Let a model from `rerank train` choose among the best parses; with --k-best, it orders them
    #[arg(long, value_name = "MODEL", conflicts_with = "steps")]
    rerank: Option<PathBuf>,
}

impl Parse {
    pub(crate) fn run(self) -> Outcome {
        let default = if self.rerank.is_some() { Beam::RERANKING } else { Beam::PARSING };
        let beam = self.beam.map_or(Ok(default), Beam::new)?;
        let parser = self.text.parser()?;
        let reranker = self.rerank.as_deref().map(Reranker::load).transpose()?;
        let sentences = parser.tokenize(&self.text.read()?, self.text.flags.settings()?);
        let job = |index: usize| {
            let (sentence, tokens) = (index + 1, &sentences[index]);
            if self.steps {
                return Ok(self.step_rows(&parser, sentence, tokens, beam));
            }
            let count = self.k_best.unwrap_or(1);
            let listed = count.max(reranker.as_ref().map_or(0, Reranker::list_length));
            let mut parses: Vec<ScoredTree> =
                parser.k_best(tokens, listed, beam).into_iter().map(Into::into).collect();
            if let Some(reranker) = &reranker {
                parses = reranker.rerank(parses)?;
            }
            Ok(self.parse_rows(sentence, &parses[..count.min(parses.len())]))
        };
        self.text.output.stream("parsing", |out, progress| {
            if self.steps {
                writeln!(out, "sentence\tposition\ttoken\trank\tshare\ttree")?;
            } else if self.k_best.is_some() {
                write!(out, "{}", KBestLists::header())?;
            }
            progress.run_in_order(sentences.len(), job, |_, lines: treewise_core::Result<String>| {
                out.write_all(lines?.as_bytes()).map_err(Failure::Output)
            })
        })
    }

    fn parse_rows(&self, sentence: usize, parses: &[ScoredTree]) -> String {
        match parses {
            _ if self.k_best.is_some() => {
                KBestLists::rows(sentence, parses.iter().map(|parse| (&parse.tree, parse.score)))
            }
            [] => "\n".into(),
            [best, ..] if self.scores => format!("{}\t{}\n", best.score, best.tree),
            [best, ..] => format!("{}\n", best.tree),
        }
    }

    fn step_rows(&self, parser: &Parser, sentence: usize, tokens: &[String], beam: Beam) -> String {
        let steps = parser.steps(tokens, 1 + usize::from(self.rivals), beam);
        let mut rows = String::new();
        for ((token, analyses), position) in tokens.iter().zip(steps).zip(1..) {
            let token = quoted(escape_formula(token).into_owned());
            for (analysis, rank) in analyses.iter().zip(1..) {
                let (share, tree) = (analysis.share, quoted(analysis.tree.to_string()));
                rows += &format!("{sentence}\t{position}\t{token}\t{rank}\t{share:.6}\t{tree}\n");
            }
        }
        rows
    }
}

/// Tokens and trees hold no tabs or line breaks, so only a quote needs care.
fn quoted(cell: String) -> String {
    if cell.contains('"') { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
