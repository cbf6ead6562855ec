//! `treewise trees convert`

use clap::{Args, ValueEnum};
use treewise_core::format::conversion::{Conversion, Form, Whole};
use treewise_core::format::{Format, Written, ending};

use crate::failure::Outcome;
use crate::input::{TreeInput, explain, report_reading, report_wordless};
use crate::output_flags::Output;

/// Write each tree, or its sentence, on one line
#[derive(Args)]
#[command(after_help = "Examples:
  treewise trees convert trees.mrg --clean -o clean.mrg
  treewise trees convert trees.mrg --to words
  treewise trees convert labelled.tsv --clean -o clean.tsv")]
pub(crate) struct Convert {
    #[command(flatten)]
    input: TreeInput,
    /// Remove metadata, empty elements, function tags and the root wrapper
    #[arg(long)]
    clean: bool,
    /// What to write; words and tags are always those of the cleaned tree [default: examples if the input and the output are
    /// files of them, json for a file named so, or else brackets]
    #[arg(long, value_name = "FORMAT", value_enum)]
    to: Option<Target>,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Target {
    Brackets,
    Words,
    Tags,
    Json,
    Examples,
}

impl Convert {
    pub(crate) fn run(self) -> Outcome {
        let TreeInput { paths, view, reading } = &self.input;
        let format = self.output.path().and_then(Format::of_path);
        let form = match self.to {
            Some(Target::Words) => Form::Words,
            Some(Target::Tags) => Form::Tags,
            Some(Target::Json) => Form::Json,
            None | Some(Target::Examples) if format == Some(Format::Jsonl) => Form::Json,
            _ => Form::Brackets,
        };
        let separator = (format == Some(Format::Table)).then(|| self.output.separator());
        let whole = self.keeps_examples(format).then_some(Whole { format, separator });
        match (form, whole.and(format)) {
            (Form::Words | Form::Tags, _) => self.output.check_ending(Written::TEXT)?,
            (Form::Json, _) => self.output.check_ending(Written::JSON_LINES)?,
            (_, Some(Format::Table)) => self.output.check_ending(Written::TABLE)?,
            // The conversion refuses an input of another format.
            (_, Some(Format::Kelp | Format::SvmLight)) => {}
            _ => self.output.check_ending(Written::TREES)?,
        }
        let conversion = Conversion {
            view: view.as_deref(),
            clean: self.clean,
            form,
            whole,
            on_malformed: reading.on_malformed(),
        };
        let read = conversion.lines(&reading.files.inputs(paths)).map_err(explain)?;
        report_reading(&read.notes, &read.skipped);
        report_wordless(read.items.iter().filter(|line| line.is_none()).count());
        self.output.write_lines(read.items.iter().flatten())
    }

    /// An ending such as `.dat` names no format, but an output that shares it with its input is of the same kind.
    fn keeps_examples(&self, format: Option<Format>) -> bool {
        let is_like_input = || {
            let own = self.output.ending();
            self.input.view.is_none() && own.is_some() && own == ending(&self.input.paths[0])
        };
        match self.to {
            Some(target) => target == Target::Examples,
            None => format.map_or_else(is_like_input, |format| format != Format::Brackets),
        }
    }
}
