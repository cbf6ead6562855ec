//! A strictly incremental, generative parser on the dynamic grammar, and its word-by-word measures.
//!
//! Each word is generated in four steps: close some phrases of the frontier, choose a tag, choose a
//! connection path down to it, and choose the word. Closing the root ends the sentence. A small
//! network gives all these probabilities, and a beam follows the likely analyses from word to word.

mod allowance;
mod columns;
mod decode;
mod evidence;
mod features;
mod frontier;
mod guide;
mod language_model;
mod lexicon;
mod moves;
mod network;
mod parser;
mod scorer;
mod search;
mod store;
mod surprisal;
mod text;
mod train;
mod trees;

pub use columns::Column;
pub(crate) use decode::{Decoder, ENCODED_BYTES, Placed, longest};
pub use language_model::{Context, LmMeasures};
pub(crate) use language_model::{LmReader, Rows};
pub use parser::{Analysis, Parse, Parser};
pub use search::{Beam, Cell, InReport, MEASURES, Measure, Measures};
pub(crate) use store::KIND;
pub use surprisal::{SurprisalSettings, WordRow};
pub use text::TextSettings;
pub(crate) use text::{Cutter, Segmenter, Word, check_length};
pub use train::{ParserSettings, Training};
pub use trees::{TrainingTrees, with_words};
