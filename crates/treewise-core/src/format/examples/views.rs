//! The views of formats that do not name theirs.

use crate::Place;
use crate::example::Item;
use crate::format::brackets::Scanner;
use crate::format::malformed::Parsed;

pub const TREES: &str = "tree";
pub const VECTORS: &str = "vector";

/// The bracketed trees in `text`, which starts at `start`.
pub(super) fn trees_in(text: &str, start: Place) -> Parsed<Vec<Item>> {
    Scanner::new(text, start).map(|placed| Ok(Item::Tree(placed?.tree))).collect()
}
