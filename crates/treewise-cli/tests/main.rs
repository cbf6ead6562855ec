//! The tests are one program, so that they are linked once.

mod accents;
mod attach;
mod common;
mod compare;
mod draw;
mod encodings;
mod evalb;
mod examples;
mod faults;
mod grammar;
mod help;
mod kde_search;
mod kept_models;
mod memory;
mod overwriting;
mod parser_train;
mod raw_text;
mod reports;
mod rerank;
mod streaming;
mod studies;
mod surprisal;
mod svm_light;
mod trec_eval;
mod trees;
mod warnings;
