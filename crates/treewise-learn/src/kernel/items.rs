//! The items of a view, which are trees or feature vectors, and an index of those of many examples.

use treewise_core::Result;
use treewise_core::example::Vector;
use treewise_core::numeric::{Real, Wide};
use treewise_core::tree::Tree;

use super::features::FeatureIndex;
use super::term::{Base, Term};
use super::tree_kernel::TreeIndex;
use super::widest;

#[derive(Clone)]
pub(super) enum Content {
    Tree(Tree),
    Features(Vector),
}

/// One item of a view's list, ready to be compared.
#[derive(Clone)]
pub(crate) struct ScaledItem {
    /// It is compared with the items of other examples that have the same position.
    pub(crate) position: usize,
    /// Its sign in the list, over its norm if the term is normalised.
    pub(super) factor: Wide,
    pub(super) content: Content,
}

impl ScaledItem {
    /// The tree, and what each of its kernel values is multiplied by.
    pub(crate) fn scaled_tree(&self) -> Option<(&Tree, f64)> {
        match &self.content {
            Content::Tree(tree) => Some((tree, self.factor.narrow())),
            Content::Features(_) => None,
        }
    }
}

enum Index {
    Trees(Box<dyn TreeIndex>),
    Features(FeatureIndex),
}

/// The items that many examples have at one position.
pub(super) struct ItemIndex {
    index: Index,
    /// For each item, the number of its example.
    owners: Vec<u32>,
    /// Whether those are 0, 1, 2, …, so that a row is scaled in vector instructions.
    has_one_each: bool,
    factors: Vec<Wide>,
    /// The same, if all are safe to multiply in `f64`.
    narrow_factors: Option<Vec<f64>>,
}

impl ItemIndex {
    /// An index for each position, from the items that `term` reads in each example.
    pub(super) fn by_position<'a>(
        term: &Term,
        examples: impl Iterator<Item = &'a [ScaledItem]>,
    ) -> Vec<Self> {
        let mut positions: Vec<Vec<(u32, &ScaledItem)>> = Vec::new();
        for (items, owner) in examples.zip(0..) {
            for item in items {
                positions.resize_with(positions.len().max(item.position + 1), Vec::new);
                positions[item.position].push((owner, item));
            }
        }
        positions.iter().map(|members| Self::new(term, members)).collect()
    }

    fn new(term: &Term, members: &[(u32, &ScaledItem)]) -> Self {
        let (mut trees, mut vectors) = (Vec::new(), Vec::new());
        for (_, item) in members {
            match &item.content {
                Content::Tree(tree) => trees.push(tree),
                Content::Features(vector) => vectors.push(vector),
            }
        }
        let index = match &term.base {
            Base::Tree(kernel) => Index::Trees(kernel.clone().index_of(&trees)),
            base => Index::Features(FeatureIndex::new(base.vector_kernel(), &vectors)),
        };
        let factors: Vec<Wide> = members.iter().map(|(_, item)| item.factor).collect();
        let narrow_factors = factors.iter().copied().map(safely_narrow).collect();
        let owners = Vec::from_iter(members.iter().map(|(owner, _)| *owner));
        let has_one_each = owners.iter().zip(0..).all(|(&owner, number)| owner == number);
        Self { index, owners, has_one_each, factors, narrow_factors }
    }

    /// Adds the kernel between `query` and each item to the entry of the item's example.
    ///
    /// Raw values that overflow are computed again in [`Wide`], since they may be in range once normalised.
    pub(super) fn add_row(&self, query: &ScaledItem, row: &mut [f64]) -> Result<()> {
        let mut raw = vec![0.0f64; self.owners.len()];
        match (&self.index, &query.content) {
            (Index::Features(index), Content::Features(vector)) => index.fill_row(vector, &mut raw),
            (Index::Trees(index), Content::Tree(tree)) => {
                index.add_row(tree, &mut raw[..])?;
                if !all_finite(&raw) {
                    let mut wide = vec![Wide::ZERO; raw.len()];
                    index.add_row(tree, &mut wide[..])?;
                    self.add_wide(query, wide.into_iter(), row);
                    return Ok(());
                }
            }
            _ => unreachable!("a term prepares one kind of content"),
        }
        if let (Some(query_factor), Some(factors)) = (safely_narrow(query.factor), &self.narrow_factors) {
            let scaled = raw.iter().zip(factors).map(move |(raw, factor)| raw * (query_factor * factor));
            if self.has_one_each {
                widest(
                    #[inline(always)]
                    || row.iter_mut().zip(scaled).for_each(|(sum, value)| *sum += value),
                );
            } else {
                self.owners.iter().zip(scaled).for_each(|(&owner, value)| row[owner as usize] += value);
            }
        } else {
            self.add_wide(query, raw.into_iter().map(Wide::from), row);
        }
        Ok(())
    }

    fn add_wide(&self, query: &ScaledItem, raw: impl Iterator<Item = Wide>, row: &mut [f64]) {
        for ((&owner, raw), &factor) in self.owners.iter().zip(raw).zip(&self.factors) {
            row[owner as usize] += (raw * (query.factor * factor)).narrow();
        }
    }
}

/// The product of two such factors neither overflows nor underflows.
fn safely_narrow(factor: Wide) -> Option<f64> {
    Some(factor.narrow()).filter(|factor| (1e-150..1e150).contains(&factor.abs()))
}

/// Without an early exit, so that it runs on SIMD.
pub(super) fn all_finite(values: &[f64]) -> bool {
    widest(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & value.is_finite()),
    )
}
