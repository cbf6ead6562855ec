//! Machine learning on trees.

pub mod attach;
mod error;
pub mod format;
pub mod kernel;
mod lanes;
pub mod learn;
mod progress;
pub mod score;
pub mod tree;

pub use error::{Error, Fault, Place, Result};
pub use progress::Progress;
