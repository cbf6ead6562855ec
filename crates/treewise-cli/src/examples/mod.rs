//! The commands on examples: `gram`, `train`, `predict` and `explain`.

mod explain;
mod flags;
mod gram;
mod learning;
mod measures;
mod predict;
mod run_files;
mod train;

pub(crate) use explain::Explain;
pub(crate) use gram::Gram;
pub(crate) use predict::Predict;
pub(crate) use train::Train;
