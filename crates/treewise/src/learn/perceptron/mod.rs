//! The voted perceptron (Freund and Schapire, 1999) for preferences, with Γ the identity.
//!
//! `train` is the algorithm. It runs on the plain dual form (`dual`), or on the tuned form
//! (`tuned`), which has the same scores.

mod dual;
mod graph;
mod store;
mod train;
mod trie;
mod tuned;

pub use dual::DualPerceptron;
pub use train::{PerceptronSettings, Update};
pub use tuned::Perceptron;
