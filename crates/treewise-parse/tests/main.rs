//! The tests are one program, so that they are linked once.

mod common;
mod dynamic_grammar;
mod gradient;
mod incremental;
mod network;
mod perceptron;
mod rerank;
