//! The tests are one program, so that they are linked once.

mod checks;
mod corpora;
mod model_files;
mod properties;
