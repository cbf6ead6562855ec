//! Long runs on several threads: sharing out the jobs, and watching or stopping them.

mod jobs;
mod map;
mod pipeline;
mod progress;

pub use jobs::{in_order, map_in_pools};
pub use map::{batches, map, try_map};
pub use pipeline::{Outlet, pipeline};
pub use progress::Progress;
