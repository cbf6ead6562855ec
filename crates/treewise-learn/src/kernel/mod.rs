//! Similarity between trees, and between examples that hold them.
//!
//! A [`Kernel`] compares two trees. [`KernelSettings`] builds a [`CompositeKernel`] from an expression that
//! names such kernels, and [`GramMatrix`] computes it a row at a time.

mod arguments;
mod build;
mod composite;
mod decays;
mod diagnosis;
pub(crate) mod encoded;
mod explicit;
mod features;
mod files;
mod formula;
mod frame;
mod gradient;
mod gram;
mod index;
mod items;
mod lengths;
mod neighbours;
mod prefix_filter;
mod prepared;
mod settings;
mod syntax;
mod table;
mod term;
mod tree_kernel;
mod trees;
mod widen;
mod widest;

pub use arguments::Arguments;
pub use composite::CompositeKernel;
pub(crate) use decays::{DecayGradient, Decays, SymbolDecays};
pub(crate) use explicit::Named;
pub use explicit::{Feature, FeatureMap};
pub(crate) use features::{VectorKernel, square};
pub use files::{vector_files, without_folders};
pub(crate) use formula::Formula;
pub(crate) use gradient::{Recorded, decay_gradient};
pub use gram::{GramMatrix, memory_for_speed};
pub(crate) use gram::{ROWS_AT_ONCE, zeros};
pub use index::KernelIndex;
pub(crate) use items::ScaledItem;
pub(crate) use lengths::TrainedLengths;
pub use neighbours::{Neighbour, Neighbourhood};
pub(crate) use prepared::Prepared;
pub use settings::KernelSettings;
pub use table::may_read_text;
pub(crate) use term::{Base, Lists, Term, quoted};
pub(crate) use tree_kernel::{AnyKernel, OVERFLOW, finite};
pub use tree_kernel::{FragmentSpace, Kernel};
pub use trees::subset_pair::SubsetTreeKernel;
pub(crate) use widest::widest;
