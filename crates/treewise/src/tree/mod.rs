//! Ordered labelled trees, and forests of them that share subtrees.

mod clean;
mod flat;
mod forest;
mod label;

pub(crate) use clean::is_wrapper;
pub use flat::{Children, Node, Tree, TreeBuilder, Visit};
pub(crate) use forest::KnownNodes;
pub use forest::{Candidate, Forest, NodeId};
pub use label::Label;
