//! The recursive neural network: a node's state is `tanh(bias + label + Σ W_k · state(child k))`, and a
//! tree's utility is a linear function of its root's state.

mod contests;
mod gradient;
mod network;
mod objective;
mod optimizer;
mod pass;
mod settings;
#[cfg(test)]
mod tests;
mod train;

pub use network::{RecursiveNetwork, Shape};
pub(super) use objective::{Objective, softmax};
pub use settings::{Recipe, RecursiveSettings};
