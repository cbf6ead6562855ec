//! The global allocator of the command and the Python package.
//!
//! It has a crate of its own because the command's crate is not optimised, and every allocation passes here.

// It asks for huge pages, which spares the large tables of the learners many cache misses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
