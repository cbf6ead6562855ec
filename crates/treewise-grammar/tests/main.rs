//! The tests are one program, so that they are linked once.

mod chart;
mod clauses;
mod grammars;
mod known;
mod nltk;
