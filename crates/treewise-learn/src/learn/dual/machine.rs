//! A trained kernel model: its support examples, merged into one index, and its decisions over them.

use treewise_core::example::{Example, Item};
use treewise_core::{Progress, Result, memory, parallel};

use super::Decision;
use crate::kernel::{CompositeKernel, KernelIndex, Prepared, ROWS_AT_ONCE, TrainedLengths, finite};

pub struct KernelMachine {
    pub(crate) support: Vec<Example>,
    pub(crate) prepared: Vec<Prepared>,
    pub(crate) index: KernelIndex,
    pub(crate) lengths: TrainedLengths,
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
        let mut weighed: Vec<usize> = decisions.iter().flat_map(|decision| decision.items.clone()).collect();
        weighed.sort_unstable();
        weighed.dedup();
        for item in decisions.iter_mut().flat_map(|decision| &mut decision.items) {
            *item = weighed.partition_point(|earlier| earlier < item);
        }
        Self::new(kernel, weighed.into_iter().map(trimmed).collect(), decisions)
    }

    pub(crate) fn new(
        kernel: &CompositeKernel,
        support: Vec<Example>,
        decisions: Vec<Decision>,
    ) -> Result<Self> {
        let (prepared, lengths) = (kernel.prepare_all(&support)?, kernel.lengths_in(&support));
        Ok(Self { index: KernelIndex::new(kernel, &prepared), support, prepared, lengths, decisions })
    }

    /// For each example, the score of each decision.
    pub(crate) fn decision_values(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        let (count, classes) = (examples.len(), self.decisions.len());
        // A caller makes one copy of them.
        memory::check(count.saturating_mul(16 * classes + 64)).map_err(|shortage| {
            shortage.refusal(
                format!("a table of {count} by {classes} scores"),
                "predict fewer examples at a time",
            )
        })?;
        progress.plan(count);
        let width = self.support.len();
        let score_chunk = |examples: &[Example]| {
            progress.advance(examples.len())?;
            let prepared = examples.iter().map(|example| self.index.kernel.prepare(example));
            let prepared = prepared.collect::<Result<Vec<_>>>()?;
            let mut rows = vec![0.0; examples.len() * width];
            self.index.fill_rows(&Vec::from_iter(&prepared), 0, &mut rows)?;
            let scores = |row| self.decisions.iter().map(|decision| finite(decision.score(row))).collect();
            (0..examples.len()).map(|at| scores(&rows[at * width..][..width])).collect::<Result<Vec<_>>>()
        };
        Ok(parallel::try_map(examples.chunks(ROWS_AT_ONCE), score_chunk)?.into_iter().flatten().collect())
    }
}
