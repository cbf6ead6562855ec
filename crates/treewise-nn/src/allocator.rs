//! Places a network's layers one after another in its array of weights.

use crate::Dense;
use crate::embedding::Table;

#[derive(Default)]
pub struct Allocator {
    /// The tiles given out so far.
    pub tiles: usize,
}

impl Allocator {
    /// A table whose rows are `width` tiles long.
    pub fn table(&mut self, rows: usize, width: usize) -> Table {
        let first = self.tiles;
        self.tiles += rows * width;
        Table { first, width, rows }
    }

    /// A matrix from so many `inputs` to `width` tiles of outputs.
    pub fn dense(&mut self, inputs: usize, width: usize) -> Dense {
        Dense { first: self.table(inputs, width).first, inputs, width }
    }
}
