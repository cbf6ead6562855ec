//! The trees of many files.

use super::brackets::Scanner;
use super::examples::{Columns, Dataset, Format};
use super::input::{ToInput, read_each};
use super::{OnMalformed, PlacedTree};
use crate::example::{Item, listed, view_names};
use crate::{Fault, Place, Result};

const SAMPLE: &str = include_str!("../../data/sample.mrg");

/// Trees read from text, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Treebank {
    /// The trees, in the order of the input.
    pub trees: Vec<PlacedTree>,
    /// The malformed trees.
    pub skipped: Vec<Fault>,
    /// Files that were left out, and what their user should know about the others.
    pub notes: Vec<String>,
    /// For each malformed tree, how many trees came before it.
    pub(super) skipped_after: Vec<usize>,
}

impl Treebank {
    /// Reads files, folders or `-` for standard input; plain, gzip or zstd. From a file of examples,
    /// it takes the first view that holds trees.
    pub fn read(paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Self> {
        Self::read_view(paths, None, on_malformed)
    }

    /// Like [`read`](Self::read), and takes this view from a file of examples.
    pub fn read_view(paths: &[impl ToInput], view: Option<&str>, on_malformed: OnMalformed) -> Result<Self> {
        let mut whole = Self::default();
        let parts = read_each(paths, &mut whole.notes, |text, name| {
            let mut part = match (Format::of(text), view) {
                (Format::Brackets | Format::Table { holds_trees: false, .. }, None) => {
                    Self::parse(text, name, on_malformed)?
                }
                _ => {
                    Self::from_examples(Dataset::parse(text, name, &Columns::default(), on_malformed)?, view)?
                }
            };
            if part.trees.is_empty() && part.skipped.is_empty() {
                part.notes.push(format!("{name}: holds no trees"));
            }
            Ok(part)
        })?;
        for part in parts {
            whole.skipped_after.extend(part.skipped_after.iter().map(|count| whole.trees.len() + count));
            whole.trees.extend(part.trees);
            whole.skipped.extend(part.skipped);
            whole.notes.extend(part.notes);
        }
        Ok(whole)
    }

    /// Reads the bracketed trees in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, on_malformed: OnMalformed) -> Result<Self> {
        let mut skipped = Vec::new();
        let trees = on_malformed.sift(Scanner::new(text, Place::new(name, 1)), &mut skipped)?;
        Ok(Self::of_one_text(trees, skipped, Vec::new()))
    }

    fn of_one_text(trees: Vec<PlacedTree>, skipped: Vec<Fault>, notes: Vec<String>) -> Self {
        let position = |place: &Place| (place.line, place.column);
        let before =
            |fault: &Fault| trees.partition_point(|tree| position(&tree.place) < position(&fault.place));
        Self { skipped_after: skipped.iter().map(before).collect(), trees, skipped, notes }
    }

    fn from_examples(Dataset { examples, skipped, mut notes }: Dataset, view: Option<&str>) -> Result<Self> {
        let names = view_names(&examples, |item| matches!(item, Item::Tree(_) | Item::Graph(_)));
        let mut trees = Vec::new();
        for example in &examples {
            let name = view.or(names.first().map(|name| name.as_str())).unwrap_or("tree");
            for item in example.view(name)? {
                let tree = item.tree().map_err(|found| example.wrong_kind(name, found, "a tree"))?;
                trees
                    .extend(tree.map(|tree| PlacedTree { tree: tree.clone(), place: example.place.clone() }));
            }
        }
        if let (None, [first, _, ..], [example, ..]) = (view, &names[..], &examples[..]) {
            notes.push(format!("{}: of the views {}, took {first}", example.place.source, listed(&names)));
        }
        Ok(Self::of_one_text(trees, skipped, notes))
    }

    /// A small built-in treebank of English, model-written and model-labelled: for trying things
    /// out, not for research figures.
    pub fn sample() -> Result<Self> {
        Self::parse(SAMPLE, "<sample>", OnMalformed::Stop)
    }
}
