//! The budget of memory, which is the whole process's.
//!
//! A failed allocation aborts the process, and so does a container that it outgrows. So whatever grows with
//! the input asks first:
//!
//! | For | Call |
//! |---|---|
//! | What one thread is about to build, in many pieces | [`check`] |
//! | One block, such as a matrix | [`reserve`] or [`check_block`] |
//! | The working memory of jobs that run side by side | [`Claim`], within [`share`] if it grows |
//! | A cache, which takes what there is | [`available`] |

mod claim;
mod limits;

use std::fmt;

pub use claim::{Claim, share};
use limits::Room;
pub use limits::{Allocator, budget, chosen, set_allocator, set_budget};

use crate::Error;

/// What the threads together may take without asking, as a part of the budget.
const UNASKED_PARTS: usize = 32;
/// Not even worth finding the limits for.
const TRIFLE: usize = 1 << 20;

/// More memory was asked for than the budget has left.
#[derive(Clone, Copy, Debug)]
pub struct Shortage {
    needed: usize,
    room: Room,
}

impl Shortage {
    /// The error "`what` needs 7.2 GB, and the budget of memory is …; `advice`".
    pub fn refusal(&self, what: impl fmt::Display, advice: &str) -> Error {
        Error::Data(format!("{what} {self}; {advice}"))
    }
}

/// The rest of a sentence whose subject is what needs the memory.
impl fmt::Display for Shortage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Room { limit, free } = self.room;
        let [needed, budget, left] = [self.needed, limit.bytes, free].map(size_text);
        let pieces = if self.needed <= free { " in one piece" } else { "" };
        write!(out, "needs {needed} or more{pieces}, and the budget of memory is {budget} ")?;
        write!(out, "({}), with {left} free", limit.origin)
    }
}

/// A size as a message gives it.
pub fn size_text(bytes: usize) -> String {
    match bytes.div_ceil(1_000_000) {
        megabytes @ ..10_000 => format!("{megabytes} MB"),
        megabytes => format!("{:.1} GB", megabytes as f64 / 1e3),
    }
}

/// What is left of the budget, after all that the process holds now.
pub fn available() -> usize {
    Room::after_purge().free
}

/// Whether the process can take so many more `bytes`. A small request costs no measurement.
pub fn check(bytes: usize) -> Result<(), Shortage> {
    if bytes <= TRIFLE || bytes <= unasked() || bytes <= Room::now().free {
        return Ok(());
    }
    let room = Room::after_purge();
    if bytes <= room.free { Ok(()) } else { Err(Shortage { needed: bytes, room }) }
}

/// Makes room for exactly so many `more` items. Under `ulimit -v`, what is free need not be in one piece, so
/// this is surer than [`check`].
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), Shortage> {
    if more <= items.capacity() - items.len() {
        return Ok(());
    }
    // The items may move, so the whole block is new.
    let needed = items.len().saturating_add(more).saturating_mul(size_of::<T>());
    check(needed)?;
    items.try_reserve_exact(more).map_err(|_| Shortage { needed, room: Room::now() })
}

/// Whether there is room for one block of so many `bytes`, which another library is about to allocate.
pub fn check_block(bytes: usize) -> Result<(), Shortage> {
    reserve(std::hint::black_box(&mut Vec::<u8>::new()), bytes)
}

/// What one thread may take without asking.
fn unasked() -> usize {
    // Outside a pool, rayon would start its global one to count the threads.
    let threads = rayon::current_thread_index().map_or(1, |_| rayon::current_num_threads());
    budget() / UNASKED_PARTS / threads
}
