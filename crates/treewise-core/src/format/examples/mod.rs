//! Examples, from any of the formats that hold them.

mod cells;
mod columns;
mod conllu;
mod corpus;
mod dataset;
mod decimals;
mod dependencies;
mod header;
mod json_lines;
mod kelp;
mod label;
mod lines;
mod recognize;
mod rewrite;
mod spaced_leaves;
mod svm_light;
mod table;

pub use columns::{Columns, LabelFrom, Parsing};
pub(super) use conllu::read_trees as read_conllu_trees;
pub use conllu::{Unparsed, UnparsedRow};
pub use corpus::{folder_names, label_by_file};
pub use dataset::Dataset;
pub(super) use recognize::Recognized;
pub(super) use rewrite::Rewriter;
pub use svm_light::{read_svm_light, write_ranking, write_svm_light};
