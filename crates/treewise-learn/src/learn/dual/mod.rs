//! Learners that see the examples only through a Gram matrix, and weigh each of them.

mod constraint;
mod coordinate;
mod decision;
mod machine;
mod ridge;
mod rows;
mod svm;

pub(crate) use constraint::Constraint;
pub(crate) use coordinate::solve_without_bias;
pub(crate) use decision::Decision;
pub(crate) use machine::KernelMachine;
pub(crate) use ridge::Ridge;
pub(crate) use rows::Rows;
pub(crate) use svm::solve_with_bias;
