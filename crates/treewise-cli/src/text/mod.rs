//! The commands that read text with the word-by-word parser.

pub(crate) mod parse;
pub(crate) mod surprisal;

use std::path::PathBuf;

use clap::Args;
use treewise_core::format::Stimuli;
use treewise_parse::incremental::{Parser, TextSettings};

use crate::failure::{Outcome, caution, note};
use crate::input::FileFlags;
use crate::output_flags::Output;
use crate::settings::Flags;

#[derive(Args)]
struct TextFlags {
    /// Files or folders of text with a sentence on each line, or - for standard input
    #[arg(value_name = "PATH", default_value = "-")]
    paths: Vec<PathBuf>,
    /// A model from `parser train` [default: the built-in English one]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags<TextSettings>,
    #[command(flatten)]
    files: FileFlags,
    #[command(flatten)]
    output: Output,
}

impl TextFlags {
    fn parser(&self) -> Outcome<Parser> {
        Ok(self.model.as_deref().map_or_else(Parser::english, Parser::load)?)
    }

    fn read(&self) -> Outcome<Stimuli> {
        let settings = self.flags.settings()?;
        let read = if settings.split_sentences { Stimuli::read_paragraphs } else { Stimuli::read_lines };
        let stimuli = read(&self.files.inputs(&self.paths))?;
        stimuli.notes.iter().for_each(note);
        settings.warnings(&stimuli).iter().for_each(caution);
        let is_table = |path: &&PathBuf| {
            let extension = path.extension().unwrap_or_default();
            ["csv", "tsv", "jsonl", "json"].iter().any(|ending| extension.eq_ignore_ascii_case(ending))
        };
        if let Some(path) = self.paths.iter().find(is_table).map(|path| path.display()) {
            caution(format_args!("{path} is read as plain text; a table needs surprisal --column"));
        }
        let first = stimuli.rows.iter().map(|row| row.text.as_str()).find(|text| !text.is_empty());
        if first.is_some_and(|text| text.starts_with('(') && text.ends_with("))")) {
            caution("the input looks like trees; `trees convert --to words` gives their tokens");
        }
        Ok(stimuli)
    }
}
