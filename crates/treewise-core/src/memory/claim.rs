//! Sharing the budget among jobs that run side by side.
//!
//! A job that finds too little room beside the others has its turn alone, and only then can it be refused. So
//! the number of threads changes no result. A thread waits only while it has no turn, which rules out deadlock.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::limits::Room;
use super::{Shortage, unasked};

/// Large jobs hold this together, or one holds it alone.
static TURNS: RwLock<()> = RwLock::new(());
/// The sum of their claims.
static CLAIMED: AtomicUsize = AtomicUsize::new(0);
/// The sum of all that have ended, which wraps around. A job's result may outlive its claim.
static ENDED: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static JOB: RefCell<Job> = RefCell::default();
}

/// Memory that this thread is about to use, or is using, until the claim is dropped.
///
/// A thread must not wait for others, as in a parallel loop, while it has a claim: they may be waiting for it.
#[derive(Debug, Default)]
pub struct Claim {
    bytes: usize,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Claim {
    /// Claims so many `bytes`. If the thread has no other claim, it waits for other jobs rather than fail.
    pub fn new(bytes: usize) -> Result<Self, Shortage> {
        let mut claim = Self::default();
        claim.grow_to(bytes).map(|()| claim)
    }

    /// Raises the claim to so many `bytes`. It cannot wait, so the job must run within [`share`].
    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Shortage> {
        if bytes > self.bytes {
            JOB.with_borrow_mut(|job| job.take(bytes - self.bytes))?;
            self.bytes = bytes;
        }
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        JOB.with_borrow_mut(|job| job.give_back(self.bytes));
    }
}

/// Runs a `job` whose claims grow. If one of them fails beside other jobs, it runs again once those have ended.
pub fn share<T>(mut job: impl FnMut() -> T) -> T {
    if JOB.with_borrow(|job| job.bytes > 0 || job.is_shared) {
        return job();
    }
    let _scope = Scope::enter();
    let outcome = job();
    if !JOB.with_borrow(|job| job.was_crowded) {
        return outcome;
    }
    drop(outcome);
    JOB.with_borrow_mut(Job::wait_to_be_alone);
    job()
}

/// Ends a shared job, also in a panic.
struct Scope;

impl Scope {
    fn enter() -> Self {
        JOB.with_borrow_mut(|job| (job.is_shared, job.was_crowded, job.unasked) = (true, false, unasked()));
        Self
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        JOB.with_borrow_mut(|job| {
            (job.is_shared, job.was_crowded) = (false, false);
            job.give_back(0);
        });
    }
}

/// The claims of one thread.
#[derive(Default)]
struct Job {
    bytes: usize,
    /// Up to this, it needs no turn.
    unasked: usize,
    /// Its part of [`CLAIMED`].
    counted: usize,
    turn: Option<Turn>,
    is_shared: bool,
    was_crowded: bool,
}

struct Turn {
    /// As it was when the turn began.
    room: Room,
    /// [`ENDED`] at that time, and this job's own part since.
    ended: usize,
    _together: Option<RwLockReadGuard<'static, ()>>,
    alone: Option<RwLockWriteGuard<'static, ()>>,
}

impl Turn {
    fn together() -> Self {
        let guard = TURNS.read().unwrap_or_else(PoisonError::into_inner);
        Self { ended: ENDED.load(Relaxed), room: Room::now(), _together: Some(guard), alone: None }
    }

    fn alone() -> Self {
        let guard = TURNS.write().unwrap_or_else(PoisonError::into_inner);
        Self { ended: ENDED.load(Relaxed), room: Room::after_purge(), _together: None, alone: Some(guard) }
    }
}

impl Job {
    fn take(&mut self, more: usize) -> Result<(), Shortage> {
        if self.bytes == 0 && !self.is_shared {
            self.unasked = unasked();
        }
        let needed = self.bytes.saturating_add(more);
        while needed > self.unasked.max(self.counted) {
            let turn = self.turn.get_or_insert_with(Turn::together);
            let (room, is_alone, extra) = (turn.room, turn.alone.is_some(), needed - self.counted);
            let may_fit_alone = !is_alone && needed <= room.limit.bytes;
            let free = room.free.saturating_sub(ENDED.load(Relaxed).wrapping_sub(turn.ended));
            let add = |sum: usize| sum.checked_add(extra).filter(|&sum| sum <= free);
            if CLAIMED.fetch_update(Relaxed, Relaxed, add).is_ok() {
                self.counted = needed;
            } else if may_fit_alone && self.bytes == 0 {
                self.wait_to_be_alone();
            } else {
                self.was_crowded |= may_fit_alone;
                self.give_back(0);
                return Err(Shortage { needed, room });
            }
        }
        self.bytes = needed;
        Ok(())
    }

    fn wait_to_be_alone(&mut self) {
        // Or it would wait for itself.
        self.turn = None;
        self.turn = Some(Turn::alone());
    }

    fn give_back(&mut self, bytes: usize) {
        self.bytes -= bytes;
        if let Some(turn) = self.turn.as_mut().filter(|_| self.counted > self.bytes) {
            let ended = self.counted - self.bytes;
            ENDED.fetch_add(ended, Relaxed);
            CLAIMED.fetch_sub(ended, Relaxed);
            (turn.ended, self.counted) = (turn.ended.wrapping_add(ended), self.bytes);
        }
        if self.bytes == 0 && !self.is_shared {
            self.turn = None;
        }
    }
}
