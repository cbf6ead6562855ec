//! Learning from trees.
//!
//! [`PredictorSettings`] trains a classifier, a regressor or a ranker on examples. Below it,
//! [`PerceptronSettings`] and [`RecursiveSettings`] learn which tree of a forest is right.

mod algorithm;
mod candidates;
mod decay_descent;
pub(crate) mod dual;
mod perceptron;
mod predictor;
mod preference;
mod recursive;

pub use algorithm::{Algorithm, Fitted, Learn, Loaded, Problem};
pub use candidates::{CandidateList, first_highest};
pub use dual::linear::Loss;
pub use perceptron::{Perceptron, PerceptronSettings, Update};
pub use predictor::*;
pub use preference::{Forests, Trained, Utility, accuracy};
pub use recursive::{Recipe, RecursiveNetwork, RecursiveSettings, Shape};
