//! The parser's feed-forward network.
//!
//! The embeddings of a state's features and the projections of its key words sum to one ReLU layer. From
//! that come three softmaxes: over closing and the tags, over the paths and, given a tag and a path, over
//! the words. Saved models depend on the order of the layers.

mod arranged;
mod pass;

use std::ops::Range;
use std::sync::OnceLock;

use arranged::Arranged;
pub(super) use pass::{Pass, Words, follow, path_rows, sum_inputs};
use treewise_nn::embedding::{Table, Term};
use treewise_nn::simd::{TILE, Tile};
use treewise_nn::{Allocator, Dense};

use crate::incremental::features::{self, ROLES};
use crate::incremental::lexicon::Lexicon;
use crate::incremental::moves::{Moves, Symbol};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    pub(crate) tags: usize,
    pub(crate) symbols: usize,
    /// Into the hidden layer.
    pub(crate) features: Table,
    /// Of words, spellings and clusters; tied between the input and the softmax over words.
    pub(crate) embeddings: Table,
    /// From an embedding to the hidden layer, once for each role that a word can play in a state.
    pub(crate) roles: Dense,
    /// From each hidden unit to the word's context, then to the tags and closing.
    pub(crate) outputs: Table,
    /// From the hidden layer to a path, by its shape and by the top of that.
    pub(crate) shapes: Table,
    pub(crate) tops: Table,
    /// Into the word's context.
    pub(crate) word_shapes: Table,
    pub(crate) word_tags: Table,
    /// The biases, which do not decay: of the outputs by anchor, of the paths, and of the softmax entries.
    pub(crate) anchors: Table,
    pub(crate) path_biases: Table,
    pub(crate) entry_biases: Table,
}

impl Layout {
    pub(crate) fn new(hidden_units: usize, embedding_size: usize, moves: &Moves, lexicon: &Lexicon) -> Self {
        let (hidden, embedding) = (hidden_units / TILE, embedding_size / TILE);
        let (tags, symbols) = (moves.tags().len(), usize::from(moves.start()) + 1);
        let outputs = embedding + (tags + 1).div_ceil(TILE);
        let mut allocator = Allocator::default();
        Self {
            tags,
            symbols,
            features: allocator.table(features::count(symbols), hidden),
            embeddings: allocator.table(lexicon.softmax.embeddings, embedding),
            roles: allocator.dense(embedding_size, ROLES * hidden),
            outputs: allocator.table(hidden_units, outputs),
            shapes: allocator.table(moves.tops.len(), hidden),
            tops: allocator.table(moves.tops.iter().max().map_or(0, |&top| top as usize + 1), hidden),
            word_shapes: allocator.table(moves.tops.len(), embedding),
            word_tags: allocator.table(tags, embedding),
            anchors: allocator.table(symbols - tags, outputs),
            path_biases: allocator.table(1, moves.paths.len().div_ceil(TILE)),
            entry_biases: allocator.table(1, lexicon.softmax.entries.len().div_ceil(TILE)),
        }
    }

    pub(crate) fn tiles(&self) -> usize {
        self.entry_biases.tiles().end
    }

    /// The tiles of each layer.
    pub(crate) fn layers(&self) -> Vec<Range<usize>> {
        let inputs = [self.features, self.embeddings, self.word_shapes, self.word_tags];
        let outputs =
            [self.outputs, self.shapes, self.tops, self.anchors, self.path_biases, self.entry_biases];
        inputs.into_iter().chain(outputs).map(Table::tiles).chain([self.roles.tiles()]).collect()
    }

    pub(crate) fn anchor_bias(&self, anchor: Symbol) -> Term {
        self.anchors.term(usize::from(anchor) - self.tags)
    }
}

/// Everything that gives the probabilities.
#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) moves: Moves,
    pub(crate) lexicon: Lexicon,
    pub(crate) layout: Layout,
    pub(crate) weights: Vec<Tile>,
    /// Made at the first search, after which the weights must stay.
    arranged: OnceLock<Arranged>,
}

impl Model {
    pub(crate) fn new(moves: Moves, lexicon: Lexicon, layout: Layout, weights: Vec<Tile>) -> Self {
        Self { moves, lexicon, layout, weights, arranged: OnceLock::new() }
    }
}
