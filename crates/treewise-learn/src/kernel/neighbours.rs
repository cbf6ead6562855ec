//! Each example's most similar ones, exactly, from one block of the Gram matrix at a time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use treewise_core::example::Example;
use treewise_core::{Error, Progress, Result, memory, parallel};

use super::index::BLOCK_SIZE;
use super::{CompositeKernel, KernelIndex, Prepared};

/// What rounding may take from a similarity, so that copies still reach a threshold of 1.
const ROUNDING: f64 = 1e-10;
const ROWS_AT_ONCE: usize = 256;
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
        self.find_in_blocks(kernel, (examples, others), BLOCK_SIZE / 2, progress)
    }

    #[doc(hidden)]
    pub fn find_in_blocks(
        &self,
        kernel: &CompositeKernel,
        (examples, others): (&[Example], Option<&[Example]>),
        block_size: usize,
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
        let blocks = parallel::batches(columns.iter().map(Prepared::size), block_size);
        // A pair of fellows is computed once, in the row of the earlier.
        let height = |block: &std::ops::Range<usize>| if is_square { block.end } else { rows.len() };
        progress.plan(blocks.iter().map(height).sum());
        for block in blocks {
            let index = KernelIndex::in_blocks(kernel, &Vec::from_iter(&columns[block.clone()]), usize::MAX);
            let mirrored = nearest.get(block.clone()).filter(|_| is_square).unwrap_or_default();
            let mirrored = Vec::from_iter(
                mirrored.iter().map(|own| Nearest { floor: own.floor, heap: BinaryHeap::new() }),
            );
            let search = |mut mirrored: Vec<Nearest>, (chunk, nearest): (usize, &mut [Nearest])| {
                let (mut values, count) = (vec![0.0; block.len()], nearest.len());
                for (own, row) in nearest.iter_mut().zip(chunk * ROWS_AT_ONCE..) {
                    index.fill_rows(&[&rows[row]], 0, &mut values)?;
                    let (first, mut grown) =
                        (if is_square { (row + 1).saturating_sub(block.start) } else { 0 }, 0);
                    for (&value, column) in values[first..].iter().zip(block.start + first..) {
                        grown += usize::from(own.offer(column, value, top));
                    }
                    for (other, &value) in mirrored.iter_mut().zip(&values).skip(first) {
                        grown += usize::from(other.offer(row, value, top));
                    }
                    check_room(found.fetch_add(grown, Relaxed), grown)?;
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
        Ok(parallel::map(nearest, |own| own.heap.into_sorted_vec()))
    }
}

fn check_room(before: usize, grown: usize) -> Result<()> {
    if before / UNCHECKED == (before + grown) / UNCHECKED {
        return Ok(());
    }
    memory::check(8 * UNCHECKED * size_of::<Neighbour>()).map_err(|shortage| {
        shortage.refusal("the list of neighbours", "raise the threshold, or ask for fewer")
    })
}
