//! The items of many examples that one item is compared with.

use treewise_core::numeric::{Real, Wide};

use super::features::FeatureIndex;
use super::prepared::{Content, Piece};
use super::term::{Base, Term};
use super::trees::TreeIndex;

enum Index {
    Trees(Box<TreeIndex>),
    Features(FeatureIndex),
}

pub(super) struct Channel {
    index: Index,
    /// For each item, its example's position.
    owners: Vec<u32>,
    factors: Vec<Wide>,
    /// The same, if all are safe to multiply in `f64`.
    narrow_factors: Option<Vec<f64>>,
}

impl Channel {
    /// The channels of `term`, from the pieces of each example.
    pub(super) fn of_each<'a>(term: &Term, examples: impl Iterator<Item = &'a [Piece]>) -> Vec<Self> {
        let mut channels: Vec<Vec<(u32, &Piece)>> = Vec::new();
        for (pieces, owner) in examples.zip(0..) {
            for piece in pieces {
                channels.resize_with(channels.len().max(piece.channel + 1), Vec::new);
                channels[piece.channel].push((owner, piece));
            }
        }
        channels.iter().map(|members| Self::new(term, members)).collect()
    }

    fn new(term: &Term, members: &[(u32, &Piece)]) -> Self {
        let (mut trees, mut vectors) = (Vec::new(), Vec::new());
        for (_, piece) in members {
            match &piece.content {
                Content::Tree(tree) => trees.push(tree),
                Content::Features(vector) => vectors.push(vector),
            }
        }
        let index = match &term.base {
            Base::Tree(kernel) => Index::Trees(TreeIndex::new(kernel, &trees).into()),
            _ => Index::Features(FeatureIndex::new(term.vector_kernel(), &vectors)),
        };
        let factors: Vec<Wide> = members.iter().map(|(_, piece)| piece.factor).collect();
        let narrow_factors = factors.iter().copied().map(safely_narrow).collect();
        Self { index, owners: members.iter().map(|(owner, _)| *owner).collect(), factors, narrow_factors }
    }

    /// Adds the kernel between `query` and each item to the entry of the item's example.
    pub(super) fn add_row(&self, query: &Piece, row: &mut [f64]) {
        let mut raw = vec![0.0; self.owners.len()];
        match (&self.index, &query.content) {
            (Index::Features(index), Content::Features(vector)) => index.fill_row(vector, &mut raw),
            (Index::Trees(index), Content::Tree(tree)) => {
                index.add_row(tree, &mut raw);
                if !all_finite(&raw) {
                    let mut wide = vec![Wide::ZERO; raw.len()];
                    index.add_row(tree, &mut wide);
                    return self.add_widely(query, wide.into_iter(), row);
                }
            }
            _ => unreachable!("a term prepares one kind of content"),
        }
        let (Some(own), Some(factors)) = (safely_narrow(query.factor), &self.narrow_factors) else {
            return self.add_widely(query, raw.into_iter().map(Wide::from), row);
        };
        for ((&owner, raw), factor) in self.owners.iter().zip(raw).zip(factors) {
            row[owner as usize] += raw * (own * factor);
        }
    }

    fn add_widely(&self, query: &Piece, raw: impl Iterator<Item = Wide>, row: &mut [f64]) {
        for ((&owner, raw), &factor) in self.owners.iter().zip(raw).zip(&self.factors) {
            row[owner as usize] += (raw * (query.factor * factor)).narrow();
        }
    }
}

fn safely_narrow(factor: Wide) -> Option<f64> {
    Some(factor.narrow()).filter(|factor| (1e-150..1e150).contains(&factor.abs()))
}

/// Without an early exit, so that it runs on SIMD.
pub(super) fn all_finite(values: &[f64]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}
