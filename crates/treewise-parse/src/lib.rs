//! First-pass attachment, the word-by-word parser that is built on it, and reranking.

mod any;
pub mod attach;
pub mod incremental;
pub mod rerank;
pub mod stream;

pub use any::AnyParser;
