//! The voted perceptron (Freund and Schapire, 1999). Voting with scores makes it the averaged perceptron.
//!
//! `train` holds the loop. It runs on the plain dual form (`dual`), or on the tuned form (`tuned`), which
//! has the same scores, and `margin` gives it the update for k-best lists. `rows` is the perceptron on a
//! Gram matrix, for classes and rankings under any kernel.

mod decays;
mod dual;
mod graph;
mod hyperplane;
mod margin;
mod rows;
mod store;
mod train;
mod trie;
mod tuned;

pub(super) use rows::train_on_rows;
pub use train::{PerceptronSettings, Update};
pub use tuned::Perceptron;
