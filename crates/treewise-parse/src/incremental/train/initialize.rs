//! The weights before training: small noise, and biases that give the training frequencies.

use rand::RngExt;
use treewise_core::numeric::seeded;
use treewise_nn::simd::{Tile, floats_mut};

use crate::incremental::lexicon::Lexicon;
use crate::incremental::moves::Moves;
use crate::incremental::network::{Layout, Model, Sizes};

/// The pseudo-count of what was never seen.
const UNSEEN: f32 = 0.02;

pub(super) fn untrained(moves: Moves, lexicon: Lexicon, sizes: Sizes, seed: u64) -> Model {
    let layout = Layout::new(sizes, &moves, &lexicon);
    let (mut weights, mut random) = (vec![Tile::ZERO; layout.tiles()], seeded(seed));
    let inputs = [layout.features.tiles(), layout.embeddings.tiles(), layout.roles.tiles()];
    for (tiles, bound) in inputs.map(|tiles| (tiles, 0.1)).into_iter().chain([(layout.outputs.tiles(), 0.05)])
    {
        floats_mut(&mut weights[tiles]).fill_with(|| random.random_range(-bound..bound));
    }
    for (bias, path) in floats_mut(&mut weights[layout.path_biases.tiles()]).iter_mut().zip(&moves.paths) {
        *bias = (path.count as f32).max(UNSEEN).ln();
    }
    for (bias, entry) in
        floats_mut(&mut weights[layout.entry_biases.tiles()]).iter_mut().zip(&lexicon.softmax.entries)
    {
        *bias = entry.weight.ln();
    }
    for paths in moves.paths.chunk_by(|path, next| path.anchor == next.anchor) {
        let mut counts = vec![UNSEEN; layout.tags];
        paths.iter().for_each(|path| counts[usize::from(path.tag)] += path.count as f32);
        // Closing starts as likely as all tags together.
        let sum: f32 = counts.iter().sum();
        let row = layout.anchor_bias(paths[0].anchor).row as usize;
        let biases = floats_mut(&mut weights[row + layout.embeddings.width..]);
        biases.iter_mut().zip(counts).for_each(|(bias, count)| *bias = (count / sum).ln());
    }
    Model { moves, lexicon, layout, weights }
}
