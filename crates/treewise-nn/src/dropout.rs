//! Inverted dropout: what is kept is scaled up in training, so that prediction needs no scaling.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::embedding::Term;
use crate::simd::{TILE, Tile, floats_mut, multiply_each};

/// A seeded source of dropout masks. Each `rate` is the probability of being dropped.
pub struct Dropout {
    random: ChaCha8Rng,
    bytes: Vec<u8>,
}

impl Dropout {
    pub fn new(seed: u64) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(seed), bytes: Vec::new() }
    }

    #[inline]
    pub fn drops(&mut self, rate: f32) -> bool {
        self.random.random::<f32>() < rate
    }

    /// Drops entries of a sparse vector.
    pub fn sparse(&mut self, terms: &mut Vec<Term>, rate: f32) {
        terms.retain_mut(|term| {
            term.factor /= 1.0 - rate;
            !self.drops(rate)
        });
    }

    /// Sets units to zero, and returns the scale of the others. A unit costs one random byte, so the rate
    /// is rounded down to a multiple of 1/256.
    pub fn dense(&mut self, units: &mut [Tile], rate: f32) -> f32 {
        self.bytes.resize(units.len() * TILE, 0);
        self.random.fill_bytes(&mut self.bytes);
        let threshold = (rate * 256.0) as u8;
        let scale = 256.0 / (256.0 - f32::from(threshold));
        for (unit, &byte) in floats_mut(units).iter_mut().zip(&self.bytes) {
            *unit *= if byte >= threshold { scale } else { 0.0 };
        }
        scale
    }

    /// As [`dense`](Self::dense), but returns the mask, by which the backward pass multiplies the gradient.
    pub fn mask(&mut self, units: &mut [Tile], rate: f32) -> Vec<Tile> {
        let mut mask = vec![Tile([1.0; TILE]); units.len()];
        self.dense(&mut mask, rate);
        multiply_each(units, &mask);
        mask
    }
}
