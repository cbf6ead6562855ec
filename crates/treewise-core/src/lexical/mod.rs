//! Conventions about words that the grammars and parsers share: heads, the Penn Treebank's escapes, and
//! classes of unknown words.
//!
//! Saved grammars and models depend on every detail of these, so add a function rather than change one.

mod escapes;
mod heads;
mod unknown;

pub(crate) use escapes::{BRACKETS, escape_parentheses, looks_like_escaped_bracket};
pub use escapes::{escape, fold_token, unescape_bracket};
pub use heads::{KeyWordScan, head_child};
pub use unknown::{ANY_WORD, class_names_as_written, spelling_class_names, spelling_classes};
