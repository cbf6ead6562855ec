//! The tests are one program, so that they are linked once.

mod common;
mod definitions;
mod drawings;
mod explain;
mod expressions;
mod feature_scales;
mod folds;
mod gram;
mod kernel;
mod linear;
mod neighbours;
mod predictor;
mod smoothing;
mod solvers;
mod target_units;
mod user_kernel;
mod weights;
