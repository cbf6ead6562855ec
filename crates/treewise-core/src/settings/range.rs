//! The values that a numeric setting may take.

use std::fmt;

use crate::{Error, Result};

/// For λ and μ of the tree kernels. A smaller decay would underflow.
pub const DECAY: Range = Range::Rule("above 0 and at most 1", |decay| (1e-30..=1.0).contains(&decay));
/// For costs and weights.
pub const POSITIVE: Range = Range::Rule("above 0 and finite", |value| value > 0.0 && value.is_finite());

/// A set of numbers. It displays as the words that complete "must be".
#[derive(Clone, Copy, Debug)]
pub enum Range {
    /// Both bounds are included.
    Within(f64, f64),
    /// The bound is included.
    AtLeast(f64),
    /// Any other set, in words and as a test.
    Rule(&'static str, fn(f64) -> bool),
}

impl Range {
    /// Refuses a `value` of the setting `name` that is outside the range.
    ///
    /// The value is compared as it is written, since the `f32` 0.8 would widen to more than the `f64` 0.8.
    pub fn check(self, name: &'static str, value: impl fmt::Display) -> Result<()> {
        let is_inside = value.to_string().parse().is_ok_and(|number| match self {
            Self::Within(low, high) => (low..=high).contains(&number),
            Self::AtLeast(low) => number >= low,
            Self::Rule(_, holds) => holds(number),
        });
        Error::check(is_inside, name, &self.to_string(), value)
    }
}

impl fmt::Display for Range {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Within(low, high) => write!(out, "from {low} to {high}"),
            Self::AtLeast(low) => write!(out, "at least {low}"),
            Self::Rule(words, _) => out.write_str(words),
        }
    }
}
