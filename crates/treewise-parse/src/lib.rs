//! First-pass attachment, the word-by-word parser that is built on it, and reranking.

mod any;
pub mod attach;
mod complexity;
mod dependencies;
mod examples;
pub mod incremental;
pub mod rerank;
pub mod stream;

pub use any::AnyParser;
pub use complexity::{ComplexitySettings, with_trees_in_cells};
pub use dependencies::AttachmentScores;
pub use examples::parse_examples;
