//! Two layers of the network, arranged as the search reads them. Training cannot use these, as its weights change.

use std::ops::Range;
use std::sync::OnceLock;

use treewise_nn::embedding::{Table, gather};
use treewise_nn::simd::{TILE, Tile, floats, floats_mut};
use treewise_nn::softmax::{MASKED, softmax_rows};
use treewise_nn::{Allocator, Dense};

use super::Model;

#[derive(Clone)]
pub(crate) struct Arranged {
    /// For each shape, its row and that of its top in one.
    pub(super) shapes: Table,
    pub(super) weights: Vec<Tile>,
    /// By the first entry of a top level or of a cluster, once a word has needed it.
    softmaxes: Vec<OnceLock<Box<Softmax>>>,
}

/// The embeddings of competing entries, transposed, so that one product scores them all with no sum across a register.
#[derive(Clone)]
struct Softmax {
    layer: Dense,
    weights: Vec<Tile>,
    biases: Vec<Tile>,
}

impl Arranged {
    pub(super) fn new(model: &Model) -> Self {
        let (layout, tops) = (&model.layout, &model.moves.tops);
        let mut weights = model.weights[layout.shapes.tiles()].to_vec();
        for (row, &top) in weights.chunks_mut(layout.shapes.width).zip(tops) {
            gather(row, &model.weights, &[layout.tops.term(top as usize)]);
        }
        let softmaxes = vec![OnceLock::new(); model.lexicon.softmax.entries.len()];
        Self { shapes: Table { first: 0, ..layout.shapes }, weights, softmaxes }
    }
}

impl Softmax {
    fn new(model: &Model, entries: Range<usize>) -> Self {
        let (table, width) = (model.layout.embeddings, entries.len().div_ceil(TILE));
        let layer = Allocator::default().dense(table.width * TILE, width);
        let (mut weights, mut biases) =
            (vec![Tile::ZERO; layer.tiles().end], vec![Tile([MASKED; TILE]); width]);
        for (output, entry) in model.lexicon.softmax.entries[entries.clone()].iter().enumerate() {
            let embedding = floats(&model.weights[table.row(entry.embedding as usize)..][..table.width]);
            (0..)
                .zip(embedding)
                .for_each(|(input, &weight)| floats_mut(&mut weights)[layer.index(input, output)] = weight);
        }
        let own = &floats(&model.weights[model.layout.entry_biases.tiles()])[entries];
        floats_mut(&mut biases)[..own.len()].copy_from_slice(own);
        Self { layer, weights, biases }
    }
}

impl Model {
    pub(super) fn arranged(&self) -> &Arranged {
        self.arranged.get_or_init(|| Arranged::new(self))
    }

    /// For each of the `contexts`, the probabilities of the `entries` of a top level or of a cluster.
    pub(crate) fn choose_entries<'a>(
        &self,
        entries: &Range<usize>,
        contexts: &[Tile],
        choices: &'a mut Vec<Tile>,
    ) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        let Softmax { layer, weights, biases } = &**self.arranged().softmaxes[entries.start]
            .get_or_init(|| Softmax::new(self, entries.clone()).into());
        layer.forward(weights, contexts, choices);
        softmax_rows(choices, biases);
        choices.chunks(layer.width).map(floats)
    }
}
