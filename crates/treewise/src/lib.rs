//! Machine learning on trees.

mod error;
pub mod format;
mod progress;
pub mod tree;

pub use error::{Error, Fault, Place, Result};
pub use progress::Progress;
