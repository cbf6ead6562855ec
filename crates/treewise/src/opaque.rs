//! `Debug` for the public types whose contents are too large to show.

/// Shows a type by its name alone. Its parameters and their bounds follow in square brackets.
macro_rules! opaque_debug {
    ($name:ident $(<$($argument:tt),*>)? $(, [$($bounds:tt)*])?) => {
        impl<$($($bounds)*)?> std::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

pub(crate) use opaque_debug;
