//! Running timed jobs side by side.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::ThreadPoolBuilder;

use crate::{Error, Result};

/// Runs `job` on `0..count`, with the current pool's number of threads divided among the jobs.
///
/// Each lane has a pool of its own. In a common pool, a thread that waits within one job would
/// take up another, and the first job's clock would count both.
pub(crate) fn map_in_lanes<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let threads = rayon::current_num_threads();
    let lanes = count.min(threads);
    if lanes <= 1 {
        return (0..count).map(job).collect();
    }
    let next = AtomicUsize::new(0);
    let run_lane = |lane: usize| {
        let pool = ThreadPoolBuilder::new().num_threads((threads + lane) / lanes).build();
        let pool = pool
            .map_err(|cause| Error::Setting { name: "threads", cause: format!("cannot start: {cause}") })?;
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&index| index < count);
        let done = pool.install(|| indices.map(|index| Ok((index, job(index)?))).collect::<Result<Vec<_>>>());
        done.inspect_err(|_| next.store(count, Relaxed))
    };
    let mut results = Vec::new();
    std::thread::scope(|scope| {
        let running: Vec<_> = (0..lanes).map(|lane| scope.spawn(move || run_lane(lane))).collect();
        for lane in running {
            results.extend(lane.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok::<_, Error>(())
    })?;
    results.sort_by_key(|(index, _)| *index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
