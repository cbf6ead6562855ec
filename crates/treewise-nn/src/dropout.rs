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

/// A unit costs one random byte, so the rate is rounded down to a multiple of 1/256.
fn threshold(rate: f32) -> u8 {
    (rate * 256.0) as u8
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
        let (scale, mut kept) = (self.draw(terms.len(), rate), 0);
        // Every term is written and only the kept ones are counted, since a branch would be random.
        for (place, &byte) in self.bytes.iter().enumerate() {
            terms[kept] = Term { factor: scale * terms[place].factor, ..terms[place] };
            kept += usize::from(byte >= threshold(rate));
        }
        terms.truncate(kept);
    }

    /// Systematic sampling of the terms with a positive factor below `least`: each is kept with a chance of its share of that,
    /// and then gets that factor. So the expected sum stays the same.
    pub fn thin(&mut self, terms: &mut Vec<Term>, least: f32) {
        let (mut carried, mut kept, share) = (self.random.random::<f32>(), 0, least.recip());
        for place in 0..terms.len() {
            let Term { row, factor } = terms[place];
            let (is_small, before) = ((factor >= 0.0) & (factor < least), carried as i32);
            carried += if is_small { factor * share } else { 0.0 };
            terms[kept] = Term { row, factor: if is_small { least } else { factor } };
            kept += usize::from(!is_small | (carried as i32 > before));
        }
        terms.truncate(kept);
    }

    /// Draws a byte for each of so many units, and returns the scale of those that are kept.
    fn draw(&mut self, units: usize, rate: f32) -> f32 {
        self.bytes.resize(units, 0);
        self.random.fill_bytes(&mut self.bytes);
        256.0 / (256.0 - f32::from(threshold(rate)))
    }

    /// Sets units to zero, and returns the scale of the others.
    pub fn dense(&mut self, units: &mut [Tile], rate: f32) -> f32 {
        let (scale, threshold) = (self.draw(units.len() * TILE, rate), threshold(rate));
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
