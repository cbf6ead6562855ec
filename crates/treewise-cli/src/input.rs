//! Reading trees and examples for any command, and telling the user what was passed over.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use treewise_core::example::{Example, view_names};
use treewise_core::format::{
    Columns, Comma, Dataset, Encoding, Format, Input, KBestLists, OnMalformed, Quoting, Separator, Treebank,
    read_pairs,
};
use treewise_core::tree::Tree;
use treewise_core::{Error, Fault};
use treewise_grammar::Induction;
use treewise_learn::learn::{Predictor, Task};
use treewise_parse::attach::Corpus;
use treewise_parse::incremental::TrainingTrees;
use treewise_parse::parse_examples;

use crate::failure::{Failure, Outcome, note, refuse_if, warn};
use crate::progress::watch;
use crate::values::choice;

#[derive(Args)]
pub(crate) struct TreeInput {
    /// Files or folders of trees or examples, or - for standard input
    #[arg(default_value = "-", value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Which of an example's trees to take; of CoNLL-U: grct, lct or loct [default: the first]
    #[arg(long, value_name = "NAME")]
    pub(crate) view: Option<String>,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

impl TreeInput {
    pub(crate) fn read(&self) -> Outcome<Treebank> {
        self.reading.treebank_of_view(&self.paths, self.view.as_deref())
    }
}

#[derive(Args)]
pub(crate) struct EncodingFlag {
    /// The encoding of all text files without a byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl EncodingFlag {
    pub(crate) fn input(&self, path: &Path) -> Input {
        Input::new(path).with_encoding(self.encoding)
    }
}

// For the stand-in of a program that reads a single format.
#[derive(Args)]
pub(crate) struct FixedFormat {
    #[command(flatten)]
    text: EncodingFlag,
    /// The format of the data, which can only be that of the original program
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,
}

impl FixedFormat {
    /// Refuses any format but the program's `own`.
    pub(crate) fn check(&self, own: Format) -> Outcome {
        let cause = format!("this command reads only --format {own}");
        refuse_if(self.format.is_some_and(|format| format != own), &cause)
    }

    pub(crate) fn input(&self, path: &Path) -> Input {
        self.text.input(path)
    }
}

// How to read trees, examples and tables, in any of their formats.
#[derive(Args)]
pub(crate) struct FileFlags {
    #[command(flatten)]
    text: EncodingFlag,
    /// The format of the files of trees, examples or sentences [default: by their endings and contents]
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(Format::names()).try_map(|name| name.parse::<Format>()))]
    pub(crate) format: Option<Format>,
    /// What stands between a table's cells: tab, comma, semicolon, space or a sign [default: what suits its rows]
    #[arg(long, value_name = "SIGN")]
    separator: Option<Separator>,
    /// Whether a table's quotes enclose its cells, as in CSV, or are text [default: what suits its rows]
    #[arg(long, value_name = "KIND", value_parser = choice::<Quoting>(false))]
    quoting: Option<Quoting>,
    /// What the comma of 1,234 is in a table of examples [default: what its columns show]
    #[arg(long, value_name = "KIND", value_parser = choice::<Comma>(false))]
    comma: Option<Comma>,
    /// The name of a workbook's sheet, or its number from 1 [default: the only one with data]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl FileFlags {
    pub(crate) fn encoding(&self) -> Option<Encoding> {
        self.text.encoding
    }

    pub(crate) fn input(&self, path: &Path) -> Input {
        let mut input = self.text.input(path).with_format(self.format);
        (input.quoting, input.comma) = (self.quoting, self.comma);
        (input.separator, input.sheet) = (self.separator, self.sheet.clone());
        input
    }

    pub(crate) fn inputs(&self, paths: &[PathBuf]) -> Vec<Input> {
        paths.iter().map(|path| self.input(path)).collect()
    }
}

#[derive(Args)]
pub(crate) struct Reading {
    /// Report each malformed tree or example and go on, instead of stopping at the first
    #[arg(long)]
    skip_bad: bool,
    #[command(flatten)]
    pub(crate) files: FileFlags,
}

impl Reading {
    pub(crate) fn treebank(&self, paths: &[PathBuf]) -> Outcome<Treebank> {
        self.treebank_of_view(paths, None)
    }

    fn treebank_of_view(&self, paths: &[PathBuf], view: Option<&str>) -> Outcome<Treebank> {
        let treebank =
            Treebank::read_view(&self.files.inputs(paths), view, self.on_malformed()).map_err(explain)?;
        report_reading(&treebank.notes, &treebank.skipped);
        Ok(treebank)
    }

    /// Examples to learn from. Refuses a file without any, and a label that is in doubt.
    pub(crate) fn examples(&self, paths: &[PathBuf], columns: &Columns) -> Outcome<Vec<Example>> {
        let read = Dataset::read(&self.files.inputs(paths), columns, self.on_malformed());
        self.accept(paths, read.and_then(Dataset::with_sure_labels))
    }

    /// With `view` for the model's single one.
    pub(crate) fn examples_for(
        &self,
        paths: &[PathBuf],
        model: &Predictor,
        view: Option<&str>,
    ) -> Outcome<Vec<Example>> {
        let read = model.read_view(&self.files.inputs(paths), view, self.on_malformed());
        read.iter().flat_map(|dataset| &dataset.label_doubt).for_each(note);
        let mut examples = self.accept(paths, read)?;
        watch("parsing", |progress| parse_examples(&mut examples, model.columns(), progress))?;
        Ok(examples)
    }

    /// Reports on what was read from `paths`.
    pub(crate) fn accept(&self, paths: &[PathBuf], read: Result<Dataset, Error>) -> Outcome<Vec<Example>> {
        let dataset = read.map_err(explain)?;
        report_reading(&dataset.notes, &dataset.skipped);
        match (&dataset.examples[..], paths) {
            ([], [path, ..]) => Err(Error::file(path, "holds no examples").into()),
            _ => Ok(dataset.examples),
        }
    }

    /// Under `--skip-bad`, reports and drops the examples that lack a view in use, or a label for `learning`.
    pub(crate) fn skip_incomplete(
        &self,
        examples: &mut Vec<Example>,
        learning: Option<Task>,
        is_used: impl Fn(&str) -> bool,
    ) {
        if !self.skip_bad {
            return;
        }
        let mut views = view_names(&*examples, |_| true);
        views.retain(|view| is_used(view.as_str()));
        let mut skipped = Vec::new();
        examples.retain(|example| {
            let lack = views.iter().find_map(|view| example.view(view.as_str()).err());
            lack.or_else(|| learning?.check_label(example).err()).map(|fault| skipped.push(fault)).is_none()
        });
        report_skipped(&skipped);
    }

    pub(crate) fn corpus(&self, paths: &[PathBuf]) -> Outcome<Corpus> {
        reported(Corpus::new(&self.treebank(paths)?, self.on_malformed()))
    }

    pub(crate) fn training_trees(&self, paths: &[PathBuf]) -> Outcome<TrainingTrees> {
        if paths.is_empty() {
            return Ok(TrainingTrees::default());
        }
        let trees = reported(TrainingTrees::new(&self.treebank(paths)?, self.on_malformed()))?;
        if trees.trees().is_empty() {
            return Err(Error::file(&paths[0], "holds no tree with words").into());
        }
        Ok(trees)
    }

    pub(crate) fn prepared_trees(&self, paths: &[PathBuf], induction: &Induction) -> Outcome<Vec<Tree>> {
        let treebank = self.treebank(paths)?;
        let (trees, skipped) = induction.prepare(&treebank, self.on_malformed()).map_err(explain)?;
        report_skipped(&skipped);
        report_wordless(treebank.trees.len() - trees.len() - skipped.len());
        Ok(trees)
    }

    pub(crate) fn lists(&self, path: &Path) -> Outcome<KBestLists> {
        let lists = KBestLists::read(self.files.input(path), self.on_malformed()).map_err(explain)?;
        report_reading(&lists.notes, &lists.skipped);
        Ok(lists)
    }

    pub(crate) fn pairs(
        &self,
        paths: &[PathBuf],
        has_header: Option<bool>,
    ) -> Outcome<Vec<(String, String)>> {
        let read = read_pairs(&self.files.inputs(paths), has_header, self.on_malformed()).map_err(explain)?;
        report_reading(&read.notes, &read.skipped);
        Ok(read.items)
    }

    pub(crate) fn on_malformed(&self) -> OnMalformed {
        if self.skip_bad { OnMalformed::Skip } else { OnMalformed::Stop }
    }
}

/// Adds the hint at `--skip-bad` where that would help.
pub(crate) fn explain(error: Error) -> Failure {
    match error {
        Error::Input(fault) if fault.is_skippable() => Failure::MalformedTree(fault),
        error => error.into(),
    }
}

fn reported<T>(outcome: Result<(T, Vec<Fault>), Error>) -> Outcome<T> {
    outcome.inspect(|(_, skipped)| report_skipped(skipped)).map(|(sound, _)| sound).map_err(explain)
}

pub(crate) fn report_skipped(skipped: &[Fault]) {
    skipped.iter().for_each(warn);
    if !skipped.is_empty() {
        note(format_args!("skipped as malformed: {}", skipped.len()));
    }
}

pub(crate) fn report_reading(notes: &[String], skipped: &[Fault]) {
    notes.iter().for_each(note);
    report_skipped(skipped);
}

pub(crate) fn report_wordless(trees: usize) {
    if trees > 0 {
        note(format_args!("trees left out because they hold no words: {trees}"));
    }
}
