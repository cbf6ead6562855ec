//! Settings that are declared once, with their defaults, ranges, help and names.
//!
//! The macro [`settings!`](crate::settings!) declares a struct, and [`choices!`](crate::choices!) an enum. The
//! command builds its flags from [`Declared::settings`], and Python takes its keywords and defaults from there.

mod range;
mod setting;
mod value;

pub use range::{DECAY, POSITIVE, Range};
pub use setting::{Declared, Setting};
pub use value::{Choice, Kind, Value};

// The defaults and limits of arguments that belong to no struct of settings.
pub const DEFAULT_SEED: u64 = 0;
/// Of a paired bootstrap.
pub const DEFAULT_SAMPLES: usize = 10_000;
pub const MAX_SAMPLES: usize = 10_000_000;
/// The fragments and training examples in an explanation.
pub const DEFAULT_TOP: usize = 10;
/// The partial trees that are shown after the best one, at each word.
pub const DEFAULT_RIVALS: u16 = 2;
/// The trees that are sampled from a grammar.
pub const DEFAULT_DRAWS: usize = 10;
/// The longest k-best list.
pub const MAX_PARSES: usize = 1_000_000;
pub const MAX_THREADS: usize = 1024;

/// Declares a struct of settings with its `Default`, and implements [`Declared`] for it.
///
/// Each field is followed by `= default`. One that is marked `#[setting]` also gets a flag and a Python keyword
/// of its name, and the first paragraph of its documentation is the flag's help. The mark can list calls of
/// the methods of [`Setting`], as in `#[setting(within(1, 100), flag("cv"))]`.
///
/// A struct that is stored in model files needs `#[serde(default)]`, so that files from before a new field still
/// open. If the new field's default is not the old behaviour, give it a `#[serde(default = "…")]` that is.
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {$(
            $(#[doc = $doc:literal])*
            $(#[setting $(($($method:ident $arguments:tt),*))?])?
            $(#[serde $serde:tt])?
            $field_visibility:vis $field:ident: $type:ty = $default:expr,
        )*}
    ) => {
        $(#[$attribute])*
        #[non_exhaustive]
        $visibility struct $name {$(
            $(#[doc = $doc])*
            $(#[serde $serde])?
            $field_visibility $field: $type,
        )*}

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $crate::settings::Declared for $name {
            fn settings(&mut self) -> Vec<$crate::settings::Setting<'_>> {
                let mut settings = Vec::new();
                $(
                    let _doc: &[&str] = &[$($doc),*];
                    $(settings.push(
                        $crate::settings::Setting::new(stringify!($field), _doc, &mut self.$field)
                            $($(.$method $arguments)*)?
                    );)?
                )*
                settings
            }
        }
    };
}

/// Declares an enum whose variants have one name each, as `Variant = "name"`, for flags, Python, JSON and model
/// files. It implements `Display`, serde's traits and [`Value`]. Under `#[derive(Default)]`, one name is
/// followed by `default`.
#[macro_export]
macro_rules! choices {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident {$(
            $(#[doc = $doc:literal])*
            $variant:ident = $text:literal $($default:ident)?,
        )*}
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        $visibility enum $name {$(
            $(#[doc = $doc])*
            #[serde(rename = $text)]
            $(#[$default])?
            $variant,
        )*}

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name on the command line, in Python and in JSON.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.name())
            }
        }

        impl $crate::settings::Value for $name {
            const KIND: $crate::settings::Kind = $crate::settings::Kind::Choice(&[
                $($crate::settings::Choice { name: $text, doc: &[$($doc),*] }),*
            ]);

            fn texts(&self) -> Vec<String> {
                vec![self.to_string()]
            }
        }
    };
}
