//! Learners that weigh each example. All but the linear one see them only through a Gram matrix.

mod active_set;
mod cholesky;
mod coordinate;
mod decision;
pub(crate) mod linear;
mod machine;
mod precision;
mod ridge;
mod rows;
mod smo;
mod svm;
mod working_set;

pub(crate) use decision::{Constraint, Decision};
pub(crate) use machine::KernelMachine;
pub(crate) use precision::check_curvature;
pub(crate) use ridge::{Centering, solve_ridge};
pub(crate) use rows::Rows;
pub(crate) use svm::SvmProblem;
