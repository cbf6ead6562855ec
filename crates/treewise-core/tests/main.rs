//! The tests are one program, so that they are linked once.

mod bracket_scores;
mod brackets;
mod clean;
mod conllu;
mod declared_formats;
mod dialects;
mod draw;
mod examples;
mod files;
mod folders;
mod gold_punctuation;
mod k_best;
mod lexical;
mod measures;
mod parallel;
mod settings;
mod significance;
mod skipping;
mod tables;
mod tokenizer;
mod word_vectors;
mod workbooks;
