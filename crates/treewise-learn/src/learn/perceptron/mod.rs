//! The voted perceptron (Freund and Schapire, 1999).
//!
//! `train` is the algorithm. It runs on the plain dual form (`dual`), or on the tuned form
//! (`tuned`), which has the same scores. `rows` runs it on a Gram matrix, for classes and rankings
//! under any kernel, and `margin` on candidates that are sums of parts.

mod dual;
mod graph;
mod margin;
mod rows;
mod store;
mod train;
mod trie;
mod tuned;

pub use dual::DualPerceptron;
pub(super) use rows::Voting;
pub use train::{PerceptronSettings, Update};
pub use tuned::Perceptron;
