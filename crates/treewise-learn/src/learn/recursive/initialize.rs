//! The weights before training: uniform noise, with a bound for each kind of weight.

use rand::{Rng, RngExt};
use treewise_nn::simd::{TILE, floats_mut};

use super::{Recipe, RecursiveNetwork};

/// Each matrix starts near this multiple of the identity, so that a deep node shows at the root.
const IDENTITY_GAIN: f32 = 0.5;
const NOISE: f32 = 0.3;
const PAPER_BOUND: f32 = 0.01;

pub(super) fn initialize(
    network: &mut RecursiveNetwork,
    recipe: Recipe,
    base_weight: f32,
    random: &mut impl Rng,
) {
    let (layout, weights) = (&network.layout, floats_mut(&mut network.weights));
    // LeCun's bound, which keeps the variance of a layer's input.
    let lecun = (3.0 / layout.units as f32).sqrt();
    let bounds = [
        (layout.outputs, lecun),
        (layout.bias, 0.0),
        (layout.labels, NOISE),
        (layout.features, NOISE / (layout.features.rows as f32).sqrt()),
        (layout.direct, 0.0),
    ];
    for index in layout.weight_indices() {
        let of_table = bounds.iter().find(|(table, _)| table.tiles().contains(&(index / TILE)));
        let bound = match recipe {
            Recipe::Tuned => of_table.map_or(NOISE * lecun, |&(_, bound)| bound),
            Recipe::Paper => PAPER_BOUND,
        };
        weights[index] = bound * random.random_range(-1.0..1.0);
    }
    if let Some([_, base]) = layout.direct(0).filter(|_| base_weight != 0.0) {
        weights[base] = base_weight;
    }
    if recipe == Recipe::Tuned {
        for matrix in &layout.matrices {
            (0..layout.units).for_each(|unit| weights[matrix.index(unit, unit)] += IDENTITY_GAIN);
        }
    }
}
