//! The recursive neural network. A [`cell`] computes a state for each node from its label and its
//! children's states, and a tree's utility is a linear function of its root's state.

mod cell;
mod descent;
mod initialize;
mod layout;
mod network;
mod objective;
mod pass;
mod ramp_loss;
mod schedule;
mod settings;
#[cfg(test)]
mod tests;
mod train;

pub use layout::Shape;
pub use network::RecursiveNetwork;
pub(super) use objective::Objective;
pub use settings::{Recipe, RecursiveSettings};
