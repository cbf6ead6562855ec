//! How the weights start, and how a gradient moves them.

use rand::{Rng, RngExt};

use super::network::Layout;
use super::simd::{NEGLIGIBLE, TILE, Tile, floats, floats_mut};
use super::{Recipe, RecursiveNetwork, RecursiveSettings, knob};

pub(super) fn initialize(network: &mut RecursiveNetwork, recipe: Recipe, random: &mut impl Rng) {
    let layout = network.layout;
    let weights = floats_mut(&mut network.weights);
    let spread = (3.0 / layout.units as f32).sqrt();
    let (out, lab, mat) = (knob("OUT", 1.0), knob("LAB", 0.3), knob("MAT", 0.3));
    for index in layout.weight_indices() {
        let bound = match (recipe, index / TILE) {
            (Recipe::Paper, _) => 0.01,
            (_, tile) if layout.output().contains(&tile) => spread * out,
            (_, tile) if layout.bias().contains(&tile) => 0.0,
            (_, tile) if tile < layout.matrix(0).start => lab,
            _ => spread * mat,
        };
        weights[index] = bound * random.random_range(-1.0..1.0);
    }
    if recipe == Recipe::Tuned {
        let id = knob("ID", 0.5);
        let id0 = knob("ID0", id);
        for position in 0..layout.positions {
            for unit in 0..layout.units {
                weights[layout.connection(position, unit, unit)] += if position == 0 { id0 } else { id };
            }
        }
    }
}

pub(super) struct Optimizer {
    recipe: Recipe,
    layout: Layout,
    pub(super) rate: f32,
    steps: i32,
    /// Running means of the gradient and of its square.
    first: Vec<Tile>,
    second: Vec<Tile>,
    common: Vec<Tile>,
    decay: f32,
    shared: f32,
    own: f32,
    eps: f32,
    horizon: f32,
    pub(super) origin: Vec<Tile>,
}

impl Optimizer {
    pub(super) fn new(
        settings: &RecursiveSettings,
        network: &RecursiveNetwork,
        steps_per_epoch: usize,
        tuning: bool,
    ) -> Self {
        let layout = network.layout;
        let zeros = vec![Tile::ZERO; layout.matrix(layout.positions).end];
        let decay = if tuning { knob("TWD", 0.0) } else { knob("WD", 0.0) };
        Self {
            recipe: settings.recipe,
            layout,
            rate: settings.learning_rate * if tuning { knob("TLR", 0.5) } else { 1.0 },
            steps: 0,
            first: zeros.clone(),
            second: zeros.clone(),
            common: vec![Tile::ZERO; layout.matrix(0).len()],
            decay: decay * (150.0 / steps_per_epoch as f32).powf(knob("WDP", 0.5)),
            shared: knob("SH", 0.0),
            own: knob("OWN", 1.0),
            eps: knob("EPS", 1e-6),
            horizon: (steps_per_epoch as f32 * knob("EMA", 1.0)).max(1.0),
            origin: if tuning || knob("ORIG", 0.0) > 0.0 { network.weights.clone() } else { zeros },
        }
    }

    #[inline(always)]
    pub(super) fn step(&mut self, weights: &mut [Tile], mean: &mut [Tile], gradient: &[Tile]) {
        self.steps = self.steps.saturating_add(1);
        let n = weights.len();
        if self.recipe == Recipe::Paper {
            for ((weight, velocity), gradient) in
                floats_mut(weights).iter_mut().zip(floats_mut(&mut self.first)).zip(floats(gradient))
            {
                *velocity = flushed(0.1 * *velocity - self.rate * gradient);
                *weight += *velocity;
            }
            mean.copy_from_slice(weights);
            return;
        }
        let rate = self.rate * (1.0 - 0.999f32.powi(self.steps)).sqrt() / (1.0 - 0.9f32.powi(self.steps));
        let eps = self.eps;
        let m0 = self.layout.matrix(0).start;
        for (range, rate) in [(0..m0, rate), (m0..n, rate * self.own)] {
            for (((weight, first), second), gradient) in floats_mut(&mut weights[range.clone()])
                .iter_mut()
                .zip(floats_mut(&mut self.first[range.clone()]))
                .zip(floats_mut(&mut self.second[range.clone()]))
                .zip(floats(&gradient[range]))
            {
                *weight -= rate * adam(first, second, *gradient, eps);
            }
        }
        if self.shared > 0.0 {
            self.common.fill(Tile::ZERO);
            for position in 0..self.layout.positions {
                for (sum, gradient) in floats_mut(&mut self.common)
                    .iter_mut()
                    .zip(floats(&gradient[self.layout.matrix(position)]))
                {
                    *sum += gradient;
                }
            }
            for ((common, first), second) in floats_mut(&mut self.common)
                .iter_mut()
                .zip(floats_mut(&mut self.first[n..]))
                .zip(floats_mut(&mut self.second[n..]))
            {
                *common = rate * self.shared * adam(first, second, *common, eps);
            }
            for position in 0..self.layout.positions {
                for (weight, change) in floats_mut(&mut weights[self.layout.matrix(position)])
                    .iter_mut()
                    .zip(floats(&self.common))
                {
                    *weight -= change;
                }
            }
        }
        let pull = self.rate * self.decay;
        let share = (1.0 / self.horizon).max(4.0 / (3.0 + self.steps as f32));
        for ((weight, mean), origin) in
            floats_mut(weights).iter_mut().zip(floats_mut(mean)).zip(floats(&self.origin))
        {
            *weight = flushed(*weight - pull * (*weight - origin));
            *mean = flushed(*mean + share * (*weight - *mean));
        }
    }
}

#[inline(always)]
fn adam(first: &mut f32, second: &mut f32, gradient: f32, eps: f32) -> f32 {
    *first = flushed(0.9 * *first + 0.1 * gradient);
    *second = (0.999 * *second + 0.001 * gradient * gradient).max(NEGLIGIBLE * NEGLIGIBLE);
    *first / (second.sqrt() + eps)
}

#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < NEGLIGIBLE { 0.0 } else { value }
}
