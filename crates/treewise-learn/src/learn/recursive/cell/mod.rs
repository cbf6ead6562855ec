//! The tanh cell: `state(node) = tanh(bias + label + features + Σ W_k · state(child k))`.
//!
//! A forest is binarised, so the sum grows one child at a time: a node's pre-activation is its prefix's
//! plus the term of its last child. The rest of the network sees only the states and their gradients.

mod backward;
mod forward;

pub(super) use backward::Backward;
pub(super) use forward::Forward;
