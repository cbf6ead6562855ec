//! Ways to run jobs side by side that rayon does not offer.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use rayon::{ThreadPoolBuilder, Yield};

use crate::{Error, Result};

/// Runs `job` on `0..count`, with the current pool's number of threads divided among the jobs.
///
/// Each running job has a thread pool of its own. In a common pool, a thread that waits within one job would
/// take up another, and the first job's clock would count both.
pub fn map_in_pools<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let threads = rayon::current_num_threads();
    let pools = count.min(threads);
    if pools <= 1 {
        return (0..count).map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let run_pool = |number: usize| {
        let pool = ThreadPoolBuilder::new().num_threads((threads + number) / pools).build();
        let pool = pool.map_err(|cause| Error::setting("threads", format!("cannot start: {cause}")))?;
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        let done = pool.install(|| indices.map(|index| Ok((index, job(index)?))).collect::<Result<Vec<_>>>());
        done.inspect_err(|_| next.store(count, Relaxed))
    };
    std::thread::scope(|scope| {
        let running: Vec<_> = (0..pools).map(|number| scope.spawn(move || run_pool(number))).collect();
        let mut results = BTreeMap::new();
        for pool in running {
            results.extend(pool.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(results.into_values().collect())
    })
}

/// Runs `job` on `0..count` on all threads, and hands the results to `consume` in order on this one.
/// At most `ahead` results wait, and no thread waits for a batch to end.
pub fn in_order<T: Send, E>(
    count: usize,
    ahead: usize,
    job: impl Fn(usize) -> T + Sync,
    mut consume: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let (job, mut indices, mut pending) = (&job, 0..count, VecDeque::new());
    rayon::in_place_scope_fifo(|scope| {
        loop {
            for index in indices.by_ref().take(ahead - pending.len()) {
                let (sender, receiver) = mpsc::channel();
                scope.spawn_fifo(move |_| drop(sender.send(job(index))));
                pending.push_back(receiver);
            }
            let Some(oldest) = pending.pop_front() else { return Ok(()) };
            let mut result = oldest.try_recv().ok();
            while result.is_none() && rayon::yield_now() == Some(Yield::Executed) {
                result = oldest.try_recv().ok();
            }
            // Without a result the job has panicked, which the scope passes on.
            let Some(result) = result.or_else(|| oldest.recv().ok()) else { return Ok(()) };
            consume(result)?;
        }
    })
}
