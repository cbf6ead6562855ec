//! How good a prediction is, and whether two systems differ.

mod ranking;
mod significance;

pub use ranking::{Standing, Tally};
pub(crate) use ranking::{percent, tie_margin};
pub use significance::{PairedTest, paired_t_test, relative_error_reduction};
