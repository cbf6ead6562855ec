//! What `surprisal --accurate` has learnt, in a crate of its own to keep within the size of a published one.

/// The network over GPT-2 that informs the word-by-word parser, trained on MASC and GUM.
pub static GUIDE: &[u8] = include_bytes!("../guide.model");
