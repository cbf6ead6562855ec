//! The chart parser.
//!
//! The chart is filled a row at a time, from the last word to the first; a row holds the spans that
//! start at one word. An item's values in a row lie side by side, by the span's end, so joining an
//! item with all that can follow it is a few vector operations. As the later rows are complete, only
//! those joins are tried that can lead somewhere; nothing else is pruned.

mod best;
mod brackets;
mod fragments;
mod inside;
mod moves;
mod network;
mod outline;
mod outside;
mod planner;
mod row;
mod semiring;
mod weights;

pub(super) use inside::{Chart, Halt};
pub(super) use network::Network;
pub(super) use outside::Posteriors;
pub(super) use semiring::{Best, Semiring, Summing};
pub(super) use weights::Weights;

/// No item, slot or move.
const NONE: u32 = u32::MAX;
