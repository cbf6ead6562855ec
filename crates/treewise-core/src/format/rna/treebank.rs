//! Known structures as a treebank, so that what learns trees learns base pairs too.

use super::{Strand, is_rna, strands_in, tree_of_pairs};
use crate::format::input::{Text, ToInput, read_each};
use crate::format::treebank::trees_of_file;
use crate::format::{IsTerminal, Loaded, OnMalformed, PlacedTree, Sentence, Treebank};
use crate::{Fault, Result};

/// Trees, or the structures of RNA as [trees of pairs](tree_of_pairs).
pub struct Structures {
    pub treebank: Treebank,
    pub is_rna: bool,
}

impl Structures {
    /// Reads files or folders that are all of trees, or all of RNA.
    pub fn read(
        paths: &[impl ToInput],
        is_terminal: IsTerminal<'_>,
        on_malformed: OnMalformed,
    ) -> Result<Self> {
        let read = |file: &Text| {
            let is_rna = file.format.is_none() && is_rna(file);
            let Loaded { items, skipped, notes } = match is_rna {
                true => trees_of(strands_in(file, on_malformed)?, is_terminal, on_malformed)?,
                false => trees_of_file(file, None, on_malformed)?,
            };
            Ok(Loaded { items: items.into_iter().map(|placed| (placed, is_rna)).collect(), skipped, notes })
        };
        let Loaded { items, skipped, notes } = read_each(paths, read)?;
        let is_rna = items.first().is_some_and(|first| first.1);
        if let Some((placed, _)) = items.iter().find(|item| item.1 != is_rna) {
            return Err(Fault::at(placed.place.clone(), "trees and RNA cannot be mixed").into());
        }
        let trees = items.into_iter().map(|item| item.0).collect();
        Ok(Self { treebank: Treebank { trees, skipped, notes }, is_rna })
    }

    /// The same from `strands` that have been read.
    pub fn of_strands(
        strands: Vec<Strand>,
        is_terminal: IsTerminal<'_>,
        on_malformed: OnMalformed,
    ) -> Result<Self> {
        let Loaded { items: trees, skipped, notes } =
            trees_of(Loaded::new(strands), is_terminal, on_malformed)?;
        Ok(Self { treebank: Treebank { trees, skipped, notes }, is_rna: true })
    }
}

fn trees_of(
    read: Loaded<Strand>,
    is_terminal: IsTerminal<'_>,
    on_malformed: OnMalformed,
) -> Result<Loaded<PlacedTree>> {
    let Loaded { items: strands, mut skipped, mut notes } = read;
    notes.extend(Strand::note_on_knots(&strands));
    let tree = |strand: Strand| {
        let place = strand.place.clone();
        let pairs = strand
            .nested_pairs()
            .ok_or_else(|| Fault::at(place.clone(), "this sequence has no structure"))?;
        Ok(PlacedTree::new(tree_of_pairs(Sentence::of_strand(strand, is_terminal).words(), &pairs), place))
    };
    Ok(Loaded { items: on_malformed.sift(strands.into_iter().map(tree), &mut skipped)?, skipped, notes })
}
