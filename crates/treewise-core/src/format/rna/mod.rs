//! RNA: sequences with their secondary structures, in FASTA, dot-bracket notation and Stockholm.

mod fasta;
mod stockholm;
mod structure;
mod treebank;

use std::fmt;
use std::path::Path;

pub use structure::{pairs_in_tree, tree_of_pairs};
pub use treebank::Structures;

use super::input::{Text, ToInput, ending, read_each_text};
use super::{Loaded, OnMalformed, is_blank};
use crate::{Fault, Place, Result};

const ENDINGS: [&str; 9] = ["fa", "fasta", "fna", "fas", "dbn", "dot", "sto", "stk", "stockholm"];

/// One molecule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Strand {
    /// What follows `>`; it may be empty.
    pub name: String,
    /// A letter for each base, as it was written.
    pub bases: String,
    /// If it has a structure, the positions of its base pairs, from 0.
    pub pairs: Option<Vec<(usize, usize)>>,
    /// Where it starts.
    pub place: Place,
}

/// Whether the ending of `path` is that of FASTA, dot-bracket notation or Stockholm.
pub fn names_rna(path: &Path) -> bool {
    ending(path).is_some_and(|ending| ENDINGS.contains(&&*ending))
}

/// By its ending, by Stockholm's first line, or by a line with `>` and then one of bases.
pub(super) fn is_rna(file: &Text) -> bool {
    let mut lines = file
        .content
        .lines()
        .map(|line| line.trim_matches(is_blank))
        .filter(|line| !line.is_empty() && !line.starts_with(';'));
    let (first, second) = (lines.next().unwrap_or_default(), lines.next().unwrap_or_default());
    let has_bases =
        !second.is_empty() && second.chars().all(|base| "ACGUTNRYKMSW-".contains(base.to_ascii_uppercase()));
    names_rna(Path::new(&*file.name))
        || first.starts_with(stockholm::HEADER)
        || (first.starts_with('>') && has_bases)
}

pub(super) fn strands_in(file: &Text, on_malformed: OnMalformed) -> Result<Loaded<Strand>> {
    let is_stockholm = file.content.trim_start_matches(is_blank).starts_with(stockholm::HEADER);
    let mut loaded = Loaded::new([]);
    loaded.items = on_malformed
        .sift(if is_stockholm { stockholm::read(file)? } else { fasta::read(file) }, &mut loaded.skipped)?;
    if loaded.items.is_empty() && loaded.skipped.is_empty() {
        loaded.notes.push(format!("{}: holds no sequences", file.name));
    }
    Ok(loaded)
}

impl Strand {
    /// From the letters of its bases, and a `structure` in dot-bracket notation. Gaps are left out, with their pairs.
    pub fn new(name: &str, letters: &str, structure: Option<&str>, place: Place) -> Result<Self, Fault> {
        let fault = |cause: String| {
            Fault::at(place.clone(), if name.is_empty() { cause } else { format!("in {name}, {cause}") })
        };
        let is_gap = |letter: char| "-._~".contains(letter);
        if let Some((letter, position)) =
            letters.chars().zip(1..).find(|&(letter, _)| !letter.is_ascii_alphabetic() && !is_gap(letter))
        {
            return Err(fault(format!("{letter:?}, at position {position}, is no base")));
        }
        let (mut bases, mut positions) = (String::new(), Vec::with_capacity(letters.len()));
        for letter in letters.chars() {
            positions.push((!is_gap(letter)).then_some(bases.len()));
            bases.extend((!is_gap(letter)).then_some(letter));
        }
        let marks = structure.map_or(letters.len(), |structure| structure.chars().count());
        if bases.is_empty() {
            return Err(fault("there are no bases".into()));
        } else if marks != letters.len() {
            return Err(fault(format!(
                "the sequence has {} letters, and its structure has {marks} marks",
                letters.len()
            )));
        }
        let pairs = structure.map(structure::pairs_of).transpose().map_err(fault)?;
        let kept = |pairs: Vec<(usize, usize)>| {
            pairs.into_iter().filter_map(|(first, second)| positions[first].zip(positions[second])).collect()
        };
        Ok(Self { name: name.into(), bases, pairs: pairs.map(kept), place })
    }

    /// Reads files or folders of FASTA, dot-bracket notation or Stockholm.
    pub fn read(paths: &[impl ToInput], on_malformed: OnMalformed) -> Result<Loaded<Self>> {
        read_each_text(paths, |file| strands_in(file, on_malformed))
    }

    /// The same molecule with these `pairs`.
    #[must_use]
    pub fn folded(&self, pairs: Vec<(usize, usize)>) -> Self {
        Self { pairs: Some(pairs), ..self.clone() }
    }

    /// Its pairs without the pseudoknots, which no grammar derives. Of two that cross, the one that was written in the
    /// earlier kind of bracket stays.
    pub fn nested_pairs(&self) -> Option<Vec<(usize, usize)>> {
        self.pairs.as_ref().map(|pairs| structure::layers(pairs, self.bases.len()).swap_remove(0))
    }

    /// In dot-bracket notation.
    pub fn structure(&self) -> Option<String> {
        self.pairs.as_ref().map(|pairs| structure::written(pairs, self.bases.len()))
    }

    /// For those who learn from the `strands`.
    #[doc(hidden)]
    pub fn note_on_knots(strands: &[Self]) -> Option<String> {
        let knots: usize = strands
            .iter()
            .filter_map(|strand| Some(strand.pairs.as_ref()?.len() - strand.nested_pairs()?.len()))
            .sum();
        (knots > 0).then(|| format!("base pairs left out because they form pseudoknots: {knots}"))
    }
}

/// Its name if it has one, its bases, and its structure if it has one, on a line each.
impl fmt::Display for Strand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.name.is_empty() {
            writeln!(out, ">{}", self.name)?;
        }
        out.write_str(&self.bases)?;
        self.structure().map_or(Ok(()), |structure| write!(out, "\n{structure}"))
    }
}
