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
        let separator = (format == Some(Format::Table)).then(|| self.output.separator());
        let whole = self.keeps_examples(format).then_some(Whole { format, separator });
        let (form, written) = match (self.to, whole.and(format)) {
            (Some(Target::Words), _) => (Form::Words, Some(Written::TEXT)),
            (Some(Target::Tags), _) => (Form::Tags, Some(Written::TEXT)),
            (Some(Target::Json), _) | (_, Some(Format::Jsonl)) => (Form::Json, Some(Written::JSON_LINES)),
            (_, Some(Format::Table)) => (Form::Brackets, Some(Written::TABLE)),
            // The conversion refuses an input of another format.
            (_, Some(Format::Kelp | Format::SvmLight)) => (Form::Brackets, None),
            _ => (Form::Brackets, Some(Written::TREES)),
        };
        written.map_or(Ok(()), |written| self.output.check_ending(written))?;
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
        if self.to != Some(Target::Json) && self.output.ending().as_deref() == Some("json") {
            let values = Vec::from_iter(read.items.into_iter().flatten()).join(",\n");
            return self.output.write_lines(["[", &values, "]"]);
        }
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
