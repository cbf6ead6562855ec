//! Watching and stopping a long run from another thread.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};

use crate::parallel::in_order;
use crate::{Error, Result};

/// Counters that a run updates and a front end polls. Work is counted in forests, rows or sentences.
#[derive(Debug, Default)]
pub struct Progress {
    stage: Mutex<String>,
    planned: AtomicU64,
    done: AtomicU64,
    cancelled: AtomicBool,
    announced: Mutex<Vec<String>>,
}

impl Progress {
    /// Counters at zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the run is doing now.
    pub fn stage(&self) -> String {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The work that this stage has finished.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The work that this stage expects in all. With early stopping it changes on the way.
    pub fn planned(&self) -> u64 {
        self.planned.load(Relaxed)
    }

    /// What the user should be told even if no progress is shown, such as a download. Each is given once.
    pub fn take_announcements(&self) -> Vec<String> {
        std::mem::take(&mut self.announced.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes the run end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// [`Error::Cancelled`] once [`cancel`](Self::cancel) has been called, for work of your own.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `job` on `0..count` on all threads, counting each as work, and hands the results to
    /// `consume` in order. Only a few results wait at a time.
    #[doc(hidden)]
    pub fn run_in_order<T: Send, E: From<Error>>(
        &self,
        count: usize,
        job: impl Fn(usize) -> T + Sync,
        mut consume: impl FnMut(usize, T) -> Result<(), E>,
    ) -> Result<(), E> {
        self.plan(count);
        let numbered = |number: usize| (number, job(number));
        in_order(count, 16 * rayon::current_num_threads(), numbered, |(number, result)| {
            consume(number, result)?;
            Ok(self.advance(1)?)
        })
    }

    /// The result of `job` for each item, computed on all threads, with a chance to stop after each.
    #[doc(hidden)]
    pub fn map<T: Sync, U: Send>(&self, items: &[T], job: impl Fn(&T) -> U + Sync) -> Result<Vec<U>> {
        self.plan(items.len());
        super::map::try_map(items, |item| {
            let result = job(item);
            self.advance(1).map(|()| result)
        })
    }

    #[doc(hidden)]
    pub fn begin(&self, stage: String) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = stage;
        self.planned.store(0, Relaxed);
        self.done.store(0, Relaxed);
    }

    #[doc(hidden)]
    pub fn announce(&self, message: String) {
        self.announced.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    }

    #[doc(hidden)]
    pub fn plan(&self, work: usize) {
        self.planned.fetch_add(work as u64, Relaxed);
    }

    #[doc(hidden)]
    pub fn unplan(&self, work: usize) {
        let _ =
            self.planned.fetch_update(Relaxed, Relaxed, |planned| Some(planned.saturating_sub(work as u64)));
    }

    #[doc(hidden)]
    pub fn advance(&self, work: usize) -> Result<()> {
        self.done.fetch_add(work as u64, Relaxed);
        self.check()
    }
}
