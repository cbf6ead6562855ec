//! Each example's most similar ones, exactly: among the candidates of a filter, or from one block of the Gram matrix at a time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use treewise_core::example::Example;
use treewise_core::{Error, Progress, Result, memory, parallel};

use super::index::BLOCK_SIZE;
use super::prefix_filter::PrefixFilter;
use super::{CompositeKernel, KernelIndex, Prepared};

/// What rounding may take from a similarity, so that copies still reach a threshold of 1.
const ROUNDING: f64 = 1e-10;
const ROWS_AT_ONCE: usize = 256;
/// Indexing a candidate takes about as long as so many values of a whole row.
const CANDIDATE_COST: usize = 400;
/// The neighbours between two checks of the memory.
const UNCHECKED: usize = 1 << 20;

/// Which neighbours are wanted. With both limits, each applies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbourhood {
    /// The most for each example.
    pub top: Option<usize>,
    /// The least similarity.
    pub threshold: Option<f64>,
}

/// A similar example. The more similar comes first, and of two equal ones the earlier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Among the examples that were searched.
    pub position: usize,
    /// The kernel's value.
    pub similarity: f64,
}

impl Eq for Neighbour {}

impl Ord for Neighbour {
    fn cmp(&self, other: &Self) -> Ordering {
        other.similarity.total_cmp(&self.similarity).then(self.position.cmp(&other.position))
    }
}

impl PartialOrd for Neighbour {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The best so far, with the worst of them on top.
#[derive(Clone)]
struct Nearest {
    /// What another must reach.
    floor: f64,
    heap: BinaryHeap<Neighbour>,
}

impl Nearest {
    /// Says whether it has grown.
    #[inline]
    fn offer(&mut self, position: usize, similarity: f64, top: usize) -> bool {
        similarity >= self.floor && self.admit(Neighbour { position, similarity }, top)
    }

    fn admit(&mut self, neighbour: Neighbour, top: usize) -> bool {
        let has_room = self.heap.len() < top;
        if has_room {
            self.heap.push(neighbour);
        } else if let Some(mut worst) = self.heap.peek_mut().filter(|worst| neighbour < **worst) {
            *worst = neighbour;
        }
        self.floor =
            self.heap.peek().filter(|_| self.heap.len() == top).map_or(self.floor, |worst| worst.similarity);
        has_room
    }
}

impl Neighbourhood {
    /// An error if it has no limit, or one out of range.
    pub fn check(&self) -> Result<()> {
        Error::check(self.top != Some(0), "top", "at least 1", 0)?;
        self.threshold
            .map_or(Ok(()), |least| Error::check(least.is_finite(), "threshold", "finite", least))?;
        if self.top.is_none() && self.threshold.is_none() {
            Err(Error::setting("top", "or threshold must be given"))
        } else {
            Ok(())
        }
    }

    /// For each of `examples`, its neighbours among `others` from the nearest on. Without those they are its fellows, and
    /// never itself.
    pub fn find(
        &self,
        kernel: &CompositeKernel,
        examples: &[Example],
        others: Option<&[Example]>,
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        self.find_in_blocks(kernel, (examples, others), (BLOCK_SIZE / 2, CANDIDATE_COST), progress)
    }

    #[doc(hidden)]
    pub fn find_in_blocks(
        &self,
        kernel: &CompositeKernel,
        (examples, others): (&[Example], Option<&[Example]>),
        (block_size, candidate_cost): (usize, usize),
        progress: &Progress,
    ) -> Result<Vec<Vec<Neighbour>>> {
        self.check()?;
        kernel.check_lengths(others.unwrap_or_default().iter().chain(examples))?;
        let (rows, others) =
            (kernel.prepare_all(examples)?, others.map(|others| kernel.prepare_all(others)).transpose()?);
        let (columns, is_square) = (others.as_ref().unwrap_or(&rows), others.is_none());
        let floor = self.threshold.map_or(f64::NEG_INFINITY, |least| least - ROUNDING * least.abs());
        let mut nearest = vec![Nearest { floor, heap: BinaryHeap::new() }; rows.len()];
        let (top, found) = (self.top.unwrap_or(usize::MAX), AtomicUsize::new(0));
        let search = Search { kernel, rows: &rows, columns, is_square, top, found, progress };
        let is_done = match PrefixFilter::new(kernel, columns, floor, columns.len() / candidate_cost) {
            Some(filter) => search.among_candidates(&filter, &mut nearest)?,
            None => vec![false; rows.len()],
        };
        search.by_blocks(block_size, &is_done, &mut nearest)?;
        Ok(parallel::map(nearest, |own| own.heap.into_sorted_vec()))
    }
}

/// A pair of fellows is computed once, in the row of the earlier.
struct Search<'a> {
    kernel: &'a CompositeKernel,
    rows: &'a [Prepared],
    columns: &'a [Prepared],
    is_square: bool,
    top: usize,
    /// The neighbours so far.
    found: AtomicUsize,
    progress: &'a Progress,
}

impl Search<'_> {
    /// Searches the rows that the `filter` leaves few candidates for, and tells which those are.
    fn among_candidates(&self, filter: &PrefixFilter<'_>, nearest: &mut [Nearest]) -> Result<Vec<bool>> {
        let compare = |row: usize| {
            let Some(mut columns) = filter.candidates(&self.rows[row])? else { return Ok::<_, Error>(None) };
            columns.retain(|&column| !self.is_square || column > row);
            let (candidates, mut values) = (
                Vec::from_iter(columns.iter().map(|&column| &self.columns[column])),
                vec![0.0; columns.len()],
            );
            KernelIndex::in_blocks(self.kernel, &candidates, BLOCK_SIZE).fill_rows(
                &[&self.rows[row]],
                0,
                &mut values,
            )?;
            Ok(Some((columns, values)))
        };
        let mut is_done = vec![false; self.rows.len()];
        self.progress.plan(self.rows.len());
        for rows in Vec::from_iter(0..self.rows.len()).chunks(ROWS_AT_ONCE) {
            let mut grown = 0;
            for (&row, compared) in rows.iter().zip(parallel::try_map(rows, |&row| compare(row))?) {
                is_done[row] = compared.is_some();
                for (column, value) in
                    compared.into_iter().flat_map(|(columns, values)| columns.into_iter().zip(values))
                {
                    grown += usize::from(nearest[row].offer(column, value, self.top));
                    grown += usize::from(self.is_square && nearest[column].offer(row, value, self.top));
                }
            }
            self.check_room(grown)?;
            self.progress.advance(rows.len())?;
        }
        Ok(is_done)
    }

    /// Searches the other rows.
    fn by_blocks(&self, block_size: usize, is_done: &[bool], nearest: &mut [Nearest]) -> Result<()> {
        let &Self { kernel, rows, columns, is_square, top, progress, .. } = self;
        let mut blocks = parallel::batches(columns.iter().map(Prepared::size), block_size);
        let height = |block: &std::ops::Range<usize>| if is_square { block.end } else { rows.len() };
        blocks.retain(|block| is_done[..height(block)].contains(&false));
        progress.plan(blocks.iter().map(height).sum());
        for block in blocks {
            let index = KernelIndex::in_blocks(kernel, &Vec::from_iter(&columns[block.clone()]), usize::MAX);
            let mirrored = nearest.get(block.clone()).filter(|_| is_square).unwrap_or_default();
            let mirrored = Vec::from_iter(
                mirrored.iter().map(|own| Nearest { floor: own.floor, heap: BinaryHeap::new() }),
            );
            let search = |mut mirrored: Vec<Nearest>, (chunk, nearest): (usize, &mut [Nearest])| {
                let (mut values, count) = (vec![0.0; block.len()], nearest.len());
                for (own, row) in
                    nearest.iter_mut().zip(chunk * ROWS_AT_ONCE..).filter(|(_, row)| !is_done[*row])
                {
                    index.fill_rows(&[&rows[row]], 0, &mut values)?;
                    let (first, mut grown) =
                        (if is_square { (row + 1).saturating_sub(block.start) } else { 0 }, 0);
                    for (&value, column) in values[first..].iter().zip(block.start + first..) {
                        grown += usize::from(own.offer(column, value, top));
                    }
                    for (other, &value) in mirrored.iter_mut().zip(&values).skip(first) {
                        grown += usize::from(other.offer(row, value, top));
                    }
                    self.check_room(grown)?;
                }
                progress.advance(count).map(|()| mirrored)
            };
            let chunks = nearest[..height(&block)].par_chunks_mut(ROWS_AT_ONCE).enumerate();
            for part in chunks.try_fold(|| mirrored.clone(), search).collect::<Result<Vec<_>>>()? {
                for (own, more) in nearest[block.start.min(rows.len())..].iter_mut().zip(part) {
                    more.heap
                        .into_iter()
                        .for_each(|neighbour| _ = own.offer(neighbour.position, neighbour.similarity, top));
                }
            }
        }
        Ok(())
    }

    fn check_room(&self, grown: usize) -> Result<()> {
        let before = self.found.fetch_add(grown, Relaxed);
        if before / UNCHECKED == (before + grown) / UNCHECKED {
            return Ok(());
        }
        memory::check(8 * UNCHECKED * size_of::<Neighbour>()).map_err(|shortage| {
            shortage.refusal("the list of neighbours", "raise the threshold, or ask for fewer")
        })
    }
}
