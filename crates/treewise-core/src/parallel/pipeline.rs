//! An ordered, bounded pipeline, for input that may be endless or slow to come.
//!
//! One thread reads, a pool works, and the caller writes. So a result is written while the next item is
//! still awaited, on any number of threads.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread;

use rayon::ThreadPoolBuilder;

use crate::{Error, Result};

/// Enough that one long job leaves no thread idle.
const AHEAD_PER_THREAD: usize = 16;

enum Output<U> {
    Part(U),
    Last(Result<U>),
}

/// Where a job sends the parts of a result that is too large to hold.
pub struct Outlet<U> {
    outputs: SyncSender<Output<U>>,
    /// Closed once all earlier results are consumed.
    turn: Receiver<()>,
}

impl<U> Outlet<U> {
    /// Waits until all earlier results are consumed. From then on, the job waits for no other.
    pub fn wait_for_turn(&self) {
        let _ = self.turn.recv();
    }

    /// Hands on a part, in the job's turn. [`Error::Cancelled`] says that the run has ended.
    pub fn send(&self, part: U) -> Result<()> {
        self.wait_for_turn();
        self.outputs.send(Output::Part(part)).map_err(|_| Error::Cancelled)
    }
}

/// `None` ends a worker.
type Task<T, U> = Option<(T, Outlet<U>)>;

/// Ends the workers, also in a panic.
struct Dismissal<'a, T, U> {
    tasks: Sender<Task<T, U>>,
    workers: usize,
    has_ended: &'a AtomicBool,
}

impl<T, U> Drop for Dismissal<'_, T, U> {
    fn drop(&mut self) {
        self.has_ended.store(true, Relaxed);
        (0..self.workers).for_each(|_| drop(self.tasks.send(None)));
    }
}

/// Runs `job` on each item that `produce` feeds in, on as many threads as the current pool has, and hands the
/// results to `consume` in order, on this thread. Feeding waits while 16 items a thread are under way.
///
/// The earliest error ends the run. A `produce` that is then waiting for input is left behind, and gets
/// [`Error::Cancelled`] when it next feeds an item.
pub fn pipeline<T: Send + 'static, U: Send + 'static, E: From<Error>>(
    produce: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()> + Send + 'static,
    job: impl Fn(T, &Outlet<U>) -> Result<U> + Sync,
    mut consume: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let cannot_start = |cause: String| Error::Data(format!("cannot start the threads: {cause}"));
    let workers = rayon::current_num_threads();
    let pool = ThreadPoolBuilder::new().num_threads(workers).build();
    let pool = pool.map_err(|cause| cannot_start(cause.to_string()))?;

    let (tasks, queue) = mpsc::channel::<Task<T, U>>();
    let (tickets, in_order) = mpsc::sync_channel(AHEAD_PER_THREAD * workers);
    let (queue, has_ended) = (Mutex::new(queue), AtomicBool::new(false));
    let dismissal = Dismissal { tasks: tasks.clone(), workers, has_ended: &has_ended };
    let mut feed = move |item| {
        let ((outputs, results), (notice, turn)) = (mpsc::sync_channel(1), mpsc::channel());
        tickets.send((notice, results)).map_err(|_| Error::Cancelled)?;
        tasks.send(Some((item, Outlet { outputs, turn }))).map_err(|_| Error::Cancelled)
    };
    let producer = thread::Builder::new().spawn(move || produce(&mut feed));
    let producer = producer.map_err(|cause| cannot_start(cause.to_string()))?;

    let next_task = || queue.lock().unwrap_or_else(PoisonError::into_inner).recv().ok().flatten();
    pool.in_place_scope(|scope| {
        let _dismissal = dismissal;
        scope.spawn_broadcast(|_, _| {
            while let Some((item, outlet)) = next_task().filter(|_| !has_ended.load(Relaxed)) {
                let _ = outlet.outputs.send(Output::Last(job(item, &outlet)));
            }
        });
        for (notice, results) in in_order {
            drop(notice);
            // Without a last output the job has panicked, which the scope passes on.
            loop {
                match results.recv().map_err(|_| Error::Cancelled)? {
                    Output::Part(part) => consume(part)?,
                    Output::Last(last) => break consume(last?)?,
                }
            }
        }
        Ok::<(), E>(())
    })?;
    Ok(producer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?)
}
