//! An LRU cache of the rows of a Gram matrix, within a memory budget, shared by all classes and folds.

use std::iter::repeat_n;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use treewise_core::memory::{self, size_text};
use treewise_core::{Error, Progress, Result, parallel};

use crate::kernel::{Base, GramMatrix, OVERFLOW, ROWS_AT_ONCE, memory_for_speed, widest, zeros};

/// The program, its threads and a solver's own arrays.
const RESERVE: usize = 48 << 20;
const RESERVE_PER_ITEM: usize = 400;
/// The value from which a kernel on vectors is likely too much for single precision.
const LARGE: f64 = 1e4;

pub(crate) struct Rows<'a> {
    pub(super) gram: &'a GramMatrix,
    pub(crate) progress: &'a Progress,
    /// The bytes that are left for a solver.
    pub(crate) budget: usize,
    /// Those of them that the cache may take.
    pub(super) cache_budget: usize,
    /// The largest value on the diagonal.
    pub(crate) largest: f64,
    /// Then small differences of large values are likely to matter.
    pub(crate) has_large_vectors: bool,
    cache: Mutex<Cache>,
    /// The whole matrix in double precision, for a learner that needs it several times.
    exact: Option<Vec<f64>>,
}

struct Cache {
    /// Each row that is held, and when it was last used.
    rows: Vec<Option<(Arc<[f32]>, u64)>>,
    held: usize,
    clock: u64,
    /// The bytes of all loans.
    lent: usize,
}

/// A part of the budget that the cache does without, until this is dropped.
pub(super) struct Loan<'a> {
    rows: &'a Rows<'a>,
    bytes: usize,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.rows.lock().lent -= self.bytes;
    }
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
    /// `memory` is for the whole process, as is its own budget. `usize::MAX` leaves the limit to that.
    pub(crate) fn new(gram: &'a GramMatrix, memory: usize, progress: &'a Progress) -> Result<Self> {
        let taken = RESERVE + RESERVE_PER_ITEM * gram.size() + gram.bytes();
        let (needed, limit) = (taken + 4 * ROWS_AT_ONCE * gram.size(), memory.min(memory::budget()));
        if limit < needed {
            let (needed, limit) = (size_text(needed), size_text(limit));
            let cause = format!("these examples need about {needed}, and the budget of memory is {limit}");
            return Err(Error::Data(format!("{cause}; allow more memory, or use fewer examples")));
        }
        progress.plan(gram.size());
        let available = memory::available();
        // A twentieth is left for what the allocator wastes.
        let left_of = |limit: usize| limit.saturating_sub(taken).min(available) / 20 * 19;
        let for_cache =
            if memory == usize::MAX { memory_for_speed().max(2 * taken).min(limit) } else { limit };
        Ok(Self { budget: left_of(limit), ..Self::within(gram, left_of(for_cache), progress) })
    }

    pub(super) fn within(gram: &'a GramMatrix, budget: usize, progress: &'a Progress) -> Self {
        let cache = Mutex::new(Cache { rows: vec![None; gram.size()], held: 0, clock: 0, lent: 0 });
        let largest = (0..gram.size()).map(|item| gram.diagonal(item).abs()).fold(0.0, f64::max);
        let has_vectors = gram.kernel().terms.iter().any(|term| matches!(term.base, Base::Vector(_)));
        let has_large_vectors = has_vectors && largest > LARGE;
        Self { gram, progress, budget, cache_budget: budget, largest, has_large_vectors, cache, exact: None }
    }

    /// Makes room for so many `bytes` of the exact solver's own.
    pub(super) fn lend(&'a self, bytes: usize) -> Result<Loan<'a>> {
        let mut cache = self.lock();
        if cache.lent + bytes > self.budget {
            return Err(Error::Data(format!(
                "at this scale of the kernel and C, the solver needs more than the {} that are left of the budget \
                 of memory; allow more, lower C, normalise the kernel or scale the features",
                size_text(self.budget)
            )));
        }
        cache.lent += bytes;
        let capacity = self.capacity(&cache);
        while cache.evict(capacity + 1).is_some() {}
        Ok(Loan { rows: self, bytes })
    }

    fn capacity(&self, cache: &Cache) -> usize {
        self.cache_budget.min(self.budget - cache.lent) / row_bytes(self.size())
    }

    pub(crate) fn size(&self) -> usize {
        self.gram.size()
    }

    pub(crate) fn can_hold_all(&self) -> bool {
        self.size() * row_bytes(self.size()) <= self.cache_budget
    }

    /// Computes the matrix once in double precision, if it and a copy fit the budget.
    pub(crate) fn keep_exact(&mut self) -> Result<()> {
        let bytes = 8 * self.size() * self.size();
        if 2 * bytes <= self.cache_budget
            && let Ok(mut exact) = zeros(bytes / 8)
        {
            let items = Vec::from_iter(0..self.size());
            let chunks = items.chunks(ROWS_AT_ONCE).zip(exact.chunks_mut(ROWS_AT_ONCE * self.size()));
            parallel::try_map(chunks, |(items, rows)| self.fill_exact(items, rows))?;
            (self.budget, self.cache_budget) = (self.budget - bytes, self.cache_budget - bytes);
            self.exact = Some(exact);
        }
        Ok(())
    }

    /// The rows of `items` in double precision, without the cache.
    pub(crate) fn fill_exact(&self, items: &[usize], rows: &mut [f64]) -> Result<()> {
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
    fn compute(&self, item: usize, spare: Option<Arc<[f32]>>) -> Result<Arc<[f32]>> {
        let mut exact = vec![0.0; self.size()];
        self.fill_exact(&[item], &mut exact)?;
        let mut row = spare
            .filter(|row| Arc::strong_count(row) == 1)
            .unwrap_or_else(|| repeat_n(0.0, exact.len()).collect());
        let values = Arc::make_mut(&mut row).iter_mut().zip(&exact);
        let narrow = |is_finite: bool, (value, &exact): (&mut f32, &f64)| {
            *value = exact as f32;
            is_finite & value.is_finite()
        };
        let is_finite = widest(
            #[inline(always)]
            || values.fold(true, narrow),
        );
        is_finite.then_some(row).ok_or(OVERFLOW)
    }

    pub(super) fn row(&self, item: usize) -> Result<Arc<[f32]>> {
        self.progress.advance(0)?;
        let mut cache = self.lock();
        if let Some(row) = cache.use_row(item) {
            return Ok(row);
        }
        let capacity = self.capacity(&cache);
        let spare = cache.evict(capacity);
        drop(cache);
        // Not locked meanwhile; two threads may then compute one row, with the same result.
        let row = self.compute(item, spare)?;
        let cache = &mut *self.lock();
        cache.held += usize::from(cache.rows[item].replace((row.clone(), cache.clock)).is_none());
        Ok(row)
    }

    /// For a row that is needed once, and so should evict no other.
    pub(crate) fn transient_row(&self, item: usize) -> Result<Arc<[f32]>> {
        if self.can_hold_all() {
            return self.row(item);
        }
        let held = self.lock().use_row(item);
        held.map_or_else(|| self.compute(item, None), Ok)
    }

    pub(crate) fn add_row(&self, item: usize, weight: f64, sums: &mut [f64]) -> Result<()> {
        if self.has_large_vectors {
            return self.add_rows(&[(item, weight)], sums);
        }
        let row = self.row(item)?;
        sums.iter_mut().zip(row.iter()).for_each(|(sum, &value)| *sum += weight * f64::from(value));
        Ok(())
    }

    /// Adds many weighted rows, on all threads and in a fixed order.
    pub(super) fn add_rows(&self, changes: &[(usize, f64)], sums: &mut [f64]) -> Result<()> {
        const PARTS: usize = 8;
        let sum_of = |changes: &[(usize, f64)]| {
            let (mut sums, mut rows) =
                (vec![0.0; self.size()], vec![0.0; ROWS_AT_ONCE.min(changes.len()) * self.size()]);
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
