//! The tests are one program, so that they are linked once.

mod common;
mod definitions;
mod drawings;
mod explain;
mod expressions;
mod gram;
mod kernel;
mod predictor;
mod solvers;
mod user_kernel;
