//! The network. The features of a state and its key words sum to one hidden layer. That gives the
//! probabilities of closing and of each tag, those of the paths, and a context from which, with the
//! tag and the path, the word is chosen.

pub(super) mod kernels;
mod pass;

pub(super) use pass::{Pass, Words};
use serde::{Deserialize, Serialize};
use treewise_nn::simd::{TILE, Tile};

use super::features::{self, ROLES};
use super::lexicon::Lexicon;
use super::moves::{Moves, Symbol};

/// The numbers of units.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sizes {
    pub(super) hidden: usize,
    pub(super) embedding: usize,
}

/// Rows of equal width among the weights; all in tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    pub(super) first: usize,
    pub(super) width: usize,
    pub(super) rows: usize,
}

impl Table {
    pub(super) fn row(self, row: usize) -> usize {
        self.first + row * self.width
    }

    pub(super) fn tiles(self) -> std::ops::Range<usize> {
        self.first..self.row(self.rows)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) sizes: Sizes,
    pub(super) tags: usize,
    pub(super) symbols: usize,
    /// Into the hidden layer.
    pub(super) features: Table,
    pub(super) embeddings: Table,
    /// From an embedding to the hidden layer in each role, a tile of columns at a time.
    pub(super) roles: Table,
    /// From each hidden unit to the word's context, then to the tags and closing.
    pub(super) outputs: Table,
    /// From the hidden layer to a path, by its shape and by the top of that.
    pub(super) shapes: Table,
    pub(super) tops: Table,
    /// Into the word's context.
    pub(super) word_shapes: Table,
    pub(super) word_tags: Table,
    /// The biases, which do not decay: of the outputs by anchor, of the paths, and of the softmax entries.
    pub(super) anchors: Table,
    pub(super) path_biases: Table,
    pub(super) entry_biases: Table,
}

impl Layout {
    pub(super) fn new(sizes: Sizes, moves: &Moves, lexicon: &Lexicon) -> Self {
        let (hidden, embedding) = (sizes.hidden / TILE, sizes.embedding / TILE);
        let (tags, symbols) = (moves.tags().len(), usize::from(moves.start()) + 1);
        let outputs = embedding + (tags + 1).div_ceil(TILE);
        let mut first = 0;
        let mut table = |rows: usize, width: usize| {
            first += rows * width;
            Table { first: first - rows * width, width, rows }
        };
        Self {
            sizes,
            tags,
            symbols,
            features: table(features::count(symbols), hidden),
            embeddings: table(lexicon.softmax.embeddings, embedding),
            roles: table(ROLES * hidden, sizes.embedding),
            outputs: table(sizes.hidden, outputs),
            shapes: table(moves.tops.len(), hidden),
            tops: table(moves.tops.iter().max().map_or(0, |&top| top as usize + 1), hidden),
            word_shapes: table(moves.tops.len(), embedding),
            word_tags: table(tags, embedding),
            anchors: table(symbols - tags, outputs),
            path_biases: table(1, moves.paths.len().div_ceil(TILE)),
            entry_biases: table(1, lexicon.softmax.entries.len().div_ceil(TILE)),
        }
    }

    pub(super) fn tiles(&self) -> usize {
        self.entry_biases.tiles().end
    }

    pub(super) fn anchor_row(&self, anchor: Symbol) -> usize {
        self.anchors.row(usize::from(anchor) - self.tags)
    }
}

/// Everything that gives the probabilities.
#[derive(Clone)]
pub(super) struct Model {
    pub(super) moves: Moves,
    pub(super) lexicon: Lexicon,
    pub(super) layout: Layout,
    pub(super) weights: Vec<Tile>,
}
