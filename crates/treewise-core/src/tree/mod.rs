//! Ordered labelled trees, and forests of them that share subtrees.

mod annotation;
mod clean;
mod flat;
mod forest;
mod label;
mod spelling;
mod lemmas;
mod word_order;

pub use clean::is_wrapper;
pub use flat::{Node, Tree, TreeBuilder, Visit};
pub use forest::{Candidate, Forest, KnownNodes, NodeId};
pub use label::Label;
pub use spelling::composed;
pub(crate) use lemmas::have_lemmas;
