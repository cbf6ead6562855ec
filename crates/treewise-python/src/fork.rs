//! Keeping jobs and forks apart, since a child would inherit the locks that a job holds on the table of
//! labels.
//!
//! The hooks are registered as they are: a wrapper in Python could be cut short by a pending Ctrl-C.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

/// Python ignores what a fork's hooks raise, so Ctrl-C is sent again once they have all run.
const SECONDS_FOR_HOOKS: f64 = 0.1;
const INTERRUPTED_STATUS: i32 = 130;

static RUNNING: AtomicUsize = AtomicUsize::new(0);
static FORKS_WAITING: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static FORK_INTERRUPTED: Cell<bool> = const { Cell::new(false) };
}

/// Counts a job for as long as it lives.
pub(crate) struct Running;

impl Running {
    pub(crate) fn start(py: Python<'_>) -> PyResult<Self> {
        wait_for_zero(py, &FORKS_WAITING)?;
        RUNNING.fetch_add(1, SeqCst);
        Ok(Self)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}

/// Both counters rise only under the GIL, so a zero stands until the caller lets go of it.
fn wait_for_zero(py: Python<'_>, counter: &AtomicUsize) -> PyResult<()> {
    while counter.load(SeqCst) > 0 {
        py.detach(|| thread::sleep(Duration::from_millis(1)));
        py.check_signals()?;
    }
    Ok(())
}

/// Waits for other threads' jobs, or for Ctrl-C.
#[pyfunction]
pub(crate) fn before_fork(py: Python<'_>) {
    FORKS_WAITING.fetch_add(1, SeqCst);
    while let Err(raised) = wait_for_zero(py, &RUNNING) {
        if raised.is_instance_of::<PyKeyboardInterrupt>(py) {
            return FORK_INTERRUPTED.set(true);
        }
        raised.write_unraisable(py, None);
    }
}

#[pyfunction]
pub(crate) fn after_fork_in_parent(py: Python<'_>) -> PyResult<()> {
    let _ = FORKS_WAITING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    if FORK_INTERRUPTED.take() {
        let (signal, threading) = (py.import("signal")?, py.import("threading")?);
        let target = (threading.call_method0("get_ident")?, signal.getattr("SIGINT")?);
        let timer = (SECONDS_FOR_HOOKS, signal.getattr("pthread_kill")?, target);
        threading.call_method1("Timer", timer)?.call_method0("start")?;
    }
    Ok(())
}

/// A hook cannot call off a fork, so the child of an interrupted one ends as if Ctrl-C had reached it.
#[pyfunction]
pub(crate) fn after_fork_in_child(py: Python<'_>) -> PyResult<()> {
    if FORK_INTERRUPTED.take() {
        py.import("os")?.call_method1("_exit", (INTERRUPTED_STATUS,))?;
    }
    // It has none of the other threads that were waiting to fork.
    FORKS_WAITING.store(0, SeqCst);
    Ok(())
}
