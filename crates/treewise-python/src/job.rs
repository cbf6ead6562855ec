//! Running work outside the GIL, while the calling thread watches for Ctrl-C and shows progress.
//!
//! Each job starts its threads and ends them. So `n_jobs` holds for one call, and a forked
//! child inherits no pool whose threads are gone.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;
use treewise_core::settings::MAX_THREADS;
use treewise_core::{Error, Fault, Progress, Result};

use crate::errors::{bad_setting, exception, warn};
use crate::fork::Running;

const TICK: Duration = Duration::from_millis(100);
/// How long an interrupted job gets to stop. After that it winds down in the background.
const GRACE: Duration = Duration::from_secs(1);

/// The pair `(n_jobs, progress)`.
#[derive(FromPyObject)]
pub(crate) struct Job<'py>(Bound<'py, PyAny>, Bound<'py, PyAny>);

/// What the work can tell the calling thread.
#[derive(Default)]
pub(crate) struct Context {
    pub(crate) progress: Progress,
    warnings: Mutex<Vec<String>>,
}

impl Context {
    pub(crate) fn warn(&self, messages: impl IntoIterator<Item = impl Display>) {
        let messages: Vec<String> = messages.into_iter().map(|message| message.to_string()).collect();
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).extend(messages);
    }

    pub(crate) fn warn_skipped(&self, faults: &[Fault]) {
        self.warn(faults.iter().map(|fault| format!("skipped {fault}")));
    }
}

impl<'py> Job<'py> {
    /// For short work, which may still use the thread pool or wait for a disk.
    pub(crate) fn quiet(py: Python<'py>) -> Self {
        Self(py.None().into_bound(py), py.None().into_bound(py))
    }

    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    /// `title` serves until the work names a stage; work without one shows no progress.
    pub(crate) fn run<T: Send + 'static>(
        &self,
        title: &str,
        work: impl FnOnce(&Context) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (py, threads, context) = (self.py(), self.threads()?, Arc::new(Context::default()));
        // Dropping the sender tells that the work has ended, also by a panic.
        let (sender, mut ended) = mpsc::channel::<()>();
        let (shared, running) = (context.clone(), Running::start(py)?);
        let worker = thread::Builder::new().spawn(move || {
            let _guards = (running, sender);
            in_pool(threads, || work(&shared))
        })?;
        let mut is_downloading = false;
        let mut watch = || loop {
            let has_ended = wait(py, &mut ended, TICK);
            py.check_signals()?;
            is_downloading = self.announce(&context.progress, is_downloading)?;
            self.show(title, &context.progress, has_ended)?;
            if has_ended {
                return Ok::<_, PyErr>(());
            }
        };
        if let Err(interruption) = watch() {
            context.progress.cancel();
            wait(py, &mut ended, GRACE);
            return Err(interruption);
        }
        let outcome = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
        let warnings = std::mem::take(&mut *context.warnings.lock().unwrap_or_else(PoisonError::into_inner));
        warnings.iter().try_for_each(|message| warn(py, message))?;
        outcome.map_err(|error| exception(py, error))
    }

    /// 0 leaves the number to rayon. Negative numbers count back from the cores, as in scikit-learn.
    fn threads(&self) -> PyResult<usize> {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        match self.0.extract::<Option<isize>>() {
            Ok(None) => Ok(0),
            Ok(Some(count @ 1..)) if count.unsigned_abs() <= MAX_THREADS => Ok(count.unsigned_abs()),
            Ok(Some(back @ ..=-1)) => Ok((cores() + 1).saturating_add_signed(back).max(1)),
            _ => {
                let cause =
                    format!("must be None, negative or from 1 to {MAX_THREADS}, not {}", self.0.repr()?);
                Err(bad_setting(self.py(), "n_jobs", &cause))
            }
        }
    }

    /// A download is shown even without `progress`. Says whether its line is still open.
    fn announce(&self, progress: &Progress, was_downloading: bool) -> PyResult<bool> {
        let (announcements, stage) = (progress.take_announcements(), progress.stage());
        if was_downloading && (!announcements.is_empty() || !stage.starts_with("downloading")) {
            self.write("\n")?;
        }
        announcements.iter().try_for_each(|message| self.write(&format!("treewise: {message}\n")))?;
        let is_downloading = stage.starts_with("downloading");
        if is_downloading {
            self.write_share(&stage, (progress.done(), progress.planned()), "")?;
        }
        Ok(is_downloading)
    }

    fn write_share(&self, stage: &str, (done, total): (u64, u64), ending: &str) -> PyResult<()> {
        let line = format!("{stage}: {}%", (100 * done).checked_div(total).unwrap_or(100));
        self.write(&format!("\r{line:<50}{ending}"))
    }

    fn write(&self, text: &str) -> PyResult<()> {
        let stream = self.py().import("sys")?.getattr("stderr")?;
        stream.call_method1("write", (text,))?;
        stream.call_method0("flush").map(drop)
    }

    fn show(&self, title: &str, progress: &Progress, has_ended: bool) -> PyResult<()> {
        let (stage, done) = (progress.stage(), progress.done());
        // Early stopping leaves work undone.
        let total = if has_ended { done } else { progress.planned().max(done) };
        let stage = if stage.is_empty() { title } else { &stage };
        if title.is_empty() || (total == 0 && !has_ended) {
            return Ok(());
        }
        if self.1.is_callable() {
            return self.1.call1((stage, done, total)).map(drop);
        }
        if self.1.is_truthy()? {
            self.write_share(stage, (done, total), if has_ended { "\n" } else { "" })?;
        }
        Ok(())
    }
}

/// Whether the work has ended within `time`.
fn wait(py: Python<'_>, ended: &mut Receiver<()>, time: Duration) -> bool {
    py.detach(move || ended.recv_timeout(time) != Err(RecvTimeoutError::Timeout))
}

fn in_pool<T: Send>(threads: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let mut members = Vec::new();
    let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|member| {
        thread::Builder::new().spawn(|| member.run()).map(|handle| members.push(handle))
    });
    let refusal = |cause| Error::setting("n_jobs", format!("cannot be started: {cause}"));
    let outcome = pool.build().map_err(refusal)?.install(work);
    // A thread that is still ending may hold a lock of the allocator, which a fork would copy.
    members.into_iter().for_each(|member| drop(member.join()));
    outcome
}
