//! The weights before training: small noise, and biases that give the training frequencies.

use rand::RngExt;
use treewise_core::numeric::seeded;
use treewise_nn::simd::{Tile, floats_mut};

use crate::incremental::lexicon::Lexicon;
use crate::incremental::moves::Moves;
use crate::incremental::network::{Layout, Model, Sizes};

/// The count that stands in for none.
const UNSEEN: f32 = 0.02;

pub(super) fn untrained(moves: Moves, lexicon: Lexicon, sizes: Sizes, seed: u64) -> Model {
    let layout = Layout::new(sizes, &moves, &lexicon);
    let (mut weights, mut random) = (vec![Tile::ZERO; layout.tiles()], seeded(seed));
    let noise =
        [(layout.features, 0.1), (layout.embeddings, 0.1), (layout.roles, 0.1), (layout.outputs, 0.05)];
    for (table, bound) in noise {
        floats_mut(&mut weights[table.tiles()]).fill_with(|| random.random_range(-bound..bound));
    }
    for (bias, path) in floats_mut(&mut weights[layout.path_biases.tiles()]).iter_mut().zip(&moves.paths) {
        *bias = (path.count as f32).max(UNSEEN).ln();
    }
    for (bias, entry) in
        floats_mut(&mut weights[layout.entry_biases.tiles()]).iter_mut().zip(&lexicon.softmax.entries)
    {
        *bias = entry.weight.ln();
    }
    for paths in moves.paths.chunk_by(|one, other| one.anchor == other.anchor) {
        let mut counts = vec![UNSEEN; layout.tags];
        paths.iter().for_each(|path| counts[usize::from(path.tag)] += path.count as f32);
        // Closing starts as likely as all tags together.
        let sum: f32 = counts.iter().sum();
        let biases = floats_mut(&mut weights[layout.anchor_row(paths[0].anchor) + layout.embeddings.width..]);
        biases.iter_mut().zip(counts).for_each(|(bias, count)| *bias = (count / sum).ln());
    }
    Model { moves, lexicon, layout, weights }
}
