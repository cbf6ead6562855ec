//! The limits on the process's memory, and how much of each it has used.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, OnceLock};

use sysinfo::{MemoryRefreshKind, Process, ProcessRefreshKind, ProcessesToUpdate, RefreshKind, System};

/// The user's budget, or 0.
static CHOSEN: AtomicUsize = AtomicUsize::new(0);
static ALLOCATOR: OnceLock<Allocator> = OnceLock::new();

static MACHINE: LazyLock<Option<Limit>> = LazyLock::new(|| {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    Limit::of_system(System::new_with_specifics(ram).ok()?.total_memory(), "90% of the machine's")
});
static CONTAINER: LazyLock<Option<Limit>> = LazyLock::new(|| {
    Limit::of_system(of_process(Process::cgroup_limits)??.total_memory, "90% of the container's limit")
});

/// What a program knows of an allocator that holds more than is in use.
#[derive(Clone, Copy, Debug)]
pub struct Allocator {
    /// Gives freed memory back to the system.
    pub purge: fn(),
    /// The address space that it has mapped ahead, and can still hand out.
    pub spare: fn() -> usize,
}

/// Keeps what the `allocator` holds in reserve from counting as used.
pub fn set_allocator(allocator: Allocator) {
    ALLOCATOR.get_or_init(|| allocator);
}

/// Sets the bytes that the whole process may take; `None` leaves that to the system's limits, which always hold.
pub fn set_budget(bytes: Option<usize>) {
    CHOSEN.store(bytes.map_or(0, |bytes| bytes.max(1)), Relaxed);
}

/// What [`set_budget`] was given.
pub fn chosen() -> Option<usize> {
    Some(CHOSEN.load(Relaxed)).filter(|&bytes| bytes > 0)
}

/// The bytes that the whole process may take: 90% of the least of the machine's memory, the container's
/// limit, `ulimit -v` and `ulimit -d`, unless [`set_budget`] gave less.
pub fn budget() -> usize {
    on_resident().into_iter().chain(on_mapped()).map(|limit| limit.bytes).min().unwrap_or(usize::MAX)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub(super) bytes: usize,
    pub(super) origin: &'static str,
}

impl Limit {
    const NONE: Self = Self { bytes: usize::MAX, origin: "no limit" };

    /// A tenth is left for what is too small to ask, and for what the allocator wastes.
    fn of_system(bytes: u64, origin: &'static str) -> Option<Self> {
        let bytes = usize::try_from(bytes / 10 * 9).ok()?;
        (bytes > 0).then_some(Self { bytes, origin })
    }
}

/// The lowest limit on the memory that is in use.
fn on_resident() -> Option<Limit> {
    let chosen = chosen().map(|bytes| Limit { bytes, origin: "as set by --memory or set_budget" });
    [chosen, *MACHINE, *CONTAINER].into_iter().flatten().min_by_key(|limit| limit.bytes)
}

/// The lowest limit on the address space. A program may change these as it runs.
#[cfg(unix)]
fn on_mapped() -> Option<Limit> {
    use rlimit::{INFINITY, Resource};

    let limit = |(resource, origin): (Resource, _)| {
        Limit::of_system(resource.get_soft().ok().filter(|&bytes| bytes != INFINITY)?, origin)
    };
    let kinds = [(Resource::AS, "90% of ulimit -v"), (Resource::DATA, "90% of ulimit -d")];
    kinds.into_iter().filter_map(limit).min_by_key(|limit| limit.bytes)
}

#[cfg(not(unix))]
fn on_mapped() -> Option<Limit> {
    None
}

/// The limit that has the least left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub(super) limit: Limit,
    pub(super) free: usize,
}

impl Room {
    pub(super) fn now() -> Self {
        let sizes = |process: &Process| [process.memory(), process.virtual_memory()];
        let [resident, mapped] = of_process(sizes).unwrap_or_default().map(|bytes| bytes as usize);
        let less = |limit: Limit, used| Self { limit, free: limit.bytes.saturating_sub(used) };
        let spare = || ALLOCATOR.get().map_or(0, |allocator| (allocator.spare)());
        let in_use = less(on_resident().unwrap_or(Limit::NONE), resident);
        let in_mapped = on_mapped().map(|limit| less(limit, mapped.saturating_sub(spare())));
        in_mapped.filter(|room| room.free < in_use.free).unwrap_or(in_use)
    }

    /// Before a refusal, since freed memory counts as used until the allocator gives it back.
    pub(super) fn after_purge() -> Self {
        ALLOCATOR.get().inspect(|allocator| (allocator.purge)());
        Self::now()
    }
}

/// It keeps nothing between calls, as a forked child is another process.
fn of_process<T>(read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map(read)
}
