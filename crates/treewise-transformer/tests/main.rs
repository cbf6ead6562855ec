//! The tests are one program, so that they are linked once.

mod agreement;
mod faults;
mod invariance;
