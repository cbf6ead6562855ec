//! Examples that others are compared with.

use crate::Result;
use crate::example::Example;
use crate::format::container::{Container, Damage};
use crate::kernel::{CompositeKernel, KernelIndex, Prepared};

pub(in crate::kde) struct Basis {
    examples: Vec<Example>,
    index: KernelIndex,
}

impl Basis {
    pub(in crate::kde) fn new(kernel: &CompositeKernel, examples: Vec<Example>) -> Result<Self> {
        let prepared = kernel.prepare_all(&examples)?;
        Ok(Self { index: KernelIndex::new(kernel, &prepared.iter().collect::<Vec<_>>()), examples })
    }

    pub(in crate::kde) fn size(&self) -> usize {
        self.examples.len()
    }

    pub(super) fn row(&self, example: &Example) -> Result<Vec<f64>> {
        Ok(self.row_and_own(example)?.0)
    }

    /// The kernel of `example` with each of the basis, and with itself.
    pub(in crate::kde) fn row_and_own(&self, example: &Example) -> Result<(Vec<f64>, f64)> {
        let prepared: Prepared = self.index.kernel.prepare(example)?;
        let mut row = vec![0.0; self.size()];
        self.index.fill_rows(&[&prepared], 0, &mut row)?;
        Ok((row, prepared.diagonal))
    }

    pub(in crate::kde) fn store(&self, container: &mut Container, name: &str) {
        self.index.kernel.store(container, &format!("{name}."));
        container.put_json(&format!("{name}.examples"), &self.examples);
    }

    pub(in crate::kde) fn restore(container: &Container, name: &str) -> std::result::Result<Self, Damage> {
        let kernel = CompositeKernel::restore(container, &format!("{name}."))?;
        let examples: Vec<Example> = container.json(&format!("{name}.examples"))?;
        if examples.is_empty() {
            return Err(format!("{name} has no examples"));
        }
        Self::new(&kernel, examples).map_err(|cause| cause.to_string())
    }
}
