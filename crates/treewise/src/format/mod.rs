//! Reading and writing files.

mod atomic;
mod brackets;
pub(crate) mod container;
mod files;
mod json;
mod ranking;
mod text;
mod treebank;

pub use atomic::{check_writable, write_atomically};
pub use json::tree_to_json;
pub use ranking::write_ranking;
pub(crate) use text::read_text;
pub use treebank::{OnMalformed, PlacedTree, Treebank};
