//! The landmarks: the examples that others are compared with.

use treewise_core::Result;
use treewise_core::example::Example;
use treewise_core::format::container::{Container, Damage};
use treewise_learn::kernel::{CompositeKernel, KernelIndex};

pub(crate) struct Basis {
    examples: Vec<Example>,
    index: KernelIndex,
}

impl Basis {
    pub(crate) fn new(kernel: &CompositeKernel, examples: Vec<Example>) -> Result<Self> {
        let prepared = kernel.prepare_all(&examples)?;
        Ok(Self { index: KernelIndex::new(kernel, &prepared), examples })
    }

    pub(crate) fn size(&self) -> usize {
        self.examples.len()
    }

    /// The kernel of `example` with each of the basis, and with itself.
    pub(crate) fn row(&self, example: &Example) -> Result<(Vec<f64>, f64)> {
        let prepared = self.index.kernel.prepare(example)?;
        let mut row = vec![0.0; self.size()];
        self.index.fill_rows(&[&prepared], 0, &mut row)?;
        Ok((row, prepared.diagonal))
    }

    pub(crate) fn store(&self, container: &mut Container, name: &str) {
        self.index.kernel.store(container, &format!("{name}."));
        container.put_json(&format!("{name}.examples"), &self.examples);
    }

    pub(crate) fn restore(container: &Container, name: &str) -> Result<Self, Damage> {
        let kernel = CompositeKernel::restore(container, &format!("{name}."))?;
        let examples: Vec<Example> = container.json(&format!("{name}.examples"))?;
        if examples.is_empty() {
            return Err(format!("{name} has no examples"));
        }
        Self::new(&kernel, examples).map_err(|cause| cause.to_string())
    }
}
