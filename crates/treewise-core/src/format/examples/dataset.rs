//! The examples of many files.

use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::recognize::Recognized;
use super::svm_light::read_svm_light;
use super::{conllu, json_lines, kelp, table};
use crate::example::{Example, Item, TREES, parse_number, parse_truth};
use crate::format::brackets::Scanner;
use crate::format::input::{Text, ToInput, read_each};
use crate::format::markup::MarkupCheck;
use crate::format::placed::find_lemmas;
use crate::format::table::normalized;
use crate::format::{Format, Loaded, OnMalformed, PlacedTree};
use crate::{Error, Fault, Place, Result};

/// Examples, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dataset {
    /// The examples, in the order of the input.
    pub examples: Vec<Example>,
    /// The malformed examples.
    pub skipped: Vec<Fault>,
    /// Files and lines that were left out, and which line or column was taken for what.
    pub notes: Vec<String>,
    /// Why examples have no labels though their file may hold some: several columns could be meant, or a label
    /// is a list.
    pub label_doubt: Option<Fault>,
}

impl Dataset {
    /// Reads files, folders or `-`, and recognises each file's format: SVM-Light-TK, KeLP, CSV, TSV,
    /// JSON Lines, CoNLL-U, or bare trees.
    pub fn read(paths: &[impl ToInput], columns: &Columns, on_malformed: OnMalformed) -> Result<Self> {
        let read = |file: &Text| {
            let mut part = Self::of_text(file, columns, on_malformed)?;
            Ok(Loaded { skipped: std::mem::take(&mut part.skipped), ..Loaded::new([part]) })
        };
        let Loaded { items: files, skipped, notes } = read_each(paths, read)?;
        if !columns.is_unranked && files.len() > 1 {
            check_queries_apart(&files)?;
        }
        let mut whole = Self { skipped, notes, ..Self::default() };
        for Self { examples, notes, label_doubt, .. } in files {
            if whole.examples.is_empty() {
                whole.examples = examples
            } else {
                whole.examples.extend(examples)
            }
            whole.notes.extend(notes);
            whole.label_doubt = whole.label_doubt.or(label_doubt);
        }
        columns.settle_by_places(&mut whole.examples, paths);
        Ok(whole.finished(columns))
    }

    fn finished(mut self, columns: &Columns) -> Self {
        if columns.clean {
            self.clean();
        }
        self.ignore_labels(columns);
        self
    }

    /// Itself, or its [`label_doubt`](Self::label_doubt) as an error.
    pub fn with_sure_labels(mut self) -> Result<Self> {
        self.label_doubt.take().map_or(Ok(self), |doubt| Err(Error::Data(doubt.to_string())))
    }

    /// Reads the examples in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, columns: &Columns, on_malformed: OnMalformed) -> Result<Self> {
        Self::of_text(&Text::new(text, name), columns, on_malformed).map(|read| read.finished(columns))
    }

    pub(in crate::format) fn of_text(
        file: &Text,
        columns: &Columns,
        on_malformed: OnMalformed,
    ) -> Result<Self> {
        let (text, name) = (&*file.content, &*file.name);
        let (start, mut notes, mut skipped) = (Place::new(name, 1), Vec::new(), Vec::new());
        if let Some(view) = &columns.sentences
            && is_plain_text(file, view)
        {
            return Ok(Self { examples: sentences_in(file, view), ..Self::default() });
        }
        let (format, mut unnamed) = (Recognized::of(file)?, None);
        let mut parsed: Vec<_> = match format {
            Recognized::Brackets => {
                let mut trees = on_malformed.sift(Scanner::new(text, start), &mut skipped)?;
                if columns.clean {
                    find_lemmas(&mut trees);
                    trees.iter_mut().for_each(PlacedTree::drop_lemmas);
                }
                trees.into_iter().map(|tree| Ok(unlabelled(tree))).collect()
            }
            Recognized::Json => json_lines::read(text, &start, columns)?,
            Recognized::SvmLight => read_svm_light(text, &start),
            Recognized::Kelp => kelp::read(text, &start, columns),
            Recognized::Conllu => conllu::read(text, &start, columns),
            Recognized::Table { layout, .. } => {
                let rows;
                (rows, unnamed) = table::read(file, layout, columns, &mut notes)?;
                rows
            }
        };
        for slot in &mut parsed {
            if let Ok(Err(fault)) = slot.as_mut().map(|example| columns.label_by_root(example)) {
                *slot = Err(fault);
            }
        }
        let (assigned, doubt) = columns.assign(parsed, format == Recognized::Kelp, name, &mut notes);
        let examples = on_malformed.sift(assigned, &mut skipped)?;
        Ok(Self { examples, skipped, notes, label_doubt: unnamed.or(doubt) })
    }
}

/// Files may each number their queries from the start, or hold parts of the same ones. Names of classes are
/// never ranked.
fn check_queries_apart(files: &[Dataset]) -> Result<()> {
    let is_grade = |label: &str| parse_number(label).is_some() || parse_truth(label).is_some();
    let mut firsts = FxHashMap::default();
    for (number, file) in files.iter().enumerate() {
        for example in file.examples.iter().filter(|example| example.label.as_deref().is_none_or(is_grade)) {
            let Some(query) = example.query.as_deref() else { continue };
            let (first, place) = *firsts.entry(query).or_insert((number, &example.place));
            if first != number {
                return Err(Error::Data(format!(
                    "{}: the query {query} is also in {}, and the two may be one query or two; join the files if they \
                     are one, and otherwise take one file at a time, or train with a --query column that tells them apart",
                    example.place, place.source
                )));
            }
        }
    }
    Ok(())
}

/// Whether it has a sentence on each line, and is no table of the column `view`.
fn is_plain_text(file: &Text, view: &str) -> bool {
    let first = file.content.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let is_header =
        first.split([',', ';']).any(|cell| normalized(cell.trim().trim_matches('"')) == normalized(view));
    let is_table = file.is_workbook || file.separator.is_some() || first.trim().contains('\t') || is_header;
    file.format == Some(Format::Text) || (MarkupCheck::format_in(file).is_none() && !is_table)
}

/// Each has the number of its line as its id.
fn sentences_in(file: &Text, view: &str) -> Vec<Example> {
    let example = |(line, number): (&str, usize)| {
        let mut example =
            Example { id: Some(number.to_string()), ..Example::new(Place::new(file.name.clone(), number)) };
        example.add(view, [Item::Text(line.into())]);
        example
    };
    file.content.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).map(example).collect()
}

fn unlabelled(PlacedTree { tree, place, .. }: PlacedTree) -> Example {
    let mut example = Example::new(place);
    example.add(TREES, [Item::Tree(tree)]);
    example
}
