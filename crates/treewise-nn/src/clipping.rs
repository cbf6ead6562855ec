//! Gradient clipping (Pascanu and others, 2013), with a limit that follows the recent gradients.

use crate::simd::{ARCH, Tile, floats_mut};

/// How many times the usual length a gradient may have, and how fast the usual length follows.
const MAX_RATIO: f32 = 1.5;
const ADAPTATION: f32 = 0.05;

#[derive(Default)]
pub struct Clipping {
    usual: Option<f32>,
}

impl Clipping {
    /// Shortens a `gradient` that is much longer than those before it.
    pub fn apply(&mut self, gradient: &mut [Tile]) {
        let mut length = 0.0;
        find_length(gradient, &mut length);
        let usual = self.usual.filter(|&usual| usual > 0.0).unwrap_or(length);
        let allowed = length.min(MAX_RATIO * usual);
        if allowed < length {
            floats_mut(gradient).iter_mut().for_each(|slope| *slope *= allowed / length);
        }
        self.usual = Some(usual + ADAPTATION * (allowed - usual));
    }
}

crate::vectorized! {
    fn find_length(vector: &'a [Tile], length: &'a mut f32) with (simd = *ARCH) {
        *length = simd.dot(vector, vector).sqrt();
    }
}
