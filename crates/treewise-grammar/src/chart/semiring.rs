//! The semirings that a chart is filled in: Viterbi (max, +) on logarithms, and inside (+, ×) on `f64` or on
//! numbers with a wider exponent.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use pulp::Simd;
use treewise_core::numeric::{Real, Wide};

use super::column::LANES;

pub(crate) trait Semiring: Copy + PartialEq + Send + Sync {
    const ZERO: Self;
    const ONE: Self;

    fn from_weight(weight: f64) -> Self;
    fn from_log(log: f64) -> Self;
    fn log(self) -> f64;
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    /// Adds `factor` times `source` to `target`.
    #[inline(always)]
    fn add_scaled<V: Simd>(_: V, target: &mut [Self; LANES], source: &[Self; LANES], factor: Self) {
        target.iter_mut().zip(source).for_each(|(sum, term)| *sum = sum.plus(term.times(factor)));
    }

    /// Adds `term`, and tells whether that changed anything.
    #[inline(always)]
    fn accumulate(&mut self, term: Self) -> bool {
        let before = std::mem::replace(self, self.plus(term));
        *self != before && !self.is_undefined()
    }

    /// Whether it is NaN, which never equals itself and so would keep an iteration from converging.
    #[inline(always)]
    fn is_undefined(self) -> bool {
        false
    }
}

/// A semiring that sums over derivations, as the outside pass needs.
pub(crate) trait SumProduct: Semiring {
    fn reciprocal(self) -> Self;
    /// The value as an `f64`.
    fn narrow(self) -> f64;
}

/// The log probability of the best derivation.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Viterbi(pub(super) f64);

impl Semiring for Viterbi {
    const ZERO: Self = Self(f64::NEG_INFINITY);
    const ONE: Self = Self(0.0);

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

/// The inside semiring on a type of number, with any further methods of [`Semiring`] after it.
macro_rules! sum_product {
    ($number:ty, $narrow:path $(, $method:item)*) => {
        impl Semiring for $number {
            const ZERO: Self = <Self as Real>::ZERO;
            const ONE: Self = <Self as Real>::ONE;

            fn from_weight(weight: f64) -> Self {
                weight.into()
            }

            fn from_log(log: f64) -> Self {
                Self::exp(log)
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

            $($method)*
        }

        impl SumProduct for $number {
            fn reciprocal(self) -> Self {
                self.recip()
            }

            fn narrow(self) -> f64 {
                $narrow(self)
            }
        }
    };
}

sum_product!(Wide, Wide::narrow);

sum_product!(
    f64,
    std::convert::identity,
    #[inline(always)]
    fn add_scaled<V: Simd>(simd: V, target: &mut [Self; LANES], source: &[Self; LANES], factor: Self) {
        let (target, source) = (V::as_mut_simd_f64s(target).0, V::as_simd_f64s(source).0);
        for part in 0..target.len() {
            target[part] = simd.add_f64s(target[part], simd.mul_f64s(source[part], simd.splat_f64s(factor)));
        }
    },
    #[inline(always)]
    fn is_undefined(self) -> bool {
        self.is_nan()
    }
);
