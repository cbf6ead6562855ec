//! Update rules for a single weight. They are inlined, so that each model can fuse one into its own
//! loop, dense or sparse, and keep the state wherever suits the cache.

use crate::simd::{NEGLIGIBLE, flush};

/// An update rule that keeps `N` numbers of state for each weight.
pub trait Optimizer<const N: usize> {
    /// Advances a weight's `state`, and returns what to add to the weight.
    fn delta(&self, learning_rate: f32, state: [&mut f32; N], gradient: f32) -> f32;
}

/// Gradient descent with classical momentum. The state is the velocity.
pub struct Momentum {
    pub mu: f32,
}

impl Optimizer<1> for Momentum {
    #[inline(always)]
    fn delta(&self, learning_rate: f32, [velocity]: [&mut f32; 1], gradient: f32) -> f32 {
        *velocity = flush(self.mu * *velocity - learning_rate * gradient, NEGLIGIBLE);
        *velocity
    }
}

/// AdaGrad (Duchi, Hazan and Singer). The state is the sum of squared gradients.
pub struct AdaGrad {
    /// What that sum starts at. It keeps the first steps small, and takes the place of an epsilon.
    pub initial_accumulator: f32,
}

impl Optimizer<1> for AdaGrad {
    #[inline(always)]
    fn delta(&self, learning_rate: f32, [squares]: [&mut f32; 1], gradient: f32) -> f32 {
        *squares += gradient * gradient;
        -learning_rate * gradient / squares.sqrt()
    }
}

/// Adam (Kingma and Ba). The state is the first and the second moment of the gradient.
#[derive(Clone, Copy)]
pub struct Adam {
    pub beta1: f32,
    pub beta2: f32,
    pub epsilon: f32,
    /// A smaller first moment is flushed to zero.
    pub negligible: f32,
    pub floor: Floor,
}

/// How Adam keeps the second moment of an unused weight from decaying into denormals.
#[derive(Clone, Copy)]
pub enum Floor {
    /// This is added to each squared gradient.
    Added(f32),
    /// The moment never falls below this.
    Clamped(f32),
}

impl Adam {
    /// Folds the bias correction into the learning rate. `power` raises a beta to the step's number.
    pub fn corrected_rate(&self, learning_rate: f32, power: impl Fn(f32) -> f32) -> f32 {
        learning_rate * (1.0 - power(self.beta2)).sqrt() / (1.0 - power(self.beta1))
    }
}

impl Optimizer<2> for Adam {
    #[inline(always)]
    fn delta(&self, learning_rate: f32, [first, second]: [&mut f32; 2], gradient: f32) -> f32 {
        let Self { beta1, beta2, epsilon, negligible, floor } = *self;
        *first = flush(beta1 * *first + (1.0 - beta1) * gradient, negligible);
        *second = match floor {
            Floor::Added(floor) => beta2 * *second + (1.0 - beta2) * (gradient * gradient + floor),
            Floor::Clamped(floor) => (beta2 * *second + (1.0 - beta2) * gradient * gradient).max(floor),
        };
        -learning_rate * *first / (second.sqrt() + epsilon)
    }
}
