//! Ordered labelled trees, and forests of them that share subtrees.

mod clean;
mod flat;
mod forest;
mod label;

pub use flat::{Children, Node, Tree, TreeBuilder, Visit};
pub use forest::{Candidate, Forest, NodeId};
pub(crate) use clean::is_wrapper;
pub(crate) use forest::Joint;
pub use label::Label;
