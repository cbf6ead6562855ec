//! From an input to a vector of outputs, through a kernel.
//!
//! The Nyström method first gives the examples coordinates whose inner products are the kernel, or near it.
//! Each estimator is then a linear model, and the same for few examples as for many.

mod basis;
mod embedding;
mod max_margin;
mod softmax;

use std::sync::Arc;

pub(super) use basis::Basis;
pub(super) use embedding::Embedding;
use faer::{ColRef, Mat};
pub(super) use softmax::{Multinomials, log_softmax};
use treewise_core::example::{Example, Item};
use treewise_core::format::container::{Container, Damage};
use treewise_core::{Place, Result};

/// What a kernel takes: an example with one view. An error calls it `source`.
pub(super) fn example(source: &str, view: &str, item: Item) -> Example {
    let mut example = Example::new(Place::new(source, 1));
    example.add(view, [item]);
    example
}

/// For each example, the outputs that are not 0.
pub(super) struct Targets {
    pub(super) rows: Vec<Vec<(usize, f64)>>,
    pub(super) width: usize,
}

/// Outputs as sums of the kernel with the examples of a basis.
pub(super) struct Regressor {
    pub(super) basis: Arc<Basis>,
    /// A column for each output.
    coefficients: Mat<f64>,
    offsets: Vec<f64>,
}

impl Regressor {
    pub(super) fn width(&self) -> usize {
        self.offsets.len()
    }

    pub(super) fn predict(&self, input: &Example) -> Result<Vec<f64>> {
        let sums = self.coefficients.transpose() * ColRef::from_slice(&self.basis.row(input)?.0);
        Ok(sums.iter().zip(&self.offsets).map(|(sum, offset)| sum + offset).collect())
    }

    pub(super) fn store(&self, container: &mut Container) {
        self.basis.store(container, "inputs");
        self.store_weights(container, "counts");
    }

    pub(super) fn restore(container: &Container) -> Result<Self, Damage> {
        Self::restore_weights(container, "counts", Arc::new(Basis::restore(container, "inputs")?))
    }

    /// Without its basis, which another regressor has stored.
    pub(super) fn store_weights(&self, container: &mut Container, name: &str) {
        let values: Vec<f64> =
            self.coefficients.col_iter().flat_map(|column| column.iter().copied()).collect();
        container.put_tensor(&format!("{name}.coefficients"), &[self.width(), self.basis.size()], &values);
        container.put_tensor(&format!("{name}.offsets"), &[self.width()], &self.offsets);
    }

    pub(super) fn restore_weights(
        container: &Container,
        name: &str,
        basis: Arc<Basis>,
    ) -> Result<Self, Damage> {
        let values: Vec<f64> = container.tensor(&format!("{name}.coefficients"))?;
        let offsets: Vec<f64> = container.tensor(&format!("{name}.offsets"))?;
        if values.len() != offsets.len() * basis.size() {
            return Err(format!("{name} has the wrong size"));
        }
        let coefficients =
            Mat::from_fn(basis.size(), offsets.len(), |row, column| values[column * basis.size() + row]);
        Ok(Self { basis, coefficients, offsets })
    }
}
