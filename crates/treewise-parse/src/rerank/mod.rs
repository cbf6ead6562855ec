//! Choosing among the k best parses of a sentence.
//!
//! A [`Reranker`] adds what a learner makes of each parse to the score that its parser gave it.

mod evaluate;
mod folds;
mod model;
mod parts;
mod settings;
mod train;
mod voters;
mod weights;
mod words;

pub use evaluate::Evaluation;
pub use folds::CrossValidation;
pub use model::Reranker;
pub use settings::{Learner, Settings};
pub use train::Training;
