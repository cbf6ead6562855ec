//! `treewise surprisal`

use clap::Args;
use treewise_core::format::{Stimuli, Written};
use treewise_parse::incremental::{Beam, Column, Parser, SurprisalSettings};
use treewise_parse::stream::RowLayout;
use treewise_transformer::{LanguageModel, Precision};

use super::TextFlags;
use crate::failure::{Outcome, note};
use crate::output_flags::Report;
use crate::progress::watch;
use crate::settings::Flags;

const EXAMPLES: &str = "Examples:\n  treewise surprisal sentences.txt -o measures.tsv\n  \
                        treewise surprisal items.csv --column sentence\n  \
                        treewise surprisal sentences.txt --lm openai-community/gpt2\n  \
                        treewise surprisal regions.csv --column text --item item,condition --regions";

/// Write a table of surprisal and other measures, with a row for each word
#[derive(Args)]
#[command(after_help = EXAMPLES, after_long_help = long_help())]
#[command(mut_arg("regions", |flag| flag.requires("column")))]
#[command(mut_arg("context", |flag| flag.requires("lm")), mut_arg("plain_sum", |flag| flag.requires("lm")))]
pub(crate) struct Surprisal {
    #[command(flatten)]
    text: TextFlags,
    /// How many analyses to keep after each word; more is slower and more exact
    #[arg(long, value_name = "N", default_value_t = Beam::SURPRISAL.width())]
    beam: usize,
    /// Add lm_surprisal and lm_entropy from this causal transformer: a folder, or a name on Hugging Face, which is
    /// downloaded
    #[arg(long, value_name = "NAME", help_heading = "Language model")]
    lm: Option<String>,
    #[command(flatten)]
    flags: Flags<SurprisalSettings>,
    #[command(flatten)]
    report: Report,
    #[command(flatten)]
    study: StudyFlags,
}

#[derive(Args)]
#[command(next_help_heading = "Study files")]
struct StudyFlags {
    /// Read CSV, TSV or JSON Lines with the text in this column, and carry the columns through
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Each row is a word or a region, and neighbouring rows that agree in these columns are one item
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "column")]
    item: Vec<String>,
    /// Read each item as one sentence, whatever its punctuation
    #[arg(long, requires = "column", conflicts_with = "split_sentences")]
    no_split_sentences: bool,
}

/// What `--help` says after the flags.
fn long_help() -> String {
    let columns = Column::all(true)
        .into_iter()
        .map(|Column { name, help, .. }| format!("  {name}\n          {help}\n"));
    format!("Columns of the table:\n{}\n{EXAMPLES}", String::from_iter(columns))
}

impl Surprisal {
    pub(crate) fn run(self) -> Outcome {
        let mut settings = self.flags.settings()?;
        (settings.text, settings.beam) = (self.text.flags.settings()?, Beam::new(self.beam)?);
        let table = RowLayout::Table(self.text.output.separator());
        let layout = if self.text.is_json(Written::TABLE)? { RowLayout::JsonLines } else { table };
        let (inputs, mut opening) = (self.text.files.inputs(&self.text.paths), self.text.opening.opening());
        opening.shares_precision = self.lm.is_some();
        let plain = watch("loading", |progress| self.text.parser(&opening, progress))?;
        // A study is checked as a whole, and the page is drawn from a second reading.
        let stimuli = match &self.study.column {
            Some(column) => {
                settings.text.split_sentences = !self.study.no_split_sentences;
                Stimuli::read_study(&inputs, column, &self.study.item)?
            }
            None if !self.report.is_wanted() => {
                let (parser, text) = (self.with_language_model(&plain)?, self.text.open()?);
                let written = self
                    .text
                    .write(|progress, sink| parser.write_surprisal(text, &settings, layout, progress, sink));
                return written.map(say_note);
            }
            None if settings.text.split_sentences => Stimuli::read_paragraphs(&inputs)?,
            None => Stimuli::read_lines(&inputs)?,
        };
        self.text.report_reading(&stimuli.notes, stimuli.rows.iter().map(|row| row.text.as_str()))?;
        let parser = self.with_language_model(&plain)?;
        let written =
            self.text.write(|progress, sink| parser.write_study(&stimuli, &settings, layout, progress, sink));
        self.report.write_after(written.map(say_note), || {
            watch("drawing", |progress| treewise_report::surprisal(&plain, &stimuli, &settings, progress))
        })
    }

    fn with_language_model(&self, parser: &Parser) -> Outcome<Parser> {
        let Some(name) = &self.lm else { return Ok(parser.clone()) };
        let precision = self.text.opening.precision.unwrap_or(Precision::Full);
        Ok(parser.with_language_model(
            watch("loading", |progress| LanguageModel::open(name, precision, progress))?.into(),
        ))
    }
}

fn say_note(of_table: Option<Option<String>>) {
    of_table.flatten().iter().for_each(note);
}
