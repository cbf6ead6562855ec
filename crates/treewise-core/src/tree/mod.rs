//! Ordered labelled trees, and forests of them that share subtrees.

mod clean;
mod flat;
mod forest;
mod label;
mod spelling;

pub use clean::is_wrapper;
pub use flat::{Node, Tree, TreeBuilder, Visit};
pub use forest::{Candidate, Forest, KnownNodes, NodeId};
pub use label::Label;
pub use spelling::composed;
