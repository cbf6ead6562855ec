//! Examples, from any of the formats that hold them.

mod cells;
mod columns;
mod conllu;
mod json_lines;
mod json_rows;
mod kelp;
mod layout;
mod lines;
mod pairs;
mod study;
mod svm_light;
mod table;

pub(super) use cells::looks_like_tree;
pub use columns::Columns;
pub(super) use columns::plain;
pub(super) use layout::{Record, TableLayout, take_header};
pub(super) use lines::markers;
pub use pairs::Pairs;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
pub(super) use study::{StudyRow, study_rows};
pub use svm_light::{TREES, VECTORS, read_svm_light, write_svm_light};

use super::brackets::Scanner;
use super::input::{ToInput, read_each};
use super::recognize::Format;
use super::{OnMalformed, PlacedTree};
use crate::example::{Example, Item};
use crate::{Fault, Place, Result};

type Parsed<T = Example> = std::result::Result<T, Fault>;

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
        let mut whole = Self::default();
        for part in
            read_each(paths, &mut whole.notes, |text, name| Self::parse(text, name, columns, on_malformed))?
        {
            whole.examples.extend(part.examples);
            whole.skipped.extend(part.skipped);
            whole.notes.extend(part.notes);
        }
        whole.notes.extend(shared_query(&whole.examples));
        Ok(whole)
    }

    /// Reads the examples in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, columns: &Columns, on_malformed: OnMalformed) -> Result<Self> {
        let (start, mut notes, mut skipped) = (Place::new(name, 1), Vec::new(), Vec::new());
        let format = Format::of(text);
        let parsed: Vec<Parsed> = match format {
            Format::Brackets => {
                let trees = on_malformed.sift(Scanner::new(text, start), &mut skipped)?;
                trees.into_iter().map(|tree| Ok(bare(tree))).collect()
            }
            Format::Json => json_lines::read(text, &start, &mut notes)?,
            Format::SvmLight => read_svm_light(text, &start),
            Format::Kelp => kelp::read(text, &start, columns.label.as_deref()),
            Format::Conllu => conllu::read(text, &start),
            Format::Table { .. } => table::read(text, &start, &mut notes)?,
        };
        let roles = columns.resolve(&parsed, format == Format::Kelp, name, &mut notes);
        let assigned: Vec<Parsed> = parsed.into_par_iter().map(|example| roles.assign(example?)).collect();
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

fn bare(PlacedTree { tree, place }: PlacedTree) -> Example {
    let mut example = Example::new(place);
    example.add(TREES, [Item::Tree(tree)]);
    example
}

/// The trees in `text`, which starts at `start`.
fn trees_in(text: &str, start: Place) -> Parsed<Vec<Item>> {
    Scanner::new(text, start).map(|placed| Ok(Item::Tree(placed?.tree))).collect()
}
