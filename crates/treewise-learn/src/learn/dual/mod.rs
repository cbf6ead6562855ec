//! Learners that see the examples only through a Gram matrix, and weigh each of them.

mod coordinate;
mod decision;
mod machine;
mod ridge;
mod rows;
mod svm;

pub(crate) use coordinate::solve_without_bias;
pub(crate) use decision::{Constraint, Decision};
pub(crate) use machine::KernelMachine;
pub(crate) use ridge::solve_ridge;
pub(crate) use rows::Rows;
pub(crate) use svm::solve_with_bias;
