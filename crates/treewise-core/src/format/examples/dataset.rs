//! The examples of many files.

use rustc_hash::FxHashMap;

use super::columns::Columns;
use super::recognize::Recognized;
use super::svm_light::read_svm_light;
use super::{conllu, json_lines, kelp, table};
use crate::example::{Example, Item, TREES};
use crate::format::brackets::Scanner;
use crate::format::input::{Text, ToInput, read_each};
use crate::format::{Loaded, OnMalformed, PlacedTree};
use crate::{Fault, Place, Result};

/// Examples, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Dataset {
    /// The examples, in the order of the input.
    pub examples: Vec<Example>,
    /// The malformed examples.
    pub skipped: Vec<Fault>,
    /// Files and lines that were left out, and guesses that were made.
    pub notes: Vec<String>,
}

impl Dataset {
    /// Reads files, folders or `-`, and recognises each file's format: SVM-Light-TK, KeLP, CSV, TSV,
    /// JSON Lines, CoNLL-U, or bare trees.
    pub fn read(paths: &[impl ToInput], columns: &Columns, on_malformed: OnMalformed) -> Result<Self> {
        let Loaded { items: examples, skipped, mut notes } = read_each(paths, |file| {
            let Self { examples, skipped, notes } = Self::of_text(file, columns, on_malformed)?;
            Ok(Loaded { items: examples, skipped, notes })
        })?;
        notes.extend(shared_query(&examples));
        Ok(Self { examples, skipped, notes })
    }

    /// Reads the examples in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, columns: &Columns, on_malformed: OnMalformed) -> Result<Self> {
        Self::of_text(&Text::new(text, name), columns, on_malformed)
    }

    pub(in crate::format) fn of_text(
        file: &Text,
        columns: &Columns,
        on_malformed: OnMalformed,
    ) -> Result<Self> {
        let (text, name) = (&*file.content, &*file.name);
        let (start, mut notes, mut skipped) = (Place::new(name, 1), Vec::new(), Vec::new());
        let format = Recognized::of(file)?;
        let parsed: Vec<_> = match format {
            Recognized::Brackets => {
                let trees = on_malformed.sift(Scanner::new(text, start), &mut skipped)?;
                trees.into_iter().map(|tree| Ok(unlabelled(tree))).collect()
            }
            Recognized::Json => json_lines::read(text, &start, &mut notes)?,
            Recognized::SvmLight => read_svm_light(text, &start),
            Recognized::Kelp => kelp::read(text, &start, columns.label.as_deref()),
            Recognized::Conllu => conllu::read(text, &start, columns),
            Recognized::Table { layout, .. } => table::read(text, name, layout, &mut notes)?,
        };
        let assigned = columns.assign(parsed, format == Recognized::Kelp, name, &mut notes);
        Ok(Self { examples: on_malformed.sift(assigned, &mut skipped)?, skipped, notes })
    }
}

/// Files that each number their queries from the start would have them run together.
fn shared_query(examples: &[Example]) -> Option<String> {
    let mut files = FxHashMap::default();
    examples.iter().find_map(|example| {
        let (query, file) = (example.query.as_deref()?, &example.place.source);
        let first = *files.entry(query).or_insert(file);
        (first != file).then(|| {
            format!(
                "{}: the query {query} is also in {first}, and ranking takes the two for one; if they differ, \
                 give them different ids",
                example.place
            )
        })
    })
}

fn unlabelled(PlacedTree { tree, place, .. }: PlacedTree) -> Example {
    let mut example = Example::new(place);
    example.add(TREES, [Item::Tree(tree)]);
    example
}
