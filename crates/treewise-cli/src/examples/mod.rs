//! The commands on examples: `gram`, `similar`, `train`, `predict` and `explain`.

mod comparing;
mod data;
pub(crate) mod explain;
mod flags;
pub(crate) mod gram;
mod learning;
mod measures;
pub(crate) mod predict;
mod run_files;
pub(crate) mod similar;
pub(crate) mod train;
