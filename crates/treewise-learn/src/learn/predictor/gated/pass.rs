//! The network's layers, and the passes through them.

use rand::{Rng, RngExt};
use treewise_core::format::WordVectors;
use treewise_nn::embedding::Table;
use treewise_nn::simd::{TILE, Tile, add_scaled, floats, floats_mut, multiply_each};
use treewise_nn::{Allocator, Dropout, Linear, TreeLstm, TreeLstmPass};

use super::Design;
use super::batch::Batch;

/// The tiles in the embedding that is learnt for a word.
const EMBEDDING: usize = 2;
/// A word has no say in the forget gates.
const WORD_GATES: usize = 3;

pub(super) struct Layout {
    embeddings: Table,
    of_embedding: Linear,
    /// From an encoder's vector and a word vector, which take `given_width` tiles.
    of_given: Option<Linear>,
    pub(super) given_width: usize,
    cell: TreeLstm,
    pub(super) output: Linear,
    /// From here on, no weight decays.
    pub(super) labels: Table,
    /// Its first number weighs the base score in the first output.
    pub(super) base: Table,
    pub(super) tiles: usize,
}

/// The activations on a batch. A mask is empty without dropout.
pub(super) struct Pass {
    embedded: Vec<Tile>,
    given: Vec<Tile>,
    cell: TreeLstmPass,
    states: Vec<Tile>,
    masks: [Vec<Tile>; 2],
    /// A row for each scored node.
    pub(super) outputs: Vec<Tile>,
}

fn rows(tiles: &[Tile], numbers: impl Iterator<Item = usize>, stride: usize, width: usize) -> Vec<Tile> {
    Vec::from_iter(numbers.map(|number| &tiles[number * stride..][..width])).concat()
}

fn add_rows(
    tiles: &mut [Tile],
    numbers: impl Iterator<Item = usize>,
    stride: usize,
    (terms, width): (&[Tile], usize),
) {
    numbers
        .zip(terms.chunks(width))
        .for_each(|(number, row)| add_scaled(&mut tiles[number * stride..][..width], 1.0, row));
}

impl Layout {
    pub(super) fn new(design: &Design, vectors: Option<&WordVectors>) -> Self {
        let (mut allocator, width) = (Allocator::default(), design.units.div_ceil(TILE));
        let given_width = (design.encoded + vectors.map_or(0, WordVectors::dimensions)).div_ceil(TILE);
        Self {
            embeddings: allocator.table(design.words.len() + 1, EMBEDDING),
            of_embedding: allocator.linear(EMBEDDING, WORD_GATES * width),
            of_given: (given_width > 0).then(|| allocator.linear(given_width, WORD_GATES * width)),
            given_width,
            cell: allocator.tree_lstm(width, design.positions),
            output: allocator.linear(width, design.outputs.div_ceil(TILE)),
            labels: allocator.table(design.labels.len() + 1, TreeLstm::GATES * width),
            base: allocator.table(1, 1),
            tiles: allocator.tiles,
        }
    }

    pub(super) fn bytes_per_node(&self) -> usize {
        (20 * self.cell.width + 2 * self.given_width) * size_of::<Tile>()
    }

    pub(super) fn randomize(&self, weights: &mut [Tile], random: &mut impl Rng) {
        for (table, bound) in [(self.embeddings, 0.3), (self.labels, 0.1)] {
            floats_mut(&mut weights[table.tiles()]).fill_with(|| random.random_range(-bound..=bound));
        }
        [Some(self.of_embedding), self.of_given, Some(self.output)]
            .into_iter()
            .flatten()
            .for_each(|layer| layer.randomize(weights, 0.6, random));
        self.cell.randomize(weights, random);
    }

    /// With `dropout` and its rate in training.
    pub(super) fn forward(
        &self,
        weights: &[Tile],
        batch: &Batch,
        mut dropout: Option<(&mut Dropout, f32)>,
    ) -> Pass {
        let (width, stride) = (self.cell.width, self.labels.width);
        let mut gates = rows(&weights[self.labels.tiles()], batch.labels.iter().copied(), stride, stride);
        let mut embedded = rows(
            &weights[self.embeddings.tiles()],
            batch.words.iter().map(|word| word.1),
            EMBEDDING,
            EMBEDDING,
        );
        let mut given = batch.vectors.clone();
        dropout.iter_mut().for_each(|(dropout, rate)| _ = dropout.dense(&mut given, *rate));
        let mut mask = |units: &mut [Tile]| {
            dropout.as_mut().map_or(Vec::new(), |(dropout, rate)| dropout.mask(units, *rate))
        };
        let embedding_mask = mask(&mut embedded);
        for (layer, inputs) in [(Some(self.of_embedding), &embedded), (self.of_given, &given)] {
            let Some(layer) = layer.filter(|_| !inputs.is_empty()) else { continue };
            add_rows(
                &mut gates,
                batch.words.iter().map(|word| word.0),
                stride,
                (&layer.forward(weights, inputs), layer.width()),
            );
        }
        let cell = self.cell.forward(weights, gates, &batch.parents);
        let mut states = rows(&cell.states, batch.scored.iter().map(|scored| scored.0), width, width);
        let masks = [embedding_mask, mask(&mut states)];
        let mut outputs = self.output.forward(weights, &states);
        for (row, (_, base_score)) in outputs.chunks_mut(self.output.width()).zip(&batch.scored) {
            floats_mut(row)[0] += floats(&weights[self.base.tiles()])[0] * base_score;
        }
        Pass { embedded, given, cell, states, masks, outputs }
    }

    /// Adds to `gradient`. The outputs of the `pass` have been replaced with theirs.
    pub(super) fn backward(&self, weights: &[Tile], batch: &Batch, pass: Pass, gradient: &mut [Tile]) {
        let (width, stride) = (self.cell.width, self.labels.width);
        for (row, (_, base_score)) in pass.outputs.chunks(self.output.width()).zip(&batch.scored) {
            floats_mut(&mut gradient[self.base.tiles()])[0] += floats(row)[0] * base_score;
        }
        let (mut d_scored, mut d_states) = (
            self.output.backward(weights, &pass.states, &pass.outputs, gradient),
            vec![Tile::ZERO; pass.cell.states.len()],
        );
        multiply_each(&mut d_scored, &pass.masks[1]);
        add_rows(&mut d_states, batch.scored.iter().map(|scored| scored.0), width, (&d_scored, width));
        let d_gates = self.cell.backward(weights, pass.cell, d_states, gradient);
        add_rows(
            &mut gradient[self.labels.tiles()],
            batch.labels.iter().copied(),
            stride,
            (&d_gates, stride),
        );
        if batch.words.is_empty() {
            return;
        }
        let d_words = rows(&d_gates, batch.words.iter().map(|word| word.0), stride, WORD_GATES * width);
        self.of_given.iter().for_each(|layer| layer.add_gradient(&pass.given, &d_words, gradient));
        let mut d_embedded = self.of_embedding.backward(weights, &pass.embedded, &d_words, gradient);
        multiply_each(&mut d_embedded, &pass.masks[0]);
        add_rows(
            &mut gradient[self.embeddings.tiles()],
            batch.words.iter().map(|word| word.1),
            EMBEDDING,
            (&d_embedded, EMBEDDING),
        );
    }
}
