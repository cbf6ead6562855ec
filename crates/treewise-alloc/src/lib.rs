//! The global allocator of the command and the Python package.
//!
//! It has a crate of its own because the command's crate is not optimised, and every allocation passes here.

use treewise_core::memory::{Allocator, set_allocator};

// It asks for huge pages, which spares the large tables of the learners many cache misses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells the budget of memory what mimalloc holds beyond what is in use. It maps 1 GiB at its start.
pub fn report_to_budget() {
    set_allocator(Allocator { purge: || mimalloc::collect(true), spare: || spare().unwrap_or(0) });
}

fn spare() -> Option<usize> {
    let figures: serde_json::Value = serde_json::from_str(&mimalloc::stats_json()?).ok()?;
    let current = |name: &str| usize::try_from(figures[name]["current"].as_u64()?).ok();
    current("reserved")?.checked_sub(current("committed")?)
}
