//! What `parse --accurate` has learnt, in a crate of its own to keep within the size of a published one.

/// A chart parser's model file, trained on MASC and GUM over RoBERTa.
pub static PARSER: &[u8] = include_bytes!("../chart.model");
