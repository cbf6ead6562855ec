//! A set of examples, arranged so that another's kernel with all of them is computed at once.

use std::ops::Range;

use treewise_core::{Result, parallel};

use super::formula::Formula;
use super::items::{ItemIndex, all_finite};
use super::prepared::Prepared;
use super::{CompositeKernel, OVERFLOW};

/// The nodes in a block. A larger one merges more subtrees; a smaller one stays in the cache, and
/// bounds the memory that a row takes.
pub(super) const BLOCK_SIZE: usize = 200_000;

struct Block {
    columns: Range<usize>,
    /// For each term, and each position in its view's list.
    indexes: Vec<Vec<ItemIndex>>,
    /// For each example, the factors of the formula's `norm(…)`s.
    normalizers: Vec<Vec<f64>>,
}

pub struct KernelIndex {
    pub kernel: CompositeKernel,
    blocks: Vec<Block>,
}

impl KernelIndex {
    pub fn new(kernel: &CompositeKernel, examples: &[Prepared]) -> Self {
        Self::in_blocks(kernel, &Vec::from_iter(examples), BLOCK_SIZE)
    }

    pub(super) fn in_blocks(kernel: &CompositeKernel, examples: &[&Prepared], block_size: usize) -> Self {
        let total: usize = examples.iter().map(|example| example.size()).sum();
        let share = total.div_ceil(total.div_ceil(block_size).max(1));
        let (mut ranges, mut start, mut size) = (Vec::new(), 0, 0);
        for (example, end) in examples.iter().zip(1..) {
            size += example.size();
            if size >= share || end == examples.len() {
                ranges.push(start..end);
                (start, size) = (end, 0);
            }
        }
        let block = |columns: Range<usize>| {
            let members = &examples[columns.clone()];
            let items = |term: usize| members.iter().map(move |example| &example.items[term][..]);
            let indexes = |(number, term)| ItemIndex::by_position(term, items(number));
            Block {
                columns,
                indexes: kernel.terms.iter().enumerate().map(indexes).collect(),
                normalizers: members.iter().map(|example| example.normalizers.clone()).collect(),
            }
        };
        Self { kernel: kernel.clone(), blocks: parallel::map(ranges, block) }
    }

    pub(crate) fn width(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.columns.end)
    }

    /// Fills a row for each query, on this thread. Columns before `first_needed` may be left out.
    pub fn fill_rows(&self, queries: &[&Prepared], first_needed: usize, rows: &mut [f64]) -> Result<()> {
        // A block at a time, while it is in the cache.
        for block in self.blocks.iter().filter(|block| block.columns.end > first_needed) {
            for (query, row) in queries.iter().zip(rows.chunks_mut(self.width())) {
                block.fill(&self.kernel.formula, query, &mut row[block.columns.clone()])?;
            }
        }
        Ok(())
    }

    /// Fills one row of `formula`, which is the kernel's or a part of it, on all threads.
    pub(crate) fn fill_row(&self, formula: &Formula, query: &Prepared, mut row: &mut [f64]) -> Result<()> {
        let cut = |block: &Block| row.split_off_mut(..block.columns.len()).unwrap_or_default();
        let parts: Vec<&mut [f64]> = self.blocks.iter().map(cut).collect();
        parallel::try_map(self.blocks.iter().zip(parts), |(block, part)| block.fill(formula, query, part))
            .map(drop)
    }
}

impl Block {
    fn fill(&self, formula: &Formula, query: &Prepared, values: &mut [f64]) -> Result<()> {
        let term = |term: usize, values: &mut [f64]| {
            values.fill(0.0);
            for item in &query.items[term] {
                if let Some(index) = self.indexes[term].get(item.position) {
                    index.add_row(item, values)?;
                }
            }
            Ok(())
        };
        let mut normalize = |number: usize, values: &mut [f64]| {
            for (value, normalizers) in values.iter_mut().zip(&self.normalizers) {
                *value *= query.normalizers[number] * normalizers[number];
            }
        };
        formula.evaluate(&term, &mut normalize, values)?;
        if all_finite(values) { Ok(()) } else { Err(OVERFLOW) }
    }
}
