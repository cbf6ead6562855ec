//! Softmax and log-sum-exp. Each subtracts the largest logit first, so that nothing overflows.

use crate::simd::{ARCH, Simd, Tile, TileOps};

/// The logit of a choice that is ruled out, and of the padding in [`softmax_tiles`].
pub const MASKED: f32 = -1e30;

pub fn log_sum_exp(logits: impl Iterator<Item = f64> + Clone) -> f64 {
    let max = logits.clone().fold(f64::NEG_INFINITY, f64::max);
    max + logits.map(|logit| (logit - max).exp()).sum::<f64>().ln()
}

/// Turns logits into probabilities, none of which is zero or denormal.
#[inline]
pub fn softmax(logits: &mut [f32]) {
    let max = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - max).max(-40.0).exp());
    let scale = logits.iter().sum::<f32>().recip();
    logits.iter_mut().for_each(|logit| *logit *= scale);
}

/// [`softmax`] in double precision, which needs no floor.
pub fn softmax_f64(logits: &mut [f64]) {
    let max = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - max).exp());
    let total: f64 = logits.iter().sum();
    logits.iter_mut().for_each(|logit| *logit /= total);
}

crate::vectorized! {
    /// [`softmax`] with SIMD instructions.
    pub fn softmax_tiles(logits: &'a mut [Tile]) with (simd = *ARCH) {
        normalize(simd, logits);
    }

    /// The same for each row of `logits`, which first gets the `biases`.
    pub fn softmax_rows(logits: &'a mut [Tile], biases: &'a [Tile]) with (simd = *ARCH) {
        for row in logits.chunks_mut(biases.len()) {
            for (tile, bias) in row.iter_mut().zip(biases) {
                simd.accumulate(tile, 1.0, bias);
            }
            normalize(simd, row);
        }
    }
}

#[inline(always)]
fn normalize<S: Simd, const V: usize>(simd: TileOps<S, V>, logits: &mut [Tile]) {
    let max = simd.max(logits);
    let mut sum = simd.load(&Tile::ZERO);
    for tile in &mut *logits {
        for logit in &mut tile.0 {
            *logit = exp(*logit - max);
        }
        sum = simd.add(sum, tile);
    }
    let scale = simd.sum(sum).recip();
    for tile in logits {
        *tile = simd.store(simd.add_scaled(simd.load(&Tile::ZERO), scale, tile));
    }
}

/// An `exp` for `x ≤ 0` that the compiler can vectorise. It writes `x = n·ln 2 + rest`, takes a Taylor
/// series of the rest, and adds `n` to the exponent. It stays above 1e-18, so it is never denormal.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // 1.5·2²³. Adding it leaves a number's nearest integer in the lowest bits of the mantissa.
    const ROUNDING: f32 = 12_582_912.0;
    const TAYLOR: [f32; 6] = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let x = if x > -41.0 { x } else { -41.0 };
    let shifted = x * std::f32::consts::LOG2_E + ROUNDING;
    let rest = x - (shifted - ROUNDING) * std::f32::consts::LN_2;
    let mut power = 1.0 / 720.0;
    for coefficient in TAYLOR {
        power = power * rest + coefficient;
    }
    f32::from_bits(power.to_bits().wrapping_add(shifted.to_bits() << 23))
}
