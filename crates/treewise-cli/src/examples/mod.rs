//! The commands on examples: `gram`, `train`, `predict` and `explain`.

pub(crate) mod explain;
mod flags;
pub(crate) mod gram;
mod learning;
mod measures;
pub(crate) mod predict;
mod run_files;
pub(crate) mod train;
