//! Similarity between trees, and between examples that hold them.
//!
//! A [`Kernel`] compares two trees. [`KernelSettings`] builds a [`CompositeKernel`] from an expression that
//! names such kernels, and [`GramMatrix`] computes it a row at a time.

mod arguments;
mod build;
mod composite;
mod features;
mod formula;
mod gram;
mod index;
mod items;
mod prepared;
mod resources;
mod settings;
mod store;
mod syntax;
mod table;
mod term;
mod tree_kernel;
mod trees;

pub use arguments::Arguments;
pub use composite::CompositeKernel;
pub(crate) use features::VectorKernel;
pub(crate) use formula::Formula;
pub(crate) use gram::ROWS_AT_ONCE;
pub use gram::{Gram, GramMatrix};
pub use index::KernelIndex;
pub(crate) use items::ScaledItem;
pub use prepared::Prepared;
pub use settings::KernelSettings;
pub(crate) use term::{Base, Lists, Term};
pub use tree_kernel::{FragmentSpace, Kernel};
pub(crate) use tree_kernel::{OVERFLOW, finite};
pub use trees::subset_pair::SubsetTreeKernel;
