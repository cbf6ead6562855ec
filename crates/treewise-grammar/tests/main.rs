//! The tests are one program, so that they are linked once.

mod chart;
mod grammars;
mod nltk;
