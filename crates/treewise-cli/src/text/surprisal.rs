//! `treewise surprisal`

use clap::Args;
use treewise_core::format::Stimuli;
use treewise_parse::incremental::{Beam, Column, SurprisalSettings, SurprisalTable};

use super::TextFlags;
use crate::failure::{Failure, Outcome, caution, note};
use crate::output_flags::Report;
use crate::progress::watch;
use crate::settings::Flags;

/// Words that R or pandas take for a missing value, whether or not they are quoted.
const READ_AS_MISSING: [&str; 8] = ["NA", "N/A", "n/a", "NaN", "nan", "None", "NULL", "null"];

const EXAMPLES: &str = "Examples:\n  treewise surprisal sentences.txt -o measures.tsv\n  \
                        treewise surprisal items.csv --column sentence\n  \
                        treewise surprisal regions.csv --column text --item item,condition --regions";

/// Write a table of surprisal and other measures, with a row for each word
#[derive(Args)]
#[command(after_help = EXAMPLES, after_long_help = long_help())]
#[command(mut_arg("regions", |flag| flag.requires("column")))]
pub(crate) struct Surprisal {
    #[command(flatten)]
    text: TextFlags,
    /// How many analyses to keep after each word; more is slower and more exact
    #[arg(long, value_name = "N", default_value_t = Beam::SURPRISAL.width())]
    beam: usize,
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
    let columns =
        Column::all().into_iter().map(|Column { name, help, .. }| format!("  {name}\n          {help}\n"));
    format!("Columns of the table:\n{}\n{EXAMPLES}", String::from_iter(columns))
}

impl Surprisal {
    pub(crate) fn run(self) -> Outcome {
        let mut settings = self.flags.settings()?;
        (settings.text, settings.beam) = (self.text.flags.settings()?, Beam::new(self.beam)?);
        let parser = self.text.parser()?;
        let stimuli = match &self.study.column {
            Some(column) => {
                settings.text.split_sentences = !self.study.no_split_sentences;
                self.study.read(&self.text, column, settings.regions)?
            }
            None => self.text.read()?,
        };
        let mut misread = None;
        let printed = self.text.output.stream("parsing", |out, progress| {
            let mut table = SurprisalTable::new(out, self.text.output.separator(), &stimuli)?;
            parser.surprisal(&stimuli, &settings, progress, |row| {
                misread = misread.or(READ_AS_MISSING.into_iter().find(|word| *word == row.word));
                table.write(&row).map_err(Failure::Output)
            })?;
            Ok(table.finish()?)
        });
        if let Some(word) = misread {
            note(format_args!(
                "the word {word:?} may be read as a missing value; use na.strings = \"\" in R, and \
                 keep_default_na=False, na_values=\"\" in pandas"
            ));
        }
        self.report.write_after(printed, || {
            watch("drawing", |progress| treewise_report::surprisal(&parser, &stimuli, &settings, progress))
        })
    }
}

impl StudyFlags {
    fn read(&self, text: &TextFlags, column: &str, regions: bool) -> Outcome<Stimuli> {
        let stimuli = Stimuli::read_study(&text.files.inputs(&text.paths), column, &self.item)?;
        stimuli.notes.iter().for_each(note);
        text.flags.settings()?.warnings(&stimuli).iter().for_each(caution);
        let has_one_word_a_row = stimuli.rows.iter().all(|row| !row.text.contains(char::is_whitespace));
        if self.item.is_empty() && stimuli.rows.len() > 1 && (has_one_word_a_row || regions) {
            let unit = if has_one_word_a_row { "word" } else { "region" };
            note(format_args!(
                "each row holds one {unit} and is read as a sentence of its own; --item groups the rows"
            ));
        }
        Ok(stimuli)
    }
}
