//! Similarity between trees, and between examples that hold them.
//!
//! [`KernelSettings`] builds a [`CompositeKernel`] from an expression, and [`GramMatrix`] computes it
//! a row at a time. [`Kernel`] is the plain way, a pair of trees at a time.

mod channel;
mod composite;
mod features;
mod formula;
mod gram;
mod index;
mod prepared;
mod settings;
mod subset_tree;
mod syntax;
mod term;
mod trees;

pub use composite::CompositeKernel;
pub(crate) use formula::Formula;
pub(crate) use gram::ROWS_AT_ONCE;
pub use gram::{Gram, GramMatrix};
pub use index::KernelIndex;
pub(crate) use prepared::Piece;
pub use prepared::Prepared;
pub use settings::KernelSettings;
pub use subset_tree::{SortedProductions, SubsetTreeKernel};
pub(crate) use term::{Base, Lists, Term, TreeKernel, TreeKind, VectorKernel};
use treewise_core::Result;
use treewise_core::tree::Tree;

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

pub(crate) const OVERFLOW: treewise_core::Error = treewise_core::Error::overflow(
    "a kernel's value overflows; normalise it, lower its decay (lambda) or limit the height of fragments",
);
