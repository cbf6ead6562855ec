//! The one table reader, under examples, study files, pairs and k-best lists.
//!
//! Each of those only says how well the first rows suit it and which is the header ([`Layout::best`]).
//! This module then chooses the separator, drops the title, and gives each row with its place.

mod cell;
mod dialect;
mod formula;
mod json;
mod layout;
mod row;
mod split;

pub use cell::ID_NAMES;
pub(super) use cell::{LABEL_NAMES, QUERY_NAMES, TEXT_NAMES};
pub(super) use cell::{
    is_error, is_json_structure, is_missing, is_null, is_standard_name, looks_like_tree, normalized,
};
pub use formula::escape_formula;
pub(super) use json::{elements, json_rows, starts_as_json, with_nan_as_null};
pub(super) use layout::{Layout, MAX_TITLE_ROWS, Table};
pub(super) use row::Row;
