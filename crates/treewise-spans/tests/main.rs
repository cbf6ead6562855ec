//! The tests are one program, so that they are linked once.

mod files;
mod learning;
