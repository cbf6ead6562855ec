//! A parallel map that keeps the order of its items.
//!
//! Rayon's iterators are compiled anew for each closure, at some 10 kB of machine code each time. Here
//! they are compiled once, behind a trait object.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Runs that are short enough to balance jobs of uneven length, and long enough to hide the cost of a task.
const RUNS_PER_THREAD: usize = 64;

/// The result of `job` for each of the `items`, computed on all threads of the current pool.
pub fn map<T: Send, U: Send>(items: impl IntoIterator<Item = T>, job: impl Fn(T) -> U + Sync) -> Vec<U> {
    map_until(items, job, |_| false)
}

/// As [`map`], for a job that can fail. The error is the earliest item's, whatever the threads do.
pub fn try_map<T: Send, U: Send, E: Send>(
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    map_until(items, job, Result::is_err).into_iter().collect()
}

/// Cuts items of these `sizes` into batches, each of which ends once it has reached the `limit`.
pub fn batches(sizes: impl Iterator<Item = usize>, limit: usize) -> Vec<Range<usize>> {
    let (mut batches, mut filled) = (Vec::<Range<usize>>::new(), 0);
    for (number, size) in sizes.enumerate() {
        match batches.last_mut().filter(|_| filled < limit) {
            Some(batch) => (batch.end, filled) = (number + 1, filled + size),
            None => {
                batches.push(number..number + 1);
                filled = size;
            }
        }
    }
    batches
}

/// A result takes its item's place, so that a map needs no memory for both.
enum Slot<T, U> {
    Waiting(T),
    Running,
    Done(U),
}

/// Items after one that has failed may be left out.
fn map_until<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    job: impl Fn(T) -> U + Sync,
    has_failed: fn(&U) -> bool,
) -> Vec<U> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new(Slot::Waiting(item))).collect();
    run_until_failure(slots.len(), &|index| {
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        if let Slot::Waiting(item) = std::mem::replace(&mut *slot, Slot::Running) {
            *slot = Slot::Done(job(item));
        }
        matches!(&*slot, Slot::Done(result) if has_failed(result))
    });
    let result =
        |slot: Mutex<_>| if let Ok(Slot::Done(result)) = slot.into_inner() { Some(result) } else { None };
    slots.into_iter().map_while(result).collect()
}

fn run_until_failure(count: usize, fails: &(dyn Fn(usize) -> bool + Sync)) {
    let first_failure = AtomicUsize::new(count);
    let run_length = count.div_ceil(RUNS_PER_THREAD * rayon::current_num_threads());
    (0..count).into_par_iter().with_max_len(run_length).for_each(|index| {
        if index < first_failure.load(Relaxed) && fails(index) {
            first_failure.fetch_min(index, Relaxed);
        }
    });
}
