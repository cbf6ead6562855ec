//! How a gradient moves the weights, in each recipe.

use treewise_nn::optimizer::{Adam, Floor, Momentum, Optimizer};
use treewise_nn::simd::{NEGLIGIBLE, TILE, Tile, add_scaled, floats, floats_mut, flush};

use super::{Recipe, RecursiveNetwork, RecursiveSettings};

const MOMENTUM: Momentum = Momentum { mu: 0.1 };
const ADAM: Adam = Adam {
    beta1: 0.9,
    beta2: 0.999,
    epsilon: 1e-6,
    negligible: NEGLIGIBLE,
    floor: Floor::Clamped(NEGLIGIBLE * NEGLIGIBLE),
};

/// A matrix takes two steps, as fractions of the learning rate: one with all matrices, on their summed
/// gradient, and a smaller one alone. So rare child positions learn from the common ones.
const SHARED_STEP: f32 = 0.25;
const SEPARATE_STEP: f32 = 0.1;
/// Divided by the square root of an epoch's steps, since more data needs less of it.
const WEIGHT_DECAY: f32 = 0.6;
/// The fraction of the learning rate with which a trained network is fine-tuned.
const FINE_TUNING_RATE: f32 = 0.5;

/// A network in training, with its optimiser's state.
pub(super) struct Descent {
    pub(super) latest: RecursiveNetwork,
    /// The moving average of `latest` over about an epoch; in the paper's recipe, `latest` itself.
    pub(super) average: RecursiveNetwork,
    pub(super) learning_rate: f32,
    pub(super) fine_tuning: bool,
    recipe: Recipe,
    weight_decay: f32,
    steps: i32,
    steps_per_epoch: f32,
    /// For each weight. Momentum keeps its velocity in the first.
    moments: [Vec<f32>; 2],
    shared_moments: [Vec<f32>; 2],
    shared_step: Vec<Tile>,
}

treewise_nn::vectorized! {
    /// Moves the weights against `gradient`, which it overwrites.
    pub(super) fn descend(descent: &'a mut Descent, gradient: &'a mut [Tile]) with (_simd = descent.latest.arch) {
        match descent.recipe {
            Recipe::Tuned => descent.adam_step(gradient),
            Recipe::Paper => descent.momentum_step(gradient),
        }
    }
}

impl Descent {
    pub(super) fn new(
        network: RecursiveNetwork,
        settings: &RecursiveSettings,
        forests: usize,
        fine_tuning: bool,
    ) -> Self {
        let steps_per_epoch = forests.div_ceil(settings.batch_size).max(1) as f32;
        let matrix_tiles = network.layout.matrices[0].tiles().len();
        let moments = |tiles: usize| [(); 2].map(|()| vec![0.0; tiles * TILE]);
        Self {
            learning_rate: settings.learning_rate * if fine_tuning { FINE_TUNING_RATE } else { 1.0 },
            fine_tuning,
            recipe: settings.recipe,
            // Decay would make a fine-tuned network forget what its few examples do not show.
            weight_decay: if fine_tuning { 0.0 } else { WEIGHT_DECAY / steps_per_epoch.sqrt() },
            steps: 0,
            steps_per_epoch,
            moments: moments(network.weights.len()),
            shared_moments: moments(matrix_tiles),
            shared_step: vec![Tile::ZERO; matrix_tiles],
            average: network.clone(),
            latest: network,
        }
    }

    #[inline(always)]
    fn momentum_step(&mut self, gradient: &[Tile]) {
        let (weights, rate) = (floats_mut(&mut self.latest.weights), self.learning_rate);
        for ((weight, velocity), &gradient) in
            weights.iter_mut().zip(&mut self.moments[0]).zip(floats(gradient))
        {
            *weight += MOMENTUM.delta(rate, [velocity], gradient);
        }
        self.average.weights.copy_from_slice(&self.latest.weights);
    }

    #[inline(always)]
    fn adam_step(&mut self, gradient: &mut [Tile]) {
        let RecursiveNetwork { layout, weights, .. } = &mut self.latest;
        self.steps = self.steps.saturating_add(1);
        let rate = ADAM.corrected_rate(self.learning_rate, |beta| beta.powi(self.steps));

        self.shared_step.fill(Tile::ZERO);
        for matrix in &layout.matrices {
            add_scaled(&mut self.shared_step, 1.0, &gradient[matrix.tiles()]);
        }
        into_direction(&mut self.shared_step, &mut self.shared_moments);
        into_direction(gradient, &mut self.moments);
        add_scaled(&mut weights[..layout.table_tiles()], rate, gradient);
        for matrix in &layout.matrices {
            add_scaled(&mut weights[matrix.tiles()], rate * SEPARATE_STEP, &gradient[matrix.tiles()]);
            add_scaled(&mut weights[matrix.tiles()], rate * SHARED_STEP, &self.shared_step);
        }

        // At first the average follows faster, to forget the random start.
        let pace = self.steps_per_epoch.recip().max(4.0 / (3.0 + self.steps as f32));
        let shrinkage = (1.0 - self.learning_rate * self.weight_decay).max(0.0);
        for (average, weight) in floats_mut(&mut self.average.weights).iter_mut().zip(floats_mut(weights)) {
            *weight = flush(shrinkage * *weight, NEGLIGIBLE);
            *average = flush(*average + pace * (*weight - *average), NEGLIGIBLE);
        }
    }
}

/// Replaces a gradient with Adam's step at a learning rate of 1.
#[inline(always)]
fn into_direction(gradient: &mut [Tile], [firsts, seconds]: &mut [Vec<f32>; 2]) {
    for ((gradient, first), second) in floats_mut(gradient).iter_mut().zip(firsts).zip(seconds) {
        *gradient = ADAM.delta(1.0, [first, second], *gradient);
    }
}
