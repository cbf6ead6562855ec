//! An LRU cache of the rows of a Gram matrix, within a memory budget, shared by all classes and folds.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use treewise_core::{Error, Progress, Result, parallel};

use crate::kernel::{GramMatrix, OVERFLOW, ROWS_AT_ONCE};

/// The program, its threads and a solver's own arrays.
const RESERVE: usize = 48 << 20;
const RESERVE_PER_ITEM: usize = 400;

pub(crate) struct Rows<'a> {
    pub(super) gram: &'a GramMatrix,
    pub(crate) progress: &'a Progress,
    /// The bytes that are left for rows.
    pub(crate) budget: usize,
    cache: Mutex<Cache>,
    /// The whole matrix in double precision, for a learner that needs it several times.
    exact: Option<Vec<f64>>,
}

struct Cache {
    /// Each row that is held, and when it was last used.
    rows: Vec<Option<(Arc<[f32]>, u64)>>,
    held: usize,
    clock: u64,
}

pub(crate) fn megabytes(bytes: usize) -> String {
    format!("{} MB", bytes.div_ceil(1_000_000))
}

/// What a row really takes under mimalloc, the most wasteful of the usual allocators: a small size is
/// rounded up to one of four steps between two powers of two, and a large one to slices of 64 KiB.
pub(super) fn row_bytes(items: usize) -> usize {
    const SLICE: usize = 64 << 10;
    match 4 * items + 16 {
        small @ ..=SLICE => small.next_multiple_of(small.next_power_of_two() / 8),
        large => (large + SLICE / 8).next_multiple_of(SLICE),
    }
}

impl<'a> Rows<'a> {
    /// `memory` is for the whole process.
    pub(crate) fn new(gram: &'a GramMatrix, memory: usize, progress: &'a Progress) -> Result<Self> {
        let taken = RESERVE + RESERVE_PER_ITEM * gram.size() + gram.bytes();
        let needed = taken + 4 * ROWS_AT_ONCE * gram.size();
        if memory < needed {
            let (needed, memory) = (megabytes(needed), megabytes(memory));
            let cause = format!("these examples need about {needed}, and the budget of memory is {memory}");
            return Err(Error::Data(cause));
        }
        progress.plan(gram.size());
        // A twentieth is left for what the allocator wastes.
        Ok(Self::within(gram, (memory - taken) / 20 * 19, progress))
    }

    pub(super) fn within(gram: &'a GramMatrix, budget: usize, progress: &'a Progress) -> Self {
        let cache = Mutex::new(Cache { rows: vec![None; gram.size()], held: 0, clock: 0 });
        Self { gram, progress, budget, cache, exact: None }
    }

    pub(crate) fn size(&self) -> usize {
        self.gram.size()
    }

    pub(crate) fn can_hold_all(&self) -> bool {
        self.size() * row_bytes(self.size()) <= self.budget
    }

    /// Computes the matrix once in double precision, if it and a copy fit the budget.
    pub(crate) fn keep_exact(&mut self) -> Result<()> {
        let bytes = 8 * self.size() * self.size();
        if 2 * bytes <= self.budget {
            let (items, mut exact): (Vec<usize>, _) = ((0..self.size()).collect(), vec![0.0; bytes / 8]);
            let chunks = items.chunks(ROWS_AT_ONCE).zip(exact.chunks_mut(ROWS_AT_ONCE * self.size()));
            parallel::try_map(chunks, |(items, rows)| self.fill_exact(items, rows))?;
            (self.exact, self.budget) = (Some(exact), self.budget - bytes);
        }
        Ok(())
    }

    /// The rows of `items` in double precision, without the cache.
    pub(super) fn fill_exact(&self, items: &[usize], rows: &mut [f64]) -> Result<()> {
        let Some(exact) = &self.exact else {
            self.progress.advance(items.len())?;
            return self.gram.fill(items, 0, rows);
        };
        for (item, row) in items.iter().zip(rows.chunks_mut(self.size())) {
            row.copy_from_slice(&exact[item * self.size()..][..self.size()]);
        }
        Ok(())
    }

    /// As the rows have it, since a solver needs the two to agree.
    pub(super) fn diagonal(&self, item: usize) -> f64 {
        f64::from(self.gram.diagonal(item) as f32)
    }

    fn lock(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reuses `spare` if nothing else holds it. Freeing it would not do: an allocator may keep what one
    /// thread frees of another's, and so pass the budget.
    fn compute(&self, item: usize, mut spare: Option<Arc<[f32]>>) -> Result<Arc<[f32]>> {
        let mut exact = vec![0.0; self.size()];
        self.fill_exact(&[item], &mut exact)?;
        let values = exact.iter().map(|&value| value as f32);
        if let Some(row) = spare.as_mut().and_then(Arc::get_mut) {
            row.iter_mut().zip(values).for_each(|(old, new)| *old = new);
        } else {
            spare = Some(values.collect());
        }
        spare.filter(|row| row.iter().fold(true, |finite, value| finite & value.is_finite())).ok_or(OVERFLOW)
    }

    pub(super) fn row(&self, item: usize) -> Result<Arc<[f32]>> {
        self.progress.advance(0)?;
        if let Some(row) = self.lock().use_row(item) {
            return Ok(row);
        }
        let spare = self.lock().evict(self.budget / row_bytes(self.size()));
        // Not locked meanwhile; two threads may then compute one row, with the same result.
        let row = self.compute(item, spare)?;
        let cache = &mut *self.lock();
        cache.held += usize::from(cache.rows[item].replace((row.clone(), cache.clock)).is_none());
        Ok(row)
    }

    /// For a row that is needed once, and so should evict no other.
    pub(crate) fn transient_row(&self, item: usize) -> Result<Arc<[f32]>> {
        if self.can_hold_all() && self.exact.is_none() {
            return self.row(item);
        }
        let held = self.lock().use_row(item);
        held.map_or_else(|| self.compute(item, None), Ok)
    }

    pub(crate) fn add_row(&self, item: usize, weight: f64, sums: &mut [f64]) -> Result<()> {
        let row = self.row(item)?;
        sums.iter_mut().zip(row.iter()).for_each(|(sum, &value)| *sum += weight * f64::from(value));
        Ok(())
    }

    /// Adds many weighted rows, on all threads and in a fixed order.
    pub(super) fn add_rows(&self, changes: &[(usize, f64)], sums: &mut [f64]) -> Result<()> {
        const PARTS: usize = 8;
        let sum_of = |changes: &[(usize, f64)]| {
            let (mut sums, mut rows) = (vec![0.0; self.size()], vec![0.0; ROWS_AT_ONCE * self.size()]);
            for chunk in changes.chunks(ROWS_AT_ONCE) {
                let items: Vec<usize> = chunk.iter().map(|(item, _)| *item).collect();
                self.fill_exact(&items, &mut rows[..items.len() * self.size()])?;
                for ((_, weight), row) in chunk.iter().zip(rows.chunks(self.size())) {
                    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += weight * value);
                }
            }
            Ok::<_, Error>(sums)
        };
        self.progress.plan(changes.len());
        for part in parallel::try_map(changes.chunks(changes.len().div_ceil(PARTS).max(1)), sum_of)? {
            sums.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        Ok(())
    }
}

impl Cache {
    fn use_row(&mut self, item: usize) -> Option<Arc<[f32]>> {
        self.clock += 1;
        let (row, last_use) = self.rows[item].as_mut()?;
        *last_use = self.clock;
        Some(row.clone())
    }

    /// Takes out the oldest row if the cache is full. The search costs less than computing a row.
    fn evict(&mut self, capacity: usize) -> Option<Arc<[f32]>> {
        if self.held < capacity {
            return None;
        }
        let (oldest, _) =
            self.rows.iter_mut().min_by_key(|row| row.as_ref().map_or(u64::MAX, |row| row.1))?.take()?;
        self.held -= 1;
        Some(oldest)
    }
}
