//! Ordered labelled trees, and forests of them that share subtrees.

mod clean;
mod flat;
mod forest;
mod label;

pub use clean::is_wrapper;
pub use flat::{Node, Tree, TreeBuilder, Visit};
pub use forest::{Candidate, Forest, KnownNodes, NodeId};
pub use label::Label;
