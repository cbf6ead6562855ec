//! Base pairs in dot-bracket notation, and as a tree.

use crate::tree::{Label, Tree, TreeBuilder, Visit};

/// Each kind of bracket is matched apart from the others. After these come the letters, as `Aa`.
const BRACKETS: [[char; 2]; 4] = [['(', ')'], ['[', ']'], ['{', '}'], ['<', '>']];
const UNPAIRED: &str = ".,:_-~";

fn kinds() -> impl Iterator<Item = [char; 2]> {
    BRACKETS.into_iter().chain(('A'..='Z').map(|letter| [letter, letter.to_ascii_lowercase()]))
}

pub(super) fn is_bracket(mark: char) -> bool {
    BRACKETS.as_flattened().contains(&mark)
}

/// In the order of their kinds of bracket.
pub(super) fn pairs_of(structure: &str) -> Result<Vec<(usize, usize)>, String> {
    let fault = |position: usize, mark: char, cause: &str| {
        format!("the structure's {mark:?}, at position {}, {cause}", position + 1)
    };
    let marks = || structure.chars().enumerate();
    if let Some((position, mark)) = marks()
        .find(|&(_, mark)| !(UNPAIRED.contains(mark) || is_bracket(mark) || mark.is_ascii_alphabetic()))
    {
        return Err(fault(position, mark, "is no dot or bracket"));
    }
    let mut pairs = Vec::new();
    for [opening, closing] in kinds().filter(|kind| structure.contains(*kind)) {
        let mut open = Vec::new();
        for (position, mark) in marks() {
            if mark == opening {
                open.push(position);
            } else if mark == closing {
                pairs.push((open.pop().ok_or_else(|| fault(position, mark, "closes nothing"))?, position));
            }
        }
        open.pop().map_or(Ok(()), |position| Err(fault(position, opening, "is never closed")))?;
    }
    Ok(pairs)
}

/// Puts each pair in the first layer in which it crosses none. There is at least one layer.
pub(super) fn layers(pairs: &[(usize, usize)], bases: usize) -> Vec<Vec<(usize, usize)>> {
    let (mut layers, mut rest) = (Vec::new(), pairs.to_vec());
    while layers.is_empty() || !rest.is_empty() {
        let mut partners = vec![None; bases];
        let fits = |&mut (first, second): &mut (usize, usize)| {
            // Whole pairs inside are jumped over.
            let next = |&position: &usize| {
                Some(partners[position].unwrap_or(position).max(position) + 1).filter(|&next| next < second)
            };
            let mut inside = std::iter::successors(Some(first + 1).filter(|&next| next < second), next);
            let is_nested = inside
                .all(|position| partners[position].is_none_or(|partner| (first..second).contains(&partner)));
            if is_nested {
                (partners[first], partners[second]) = (Some(second), Some(first));
            }
            is_nested
        };
        layers.push(rest.extract_if(.., fits).collect());
    }
    layers
}

pub(super) fn written(pairs: &[(usize, usize)], bases: usize) -> String {
    let mut marks = vec!['.'; bases];
    for (layer, [opening, closing]) in layers(pairs, bases).into_iter().zip(kinds()) {
        layer.into_iter().for_each(|(first, second)| (marks[first], marks[second]) = (opening, closing));
    }
    marks.into_iter().collect()
}

/// A tree whose brackets below `TOP` are the nested `pairs`, so that its bracket scores are those of base pairs.
pub fn tree_of_pairs(bases: &[Label], pairs: &[(usize, usize)]) -> Tree {
    let (mut builder, mut ends) = (TreeBuilder::new("TOP".into()), vec![[false; 2]; bases.len()]);
    pairs.iter().for_each(|&(first, second)| (ends[first][0], ends[second][1]) = (true, true));
    for (&base, [opens, closes]) in bases.iter().zip(ends) {
        opens.then_some("pair").into_iter().chain(["base"]).for_each(|label| builder.open(label.into()));
        builder.leaf(base);
        (0..=u8::from(closes)).for_each(|_| builder.close());
    }
    builder.finish()
}

/// The pairs that [`tree_of_pairs`] was given.
pub fn pairs_in_tree(tree: &Tree) -> Vec<(usize, usize)> {
    let (mut pairs, mut starts, mut bases) = (Vec::new(), Vec::new(), 0);
    for visit in tree.walk() {
        match visit {
            Visit::Enter(node) if node.is_leaf() => bases += 1,
            Visit::Enter(node) | Visit::Leave(node)
                if node.is_leaf() || node.is_preterminal() || node.index() == 0 => {}
            Visit::Enter(_) => starts.push(bases),
            Visit::Leave(_) => pairs.extend(starts.pop().map(|start| (start, bases - 1))),
        }
    }
    pairs
}
