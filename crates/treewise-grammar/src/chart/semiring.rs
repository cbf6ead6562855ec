//! The kinds of number that a chart is filled with.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;
use treewise_core::numeric::{Real, Wide};

use super::column::LANES;

pub(crate) trait Semiring: Copy + PartialEq + Send + Sync {
    const NOTHING: Self;
    const CERTAIN: Self;

    fn from_weight(weight: f64) -> Self;
    fn from_log(log: f64) -> Self;
    fn log(self) -> f64;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    /// Adds `factor` times `source` to `target`.
    #[inline(always)]
    fn add_scaled<V: Simd>(_: V, target: &mut [Self; LANES], source: &[Self; LANES], factor: Self) {
        target.iter_mut().zip(source).for_each(|(own, more)| *own = own.plus(more.times(factor)));
    }

    /// Adds `more`, and tells whether that changed anything.
    #[inline(always)]
    fn absorb(&mut self, more: Self) -> bool {
        let before = std::mem::replace(self, self.plus(more));
        *self != before && !self.is_undefined()
    }

    #[inline(always)]
    fn is_undefined(self) -> bool {
        false
    }
}

/// Sums over derivations.
pub(crate) trait Summing: Semiring {
    fn reciprocal(self) -> Self;
    fn narrow(self) -> f64;
}

/// The log probability of the best derivation.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Best(pub(super) f64);

impl Semiring for Best {
    const NOTHING: Self = Self(f64::NEG_INFINITY);
    const CERTAIN: Self = Self(0.0);

    fn from_weight(weight: f64) -> Self {
        Self(weight.ln())
    }

    fn from_log(log: f64) -> Self {
        Self(log)
    }

    fn log(self) -> f64 {
        self.0
    }

    // Unlike `f64::max`, this is one instruction.
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        if self.0 > other.0 { self } else { other }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline(always)]
    fn add_scaled<V: Simd>(simd: V, target: &mut [Self; LANES], source: &[Self; LANES], factor: Self) {
        let (target, source) =
            (V::as_mut_simd_f64s(cast_slice_mut(target)).0, V::as_simd_f64s(cast_slice(source)).0);
        for part in 0..target.len() {
            target[part] =
                simd.max_f64s(target[part], simd.add_f64s(source[part], simd.splat_f64s(factor.0)));
        }
    }
}

impl Semiring for f64 {
    const NOTHING: Self = 0.0;
    const CERTAIN: Self = 1.0;

    fn from_weight(weight: f64) -> Self {
        weight
    }

    fn from_log(log: f64) -> Self {
        log.exp()
    }

    fn log(self) -> f64 {
        self.ln()
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }

    #[inline(always)]
    fn add_scaled<V: Simd>(simd: V, target: &mut [Self; LANES], source: &[Self; LANES], factor: Self) {
        let (target, source) = (V::as_mut_simd_f64s(target).0, V::as_simd_f64s(source).0);
        for part in 0..target.len() {
            target[part] = simd.add_f64s(target[part], simd.mul_f64s(source[part], simd.splat_f64s(factor)));
        }
    }

    #[inline(always)]
    fn is_undefined(self) -> bool {
        self.is_nan()
    }
}

impl Summing for f64 {
    fn reciprocal(self) -> Self {
        self.recip()
    }

    fn narrow(self) -> f64 {
        self
    }
}

impl Semiring for Wide {
    const NOTHING: Self = <Self as Real>::ZERO;
    const CERTAIN: Self = <Self as Real>::ONE;

    fn from_weight(weight: f64) -> Self {
        weight.into()
    }

    fn from_log(log: f64) -> Self {
        Self::exp(log)
    }

    fn log(self) -> f64 {
        self.ln()
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        self + other
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        self * other
    }
}

impl Summing for Wide {
    fn reciprocal(self) -> Self {
        self.recip()
    }

    fn narrow(self) -> f64 {
        Wide::narrow(self)
    }
}
