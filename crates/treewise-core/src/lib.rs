//! Trees, examples, their files, scores and pictures: what every other crate of treewise builds on.

pub mod draw;
mod error;
pub mod evalb;
pub mod example;
pub mod format;
pub mod lexical;
pub mod memory;
pub mod numeric;
pub mod parallel;
pub mod score;
pub mod settings;
pub mod tree;

pub use error::{Error, Fault, Place, Result};
pub use parallel::Progress;

/// `Debug` by name alone, for a type too large to show. Parameters and their bounds follow in square brackets.
#[macro_export]
macro_rules! opaque_debug {
    ($name:ident $(<$($argument:tt),*>)? $(, [$($bounds:tt)*])?) => {
        impl<$($($bounds)*)?> std::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}
