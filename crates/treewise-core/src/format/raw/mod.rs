//! Text as people write it: words into tokens, and running text into sentences.

mod boundaries;
mod english;
mod tokenizer;

pub use boundaries::Boundaries;
pub use tokenizer::Tokenizer;
