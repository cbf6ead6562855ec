//! Learning which tree of a forest is right.

mod perceptron;
mod preference;
mod recursive;

pub use perceptron::{DualPerceptron, Perceptron, PerceptronSettings, Update};
pub(crate) use preference::seeded;
pub use preference::{Forests, Trained, Utility, accuracy};
pub use recursive::{Recipe, RecursiveNetwork, RecursiveSettings};
