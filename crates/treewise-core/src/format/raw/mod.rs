//! Text as people write it: words into tokens, and running text into sentences.

mod boundaries;
mod english;
mod tokenizer;
mod typography;

pub use boundaries::Boundaries;
pub(super) use boundaries::ends_with_stop;
pub use tokenizer::Tokenizer;
pub use typography::plain_spelling;
