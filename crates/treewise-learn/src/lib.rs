//! Tree kernels, and the learners that classify, regress and rank trees.

pub mod kernel;
pub mod learn;
pub mod svm_light;
