//! Learners that see the examples only through a Gram matrix, and weigh each of them.

mod active_set;
mod cholesky;
mod coordinate;
mod decision;
mod machine;
mod precision;
mod ridge;
mod rows;
mod smo;
mod svm;

pub(crate) use decision::{Constraint, Decision};
pub(crate) use machine::KernelMachine;
pub(crate) use precision::check_curvature;
pub(crate) use ridge::{Centering, solve_ridge};
pub(crate) use rows::Rows;
pub(crate) use svm::SvmProblem;
