//! Numbers past the range of `f64`, which the kernels of large trees and the probabilities of long
//! sentences reach.

use std::ops::{Add, AddAssign, Mul, MulAssign};

/// What the tree kernels compute in: `f64`, or [`Wide`] where that overflows.
pub trait Real:
    Copy + Default + Add<Output = Self> + Mul<Output = Self> + AddAssign + MulAssign + From<f64> + 'static
{
    const ZERO: Self;
    const ONE: Self;
}

impl Real for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
}

/// 2^256. Two mantissas below it multiply without overflow.
const BASE: f64 = 1.157_920_892_373_162e77;

/// `mantissa · BASE^exponent`, with the mantissa's size in `[1, BASE)` or zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wide {
    mantissa: f64,
    exponent: i32,
}

impl Default for Wide {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Real for Wide {
    const ZERO: Self = Self { mantissa: 0.0, exponent: i32::MIN / 4 };
    const ONE: Self = Self { mantissa: 1.0, exponent: 0 };
}

impl Wide {
    fn new(mut mantissa: f64, mut exponent: i32) -> Self {
        if mantissa == 0.0 || exponent <= Self::ZERO.exponent {
            return Self::ZERO;
        }
        while mantissa.abs() >= BASE && mantissa.is_finite() {
            (mantissa, exponent) = (mantissa / BASE, exponent + 1);
        }
        while mantissa.abs() < 1.0 {
            (mantissa, exponent) = (mantissa * BASE, exponent - 1);
        }
        Self { mantissa, exponent }
    }

    pub fn exp(log: f64) -> Self {
        let exponent = (log / BASE.ln()).floor();
        if exponent <= f64::from(Self::ZERO.exponent) {
            return Self::ZERO;
        }
        Self::new((log - exponent * BASE.ln()).exp(), exponent.min(1e6) as i32)
    }

    pub fn ln(self) -> f64 {
        self.mantissa.ln() + f64::from(self.exponent) * BASE.ln()
    }

    pub fn recip(self) -> Self {
        Self::new(self.mantissa.recip(), -self.exponent)
    }

    /// Infinite or zero if it is out of range.
    pub fn narrow(self) -> f64 {
        let exponent = self.exponent.clamp(-6, 6);
        self.mantissa * BASE.powi(exponent / 2) * BASE.powi(exponent - exponent / 2)
    }

    /// The factor that scales a thing with this self-kernel to length 1; 1 if it has no length.
    pub fn normalizer(self) -> Self {
        if self.mantissa <= 0.0 {
            return Self::ONE;
        }
        let mantissa = self.mantissa * BASE.powi(self.exponent.rem_euclid(2));
        Self::new(mantissa.sqrt().recip(), -self.exponent.div_euclid(2))
    }

    pub fn is_positive(self) -> bool {
        self.mantissa > 0.0
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self::new(value, 0)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) = if self.exponent >= other.exponent { (self, other) } else { (other, self) };
        match large.exponent - small.exponent {
            0 => Self::new(large.mantissa + small.mantissa, large.exponent),
            1 => Self::new(large.mantissa + small.mantissa / BASE, large.exponent),
            _ => large,
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl AddAssign for Wide {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl MulAssign for Wide {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}
