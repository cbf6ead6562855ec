//! Gram matrices for the tests.

use treewise_core::Progress;
use treewise_core::example::Example;
use treewise_learn::kernel::{GramMatrix, KernelSettings};

/// Every cell computed in its own right, as for two different sets.
pub(crate) fn gram(expression: &str, examples: &[Example]) -> treewise_core::Result<Vec<f64>> {
    let kernel = KernelSettings::new(expression).build(examples)?;
    GramMatrix::between(&kernel, examples, examples)?.to_vec(&Progress::new())
}
