//! The chart parser.
//!
//! The chart is filled a column at a time, from the first word to the last; a column holds the spans
//! that end at one word. An item's values in a column lie side by side, by the span's start, so joining
//! all that can precede an item with it is a few vector operations. Only what cannot be in a parse is
//! left out.

mod best;
mod brackets;
mod column;
mod factors;
mod fragments;
mod inside;
mod lifts;
mod moves;
mod network;
mod outline;
mod outside;
mod semiring;
mod weights;

pub(super) use inside::{Chart, Halt};
pub(super) use network::Network;
pub(super) use outside::Posteriors;
pub(super) use semiring::{Best, Semiring, Summing};
pub(super) use weights::Weights;

/// No item, slot or move.
const NONE: u32 = u32::MAX;
