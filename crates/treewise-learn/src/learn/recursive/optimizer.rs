//! How the weights start, and how a gradient moves them.

use pulp::Simd;
use rand::{Rng, RngExt};
use treewise_nn::simd::{
    Lanes, NEGLIGIBLE, TILE, Tile, Vectorized, add_scaled, dispatch, floats, floats_mut,
};

use super::{Recipe, RecursiveNetwork, RecursiveSettings};

/// A matrix takes two steps, as shares of the learning rate: one with all matrices, on their summed
/// gradient, and a smaller one of its own. So rare child positions learn from the common ones.
const COMMON_STEP: f32 = 0.25;
const OWN_STEP: f32 = 0.1;

/// Each matrix starts near this multiple of the identity, so that a deep anchor shows at the root.
const PASS_THROUGH: f32 = 0.5;
const NOISE: f32 = 0.3;

/// Divided by the root of an epoch's steps, since more data needs less of it.
const WEIGHT_DECAY: f32 = 0.6;
/// The share of the learning rate with which a trained network is specialised.
const SPECIALIZING_RATE: f32 = 0.5;

/// The decay of Adam's running means of the gradient and of its square.
const FIRST_DECAY: f32 = 0.9;
const SECOND_DECAY: f32 = 0.999;

const PAPER_BOUND: f32 = 0.01;
const PAPER_MOMENTUM: f32 = 0.1;

pub(super) fn initialize(
    network: &mut RecursiveNetwork,
    recipe: Recipe,
    base_weight: f32,
    random: &mut impl Rng,
) {
    let layout = network.layout;
    let weights = floats_mut(&mut network.weights);
    let unit_variance = (3.0 / layout.units as f32).sqrt();
    for index in layout.weight_indices() {
        let bound = match (recipe, index / TILE) {
            (Recipe::Paper, _) => PAPER_BOUND,
            (_, tile) if tile < layout.bias().start => unit_variance,
            (_, tile) if layout.bias().contains(&tile) => 0.0,
            (_, tile) if tile < layout.feature(0).start => NOISE,
            (_, tile) if tile < layout.feature(layout.shape.features).start => {
                NOISE / (layout.shape.features as f32).sqrt()
            }
            (_, tile) if tile < layout.matrix(0).start => 0.0,
            _ => NOISE * unit_variance,
        };
        weights[index] = bound * random.random_range(-1.0..1.0);
    }
    if base_weight != 0.0 {
        let [_, base] = layout.direct(0);
        weights[base] = base_weight;
    }
    if recipe == Recipe::Tuned {
        for position in 0..layout.positions {
            for unit in 0..layout.units {
                weights[layout.connection(position, unit, unit)] += PASS_THROUGH;
            }
        }
    }
}

/// A network in training.
pub(super) struct Optimizer {
    pub(super) latest: RecursiveNetwork,
    /// The running mean of `latest` over about an epoch; in the paper's recipe, `latest` itself.
    pub(super) mean: RecursiveNetwork,
    pub(super) rate: f32,
    recipe: Recipe,
    weight_decay: f32,
    steps: i32,
    steps_per_epoch: f32,
    /// For each weight. Momentum uses the first moment alone.
    own: Moments,
    /// For the step that all matrices take together, and its working memory.
    common: Moments,
    common_step: Vec<Tile>,
}

struct Moments {
    first: Vec<f32>,
    second: Vec<f32>,
}

impl Moments {
    fn new(tiles: usize) -> Self {
        Self { first: vec![0.0; tiles * TILE], second: vec![0.0; tiles * TILE] }
    }

    /// Turns a gradient into Adam's direction.
    #[inline(always)]
    fn adapt(&mut self, gradient: &mut [Tile]) {
        for ((slope, first), second) in
            floats_mut(gradient).iter_mut().zip(&mut self.first).zip(&mut self.second)
        {
            *first = flushed(FIRST_DECAY * *first + (1.0 - FIRST_DECAY) * *slope);
            *second = (SECOND_DECAY * *second + (1.0 - SECOND_DECAY) * *slope * *slope)
                .max(NEGLIGIBLE * NEGLIGIBLE);
            *slope = *first / (second.sqrt() + 1e-6);
        }
    }
}

impl Optimizer {
    pub(super) fn new(
        network: RecursiveNetwork,
        settings: &RecursiveSettings,
        forests: usize,
        specializing: bool,
    ) -> Self {
        let steps_per_epoch = forests.div_ceil(settings.batch_size).max(1) as f32;
        let matrix_tiles = network.layout.matrix(0).len();
        Self {
            rate: settings.learning_rate * if specializing { SPECIALIZING_RATE } else { 1.0 },
            recipe: settings.recipe,
            // Decay would make a specialised network forget what its own few words do not show.
            weight_decay: if specializing { 0.0 } else { WEIGHT_DECAY / steps_per_epoch.sqrt() },
            steps: 0,
            steps_per_epoch,
            own: Moments::new(network.weights.len()),
            common: Moments::new(matrix_tiles),
            common_step: vec![Tile::ZERO; matrix_tiles],
            mean: network.clone(),
            latest: network,
        }
    }

    /// Moves the weights against `gradient`, which it overwrites.
    pub(super) fn step(&mut self, gradient: &mut [Tile]) {
        dispatch(self.latest.arch, Descent { optimizer: self, gradient });
    }

    #[inline(always)]
    fn descend_with_momentum(&mut self, gradient: &[Tile]) {
        let weights = floats_mut(&mut self.latest.weights);
        for ((weight, velocity), slope) in weights.iter_mut().zip(&mut self.own.first).zip(floats(gradient)) {
            *velocity = flushed(PAPER_MOMENTUM * *velocity - self.rate * slope);
            *weight += *velocity;
        }
        self.mean.weights.copy_from_slice(&self.latest.weights);
    }

    #[inline(always)]
    fn descend_with_adam(&mut self, gradient: &mut [Tile]) {
        let (layout, weights) = (self.latest.layout, &mut self.latest.weights);
        self.steps = self.steps.saturating_add(1);
        let rate =
            self.rate * (1.0 - SECOND_DECAY.powi(self.steps)).sqrt() / (1.0 - FIRST_DECAY.powi(self.steps));

        self.common_step.fill(Tile::ZERO);
        for position in 0..layout.positions {
            add_scaled(&mut self.common_step, 1.0, &gradient[layout.matrix(position)]);
        }
        self.common.adapt(&mut self.common_step);
        self.own.adapt(gradient);
        add_scaled(&mut weights[..layout.matrix(0).start], -rate, gradient);
        for position in 0..layout.positions {
            let matrix = &mut weights[layout.matrix(position)];
            add_scaled(matrix, -rate * OWN_STEP, &gradient[layout.matrix(position)]);
            add_scaled(matrix, -rate * COMMON_STEP, &self.common_step);
        }

        // At first the mean follows faster, to forget the random start.
        let share = self.steps_per_epoch.recip().max(4.0 / (3.0 + self.steps as f32));
        let kept = (1.0 - self.rate * self.weight_decay).max(0.0);
        for (mean, weight) in floats_mut(&mut self.mean.weights).iter_mut().zip(floats_mut(weights)) {
            *weight = flushed(kept * *weight);
            *mean = flushed(*mean + share * (*weight - *mean));
        }
    }
}

struct Descent<'a> {
    optimizer: &'a mut Optimizer,
    gradient: &'a mut [Tile],
}

impl Vectorized for Descent<'_> {
    #[inline(always)]
    fn run<S: Simd, const V: usize, const B: usize>(self, _: Lanes<S, V>) {
        match self.optimizer.recipe {
            Recipe::Tuned => self.optimizer.descend_with_adam(self.gradient),
            Recipe::Paper => self.optimizer.descend_with_momentum(self.gradient),
        }
    }
}

#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
