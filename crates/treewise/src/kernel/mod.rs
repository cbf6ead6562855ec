//! Similarity between trees.

mod subset_tree;

pub use subset_tree::{SortedProductions, SubsetTreeKernel};

use crate::Result;
use crate::tree::Tree;

/// An inner product between trees.
pub trait Kernel: Sync {
    /// A tree in the form that makes [`evaluate`](Self::evaluate) fast.
    type Prepared: Send + Sync;

    /// Does the work that depends on one tree alone.
    fn prepare(&self, tree: &Tree) -> Self::Prepared;

    /// The kernel's value, not normalised. A value too large for `f64` is an error.
    fn evaluate(&self, first: &Self::Prepared, second: &Self::Prepared) -> Result<f64>;

    /// Replaces `row` with the values between `tree` and each of `others`.
    fn row(&self, tree: &Self::Prepared, others: &[Self::Prepared], row: &mut Vec<f64>) -> Result<()> {
        row.clear();
        for other in others {
            row.push(self.evaluate(tree, other)?);
        }
        Ok(())
    }
}

pub(crate) const OVERFLOW: crate::Error =
    crate::Error::Overflow("a tree kernel's value overflows; lower lambda or limit the height of fragments");
