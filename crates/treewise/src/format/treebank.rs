//! The trees of many files.

use std::path::Path;

use rayon::prelude::*;

use super::brackets::Scanner;
use super::files::data_files;
use super::read_text;
use crate::tree::Tree;
use crate::{Fault, Place, Result};

const SAMPLE: &str = include_str!("../../data/sample.mrg");

/// What to do with a malformed tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnMalformed {
    /// Fail with its fault.
    #[default]
    Stop,
    /// List it in [`Treebank::skipped`], and go on with the next tree.
    Skip,
}

/// A tree as it was written, and where it starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlacedTree {
    /// The tree, not cleaned.
    pub tree: Tree,
    /// The place of its first bracket.
    pub place: Place,
}

impl PlacedTree {
    /// The cleaned tree with its tags as leaves, or `None` if it holds no word.
    pub fn tag_tree(&self) -> std::result::Result<Option<Tree>, Fault> {
        let tags = self.tree.cleaned().map(|cleaned| cleaned.without_words());
        tags.transpose().map_err(|cause| Fault::at(self.place.clone(), format!("in this tree, {cause}")))
    }
}

/// Trees read from bracketed text, with everything that was passed over on the way.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Treebank {
    /// The trees, in the order of the input.
    pub trees: Vec<PlacedTree>,
    /// The malformed trees.
    pub skipped: Vec<Fault>,
    /// Files that were left out, and encodings that were guessed.
    pub notes: Vec<String>,
}

impl Treebank {
    /// Reads files, folders or `-` for standard input; plain, gzip or zstd.
    pub fn read(paths: &[impl AsRef<Path>], on_malformed: OnMalformed) -> Result<Self> {
        let mut whole = Self::default();
        let files = data_files(paths, &mut whole.notes)?;
        let read_file = |path: &Path| {
            let text = read_text(path)?;
            let mut part = Self::parse(&text.content, &text.name, on_malformed)?;
            part.notes.extend(text.note);
            if part.trees.is_empty() && part.skipped.is_empty() {
                part.notes.push(format!("{}: holds no trees", text.name));
            }
            Ok(part)
        };
        // Collected first, so that the error is the earliest one whatever the threads do.
        let parts: Vec<Result<Self>> = files.par_iter().map(|path| read_file(path)).collect();
        for part in parts {
            let part = part?;
            whole.trees.extend(part.trees);
            whole.skipped.extend(part.skipped);
            whole.notes.extend(part.notes);
        }
        Ok(whole)
    }

    /// Reads the trees in `text`, which faults call `name`.
    pub fn parse(text: &str, name: &str, on_malformed: OnMalformed) -> Result<Self> {
        let mut treebank = Self::default();
        for tree in Scanner::new(text, name.into()) {
            match tree {
                Ok(tree) => treebank.trees.push(tree),
                Err(fault) if on_malformed == OnMalformed::Skip => treebank.skipped.push(fault),
                Err(fault) => return Err(fault.into()),
            }
        }
        Ok(treebank)
    }

    /// A small built-in treebank of English, model-written and model-labelled: for trying things
    /// out, not for research figures.
    pub fn sample() -> Result<Self> {
        Self::parse(SAMPLE, "<sample>", OnMalformed::Stop)
    }
}
