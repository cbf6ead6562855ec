//! The recursive neural network: a node's state is `tanh(bias + label + Σ W_k · state(child k))`, and a
//! tree's utility is a linear function of its root's state.

mod gradient;
mod network;
mod optimizer;
mod pass;
mod settings;
mod simd;
#[cfg(test)]
mod tests;
mod train;

pub use network::RecursiveNetwork;
pub use settings::{Recipe, RecursiveSettings};

pub(crate) fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
