//! Gram matrices: the kernel between each two examples.

use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;
use treewise_core::example::Example;
use treewise_core::format::MatrixFormat;
use treewise_core::memory::{self, Shortage};
use treewise_core::parallel::in_order;
use treewise_core::{Progress, Result, parallel};

use super::CompositeKernel;
use super::index::{BLOCK_SIZE, KernelIndex};
use super::prepared::Prepared;
use super::tree_kernel::finite;

/// Rows that one thread computes together.
pub(crate) const ROWS_AT_ONCE: usize = 16;

/// What a node or a feature takes as text, in an example, in an index and in the model; measured, roughly.
const BYTES_PER_NODE: usize = 200;
const BYTES_PER_EXAMPLE: usize = 900;

/// The bytes that a process may reach by holding values that it could compute again. That only buys speed, so
/// it takes the whole budget only if the user has set that.
pub fn memory_for_speed() -> usize {
    memory::chosen().unwrap_or(2_000_000_000).min(memory::budget())
}

pub(crate) fn zeros(count: usize) -> Result<Vec<f64>, Shortage> {
    let mut values = Vec::new();
    memory::reserve(&mut values, count)?;
    // The threads share the cost of the first touch of each page.
    values.par_extend(rayon::iter::repeat_n(0.0, count));
    Ok(values)
}

/// The kernel between some examples and others, or themselves, computed when it is asked for.
pub struct GramMatrix {
    index: KernelIndex,
    pub(super) rows: Vec<Arc<Prepared>>,
    pub(super) is_square: bool,
}

treewise_core::opaque_debug!(GramMatrix);

impl GramMatrix {
    /// Between each two of `examples`.
    pub fn square(kernel: &CompositeKernel, examples: &[Example]) -> Result<Self> {
        kernel.check_lengths(examples.iter())?;
        Ok(Self::of_prepared(kernel, kernel.prepare_all(examples)?.into_iter().map(Arc::new).collect()))
    }

    fn of_prepared(kernel: &CompositeKernel, rows: Vec<Arc<Prepared>>) -> Self {
        let columns: Vec<&Prepared> = rows.iter().map(|row| &**row).collect();
        // Smaller blocks: half of a square matrix passes over whole ones, and a solver that asks for one row
        // at a time shares them among the threads.
        Self { index: KernelIndex::in_blocks(kernel, &columns, BLOCK_SIZE / 2), rows, is_square: true }
    }

    /// Between each of `rows` and each of `columns`.
    pub fn between(kernel: &CompositeKernel, rows: &[Example], columns: &[Example]) -> Result<Self> {
        kernel.check_lengths(columns.iter().chain(rows))?;
        let index = || kernel.prepare_all(columns).map(|columns| KernelIndex::new(kernel, &columns));
        let (index, rows) = rayon::join(index, || kernel.prepare_all(rows));
        Ok(Self { rows: rows?.into_iter().map(Arc::new).collect(), index: index?, is_square: false })
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows.len(), self.index.width())
    }

    /// The whole matrix, row by row, or an error if it passes the budget of memory. A square one is exactly symmetric.
    pub fn to_vec(&self, progress: &Progress) -> Result<Vec<f64>> {
        let (height, width) = self.shape();
        let advice = "compute fewer rows at a time; the SVM and the command `treewise gram` never need it whole, \
                      nor in Python do TreeNystroem with few components and treewise.dask.gram";
        let refusal =
            |shortage: Shortage| shortage.refusal(format!("a matrix of {height} by {width}"), advice);
        self.filled(zeros(height.saturating_mul(width)).map_err(refusal)?, progress)
    }

    fn filled(&self, mut values: Vec<f64>, progress: &Progress) -> Result<Vec<f64>> {
        let (height, width) = self.shape();
        progress.plan(height);
        parallel::try_map(values.chunks_mut(ROWS_AT_ONCE * width.max(1)).enumerate(), |(chunk, rows)| {
            let first = chunk * ROWS_AT_ONCE;
            let items = Vec::from_iter(first..first + rows.len() / width);
            self.fill(&items, if self.is_square { first } else { 0 }, rows)?;
            progress.advance(items.len())
        })?;
        if self.is_square {
            mirror(&mut values, width);
        }
        Ok(values)
    }

    /// Writes the matrix without holding it, unless it is square and fits in `memory` bytes, where
    /// half of it need not be computed. An [`Error`](treewise_core::Error) comes wrapped in the I/O error.
    pub fn write(
        &self,
        format: MatrixFormat,
        memory: usize,
        out: &mut dyn Write,
        progress: &Progress,
    ) -> io::Result<()> {
        let (height, width) = self.shape();
        let ahead = 4 * rayon::current_num_threads();
        // As text, a number takes up to 24 bytes beside its own 8.
        let fits = self.is_square
            && 8 * height * width + 32 * ahead * ROWS_AT_ONCE * width + self.bytes() < memory / 10 * 9;
        let room = fits.then(|| zeros(height * width).ok()).flatten();
        let whole = room.map(|values| self.filled(values, progress)).transpose().map_err(io::Error::other)?;
        progress.plan(height);
        let encode = |chunk: usize| {
            let rows = chunk * ROWS_AT_ONCE..height.min((chunk + 1) * ROWS_AT_ONCE);
            let mut computed = Vec::new();
            if whole.is_none() {
                computed.resize(rows.len() * width, 0.0);
                self.fill(&Vec::from_iter(rows.clone()), 0, &mut computed)?;
            }
            let values =
                whole.as_ref().map_or(&computed[..], |whole| &whole[rows.start * width..rows.end * width]);
            let mut bytes = Vec::with_capacity(size_of_val(values));
            values.chunks(width.max(1)).for_each(|row| format.encode(row, &mut bytes));
            progress.advance(rows.len()).map(|()| bytes)
        };
        out.write_all(&format.header(height, width))?;
        in_order(height.div_ceil(ROWS_AT_ONCE), ahead, encode, |bytes: Result<Vec<u8>>| {
            out.write_all(&bytes.map_err(io::Error::other)?)
        })
    }

    /// Overwrites `rows` with the row of each of `items`. Columns before `first_needed` may be left out.
    pub(crate) fn fill(&self, items: &[usize], first_needed: usize, rows: &mut [f64]) -> Result<()> {
        let queries: Vec<&Prepared> = items.iter().map(|&item| &*self.rows[item]).collect();
        match queries[..] {
            [query] => self.index.fill_row(&self.index.kernel.formula, query, rows)?,
            _ => self.index.fill_rows(&queries, first_needed, rows)?,
        }
        // So that a normalised kernel's diagonal is 1 exactly.
        for (&item, row) in
            items.iter().filter(|_| self.is_square).zip(rows.chunks_mut(self.shape().1.max(1)))
        {
            row[item] = finite(self.diagonal(item))?;
        }
        Ok(())
    }

    pub(crate) fn kernel(&self) -> &CompositeKernel {
        &self.index.kernel
    }

    pub(crate) fn size(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn diagonal(&self, item: usize) -> f64 {
        self.rows[item].diagonal
    }

    /// The square matrix of `items` alone.
    pub(crate) fn restricted(&self, items: &[usize]) -> Self {
        Self::of_prepared(&self.index.kernel, items.iter().map(|&item| self.rows[item].clone()).collect())
    }

    /// Roughly the memory that it and its examples take, which counts against a learner's budget.
    pub(crate) fn bytes(&self) -> usize {
        let vectors = self.index.kernel.word_vectors().into_iter().map(|(_, vectors)| 2 * vectors.bytes());
        vectors.chain(self.rows.iter().map(|row| BYTES_PER_EXAMPLE + BYTES_PER_NODE * row.size())).sum()
    }
}

/// Copies the upper triangle to the lower, in tiles that stay in the cache.
fn mirror(values: &mut [f64], size: usize) {
    const TILE: usize = 64;
    for top in (0..size).step_by(TILE) {
        for left in (0..=top).step_by(TILE) {
            for row in top..size.min(top + TILE) {
                for column in left..row.min(left + TILE) {
                    values[row * size + column] = values[column * size + row];
                }
            }
        }
    }
}
