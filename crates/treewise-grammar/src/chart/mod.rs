//! The chart parser: exhaustive CKY in any semiring, on a binarised grammar.
//!
//! The chart is filled a column at a time, from the first word to the last; a column holds the spans that end
//! at one word. Within a column an item has a row of values, one for each start. So a right child is joined
//! with its left siblings at all starts at once, in a few vector operations.
//!
//! Read `binarized` for the terms and `inside` for the main loop. `reachability`, `split` and `unary` are its
//! stages, and `k_best`, `outside`, `brackets` and `fragments` decode the filled chart.

mod binarized;
mod brackets;
mod column;
mod factors;
mod fragments;
mod inside;
mod k_best;
mod outside;
mod reachability;
mod semiring;
mod split;
mod unary;
mod weights;

pub(super) use binarized::BinarizedGrammar;
pub(super) use inside::{Chart, Halt};
pub(super) use outside::Posteriors;
pub(super) use semiring::{Semiring, SumProduct, Viterbi};
pub(super) use weights::Weights;

/// No symbol, or the end of a list.
const NONE: u32 = u32::MAX;
