//! Machine learning on trees.

mod error;
mod progress;
pub mod tree;

pub use error::{Error, Fault, Place, Result};
pub use progress::Progress;
