//! A trained kernel model: its support examples, merged into one index, and its decisions over them.

use treewise_core::example::{Example, Item};
use treewise_core::{Progress, Result, parallel};

use super::Decision;
use crate::kernel::{CompositeKernel, KernelIndex, Prepared, ROWS_AT_ONCE, finite};

pub struct KernelMachine {
    pub(crate) support: Vec<Example>,
    pub(crate) prepared: Vec<Prepared>,
    pub(crate) index: KernelIndex,
    /// Their items are positions in `support`.
    pub(crate) decisions: Vec<Decision>,
}

impl KernelMachine {
    /// Keeps those of `examples` that the decisions weigh, with the views that the kernel reads.
    pub(crate) fn of_weighed(
        kernel: &CompositeKernel,
        examples: &[Example],
        mut decisions: Vec<Decision>,
    ) -> Result<Self> {
        let trimmed = |item: usize| {
            let mut example = examples[item].clone();
            example.views.retain(|view| kernel.uses(view.name.as_str()));
            // No kernel reads a graph, but one may lie in a slot that it passes over.
            let items = example.views.iter_mut().flat_map(|view| &mut view.items);
            items.filter(|item| matches!(item, Item::Graph(_))).for_each(|item| *item = Item::Empty);
            example
        };
        let support = Decision::renumber(&mut decisions).into_iter().map(trimmed).collect();
        Self::new(kernel, support, decisions)
    }

    pub(crate) fn new(
        kernel: &CompositeKernel,
        support: Vec<Example>,
        decisions: Vec<Decision>,
    ) -> Result<Self> {
        let prepared = kernel.prepare_all(&support)?;
        let index = KernelIndex::new(kernel, &prepared.iter().collect::<Vec<_>>());
        Ok(Self { support, prepared, index, decisions })
    }

    /// For each example, the score of each decision.
    pub(crate) fn decision_values(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        progress.plan(examples.len());
        let width = self.support.len();
        let score_chunk = |examples: &[Example]| {
            progress.advance(examples.len())?;
            let prepared = examples
                .iter()
                .map(|example| Ok(self.index.kernel.prepare(example)?))
                .collect::<Result<Vec<_>>>()?;
            let mut rows = vec![0.0; examples.len() * width];
            self.index.fill_rows(&prepared.iter().collect::<Vec<_>>(), 0, &mut rows)?;
            let score = |example: usize, decision: &Decision| {
                finite(decision.score(&rows[example * width..][..width]))
            };
            (0..examples.len())
                .map(|example| self.decisions.iter().map(|decision| score(example, decision)).collect())
                .collect::<Result<Vec<_>>>()
        };
        Ok(parallel::try_map(examples.chunks(ROWS_AT_ONCE), score_chunk)?.into_iter().flatten().collect())
    }
}
