//! The weights before training: small noise, and biases that give the training frequencies.

use rand::RngExt;
use treewise_core::numeric::seeded;
use treewise_nn::simd::{Tile, floats_mut};

use super::ParserSettings;
use crate::incremental::lexicon::Lexicon;
use crate::incremental::moves::Moves;
use crate::incremental::network::{Layout, Model};

/// The pseudo-count of what was never seen.
const UNSEEN: f32 = 0.02;

pub(super) fn untrained(moves: Moves, lexicon: Lexicon, settings: &ParserSettings) -> Model {
    let layout = Layout::new(settings.hidden, settings.embedding, &moves, &lexicon);
    let (mut weights, mut random) = (vec![Tile::ZERO; layout.tiles()], seeded(settings.seed));
    let mut fill = |tiles: std::ops::Range<usize>, bound: f32| {
        floats_mut(&mut weights[tiles]).fill_with(|| random.random_range(-bound..bound));
    };
    fill(layout.features.tiles(), 0.1);
    fill(layout.embeddings.tiles(), 0.2);
    fill(layout.roles.tiles(), 0.1);
    fill(layout.outputs.tiles(), 0.05);
    let biases = floats_mut(&mut weights[layout.path_biases.tiles()]).iter_mut();
    biases.zip(&moves.paths).for_each(|(bias, path)| *bias = (path.count as f32).max(UNSEEN).ln());
    let biases = floats_mut(&mut weights[layout.entry_biases.tiles()]).iter_mut();
    biases.zip(&lexicon.softmax.entries).for_each(|(bias, entry)| *bias = entry.weight.ln());
    for paths in moves.paths.chunk_by(|path, next| path.anchor == next.anchor) {
        let mut counts = vec![UNSEEN; layout.tags];
        paths.iter().for_each(|path| counts[usize::from(path.tag)] += path.count as f32);
        // Closing starts as likely as all tags together.
        let sum: f32 = counts.iter().sum();
        let row = layout.anchor_bias(paths[0].anchor).row as usize;
        let biases = floats_mut(&mut weights[row + layout.embeddings.width..]);
        biases.iter_mut().zip(counts).for_each(|(bias, count)| *bias = (count / sum).ln());
    }
    Model::new(moves, lexicon, layout, weights)
}
