//! The noise that keeps the network from learning its sentences by heart.

use rand::{Rng, RngExt};
use rand_chacha::ChaCha8Rng;
use treewise_core::numeric::seeded;
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};

use crate::incremental::network::kernels::Term;

pub(super) struct Dropout {
    /// The share of the hidden units and of an embedding that is dropped; the other shares grow with it.
    share: f32,
    random: ChaCha8Rng,
    bytes: Vec<u8>,
}

impl Dropout {
    pub(super) fn new(share: f32, seed: u64) -> Self {
        Self { share, random: seeded(seed), bytes: Vec::new() }
    }

    pub(super) fn reseed(&mut self, seed: u64) {
        self.random = seeded(seed);
    }

    pub(super) fn happens(&mut self, probability: f32) -> bool {
        self.random.random::<f32>() < probability
    }

    /// Rare words are often hidden, so that the network learns to read unknown ones.
    pub(super) fn hides_word(&mut self, count: u32) -> bool {
        self.happens(self.share * (0.2 + 3.0 / count as f32))
    }

    pub(super) fn thin_features(&mut self, terms: &mut Vec<Term>) {
        let share = self.share / 2.0;
        terms.retain_mut(|term| {
            term.factor /= 1.0 - share;
            !self.happens(share)
        });
    }

    /// Sets `strength` times the share of the values to zero, and scales the others to keep the mean.
    /// Returns that scale.
    pub(super) fn thin(&mut self, values: &mut [Tile], strength: f32) -> f32 {
        self.bytes.resize(values.len() * TILE, 0);
        self.random.fill_bytes(&mut self.bytes);
        let least = (strength * self.share * 256.0) as u8;
        let scale = 256.0 / (256.0 - f32::from(least));
        for (value, &byte) in floats_mut(values).iter_mut().zip(&self.bytes) {
            *value *= if byte >= least { scale } else { 0.0 };
        }
        scale
    }

    /// As [`thin`](Self::thin), and returns the factors, which the slopes need again.
    pub(super) fn mask(&mut self, values: &mut [Tile], strength: f32) -> Vec<Tile> {
        let mut factors = vec![Tile([1.0; TILE]); values.len()];
        self.thin(&mut factors, strength);
        multiply_each(values, &factors);
        factors
    }
}

pub(super) fn multiply_each(values: &mut [Tile], factors: &[Tile]) {
    floats_mut(values).iter_mut().zip(floats(factors)).for_each(|(value, factor)| *value *= factor);
}
