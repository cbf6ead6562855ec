//! Reading and writing files.

mod atomic;
mod brackets;
pub mod container;
pub mod conversion;
mod examples;
mod input;
mod items;
mod json;
mod k_best;
pub mod locate;
mod malformed;
mod markup;
mod matrix;
mod pairs;
mod placed;
mod raw;
mod rna;
mod sentence;
mod sentences;
mod stimuli;
mod study;
mod table;
mod text_stream;
mod treebank;
mod word_vectors;
mod written;

pub use atomic::{abandon_writes, check_model_writable, check_writable, write_atomically, write_durably};
pub use examples::{
    Columns, Dataset, LabelFrom, Parsing, Unparsed, UnparsedRow, folder_names, label_by_file, read_svm_light,
    write_ranking, write_svm_light,
};
pub use input::{
    Comma, Encoding, Format, Input, Lines, Quoting, Separator, Text, ToInput, ending, is_blank,
    is_read_through, read_text, read_text_bytewise,
};
pub use json::{read_json_structure, tree_to_json};
pub use k_best::{KBestLists, ScoredTree};
pub use malformed::{Loaded, OnMalformed};
pub use matrix::MatrixFormat;
pub use pairs::read_pairs;
pub use placed::PlacedTree;
pub use raw::{Boundaries, Tokenizer, plain_spelling};
pub use rna::{Strand, Structures, names_rna, pairs_in_tree, tree_of_pairs};
pub use sentence::{IsTerminal, Known, Sentence};
pub use sentences::{SentenceKind, SentenceReader, read_lines, read_plain_lines, read_word_list, tokens_in};
pub use stimuli::{Stimuli, Stimulus};
pub use table::{ID_NAMES, escape_formula};
pub use text_stream::TextStream;
pub use treebank::Treebank;
pub use word_vectors::WordVectors;
pub use written::Written;

/// The most nodes in a tree that is read, which keeps one tree within the memory of a small machine.
pub(crate) const MAX_NODES: usize = 5_000_000;
pub(crate) const TOO_MANY_NODES: &str = "this tree passes the limit of 5,000,000 nodes";
