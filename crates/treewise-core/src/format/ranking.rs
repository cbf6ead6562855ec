//! Forests as ranking data in the style of SVM-Light-TK.

use std::io::{self, Write};

use super::brackets::Bracketed;
use crate::tree::Forest;

/// Writes a line `target qid:query |BT| tree |ET|` for each candidate; the gold one's target is 1,
/// and the others' 0.
pub fn write_ranking(forest: &Forest, query: usize, out: &mut dyn Write) -> io::Result<()> {
    for (position, candidate) in forest.candidates().iter().enumerate() {
        let target = u8::from(forest.gold() == Some(position));
        // That format has a bare leaf only as an only child.
        let tree = Bracketed { tree: &forest.tree(candidate.root), enclose_siblings: true };
        writeln!(out, "{target} qid:{query} |BT| {tree} |ET|")?;
    }
    Ok(())
}
