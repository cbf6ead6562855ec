//! `treewise parse`

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::Written;
use treewise_core::settings::{DEFAULT_RIVALS, MAX_PARSES};
use treewise_parse::AnyParser;
use treewise_parse::incremental::Beam;
use treewise_parse::rerank::Reranker;
use treewise_parse::stream::{ParseSettings, Shown};

use super::TextFlags;
use crate::failure::{Outcome, refuse_if};
use crate::settings::with_default;
use crate::values::count_in;

const NO_BEAM: &str = "--beam is for a word-by-word parser, and this chart parser searches all trees";

/// Parse text, and write a tree for each line
#[derive(Args)]
#[command(after_help = "Examples:
  echo \"The horse raced past the barn fell.\" | treewise parse
  treewise parse sentences.txt --accurate
  treewise parse sentences.txt --model parser.model --k-best 10 -o lists.tsv")]
pub(crate) struct Parse {
    #[command(flatten)]
    text: TextFlags,
    #[arg(long, value_name = "N")]
    #[arg(help = with_default(
        "How many analyses to keep after each word; more is slower and more exact",
        format_args!("{}, or {} with --rerank, or {} with an encoder", Beam::PARSING.width(), Beam::RERANKING.width(), Beam::INFORMED.width())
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
        let mut settings = ParseSettings::default();
        let beam = self.beam.map(Beam::new).transpose()?;
        settings.text = self.text.flags.settings()?;
        settings.shown = match self.k_best {
            Some(count) => Shown::KBest(count),
            None if self.steps => Shown::Steps(1 + usize::from(self.rivals)),
            None if self.scores => Shown::Scored,
            None => Shown::Tree,
        };
        settings.json =
            self.text.is_json(if settings.shown == Shown::Tree { Written::TREES } else { Written::TSV })?;
        let is_chart = self.text.accurate && !self.steps;
        refuse_if(is_chart && self.beam.is_some(), NO_BEAM)?;
        let parser = self.text.opening.load(|opening, progress| match &self.text.model {
            Some(path) if !self.steps => AnyParser::load(path, opening, progress),
            _ if is_chart => AnyParser::accurate(opening, progress),
            _ => self.text.parser(opening, progress).map(AnyParser::WordByWord),
        })?;
        refuse_if(parser.word_by_word().is_err() && self.beam.is_some(), NO_BEAM)?;
        settings.beam = beam.unwrap_or(parser.default_beam(self.rerank.is_some()));
        settings.reranker = self.rerank.as_deref().map(Reranker::load).transpose()?;
        let text = self.text.open()?;
        self.text.write(|progress, sink| parser.write_parses(text, &settings, progress, sink)).map(drop)
    }
}
