//! Trains the network on the cross-entropy of a softmax over each word's choices. `d_x` is its gradient in `x`.

use std::ops::Range;
use std::sync::Arc;

use rand_chacha::ChaCha8Rng;
use treewise_core::{Progress, Result};
use treewise_encoder::{Direction, Encoder, Network, NetworkSettings, States, Task, ranges};
use treewise_nn::Allocator;
use treewise_nn::embedding::{gather, scatter};
use treewise_nn::simd::{Tile, floats, floats_mut};
use treewise_nn::softmax::softmax_f64;

use super::features::PathKeys;
use super::informed::{Heads, Informed, Level, PATH_PARTS};
use crate::attach::WordForests;

/// Rows with a smaller gradient are passed over, which spares most of them.
const MIN_GRADIENT: f32 = 1e-4;

struct Training<'a> {
    heads: &'a Heads,
    forests: &'a WordForests<'a>,
    /// The forests of each sentence.
    sentences: Vec<Range<usize>>,
}

impl Informed {
    pub(super) fn fit(
        encoder: Arc<dyn Encoder>,
        settings: &NetworkSettings,
        (forests, paths): (&WordForests<'_>, &[PathKeys]),
        progress: &Progress,
    ) -> Result<Self> {
        let mut allocator = Allocator::default();
        let heads = Heads::new(&mut allocator, settings.width(), paths);
        let by_sentence = forests.sites.chunk_by(|site, next| std::ptr::eq(site.sentence, next.sentence));
        let task = Training { heads: &heads, forests, sentences: ranges(by_sentence.map(<[_]>::len)) };
        let (network, _) =
            Network::fit(settings, (encoder, Direction::Forwards), (&task, allocator), progress)?;
        Ok(Self { network, heads })
    }
}

impl Task for Training<'_> {
    fn sentences(&self) -> Vec<Vec<&str>> {
        self.sentences.iter().map(|forests| self.forests.sites[forests.start].sentence.texts()).collect()
    }

    fn randomize(&self, weights: &mut [Tile], random: &mut ChaCha8Rng) {
        self.heads.roles.randomize(weights, 0.5, random);
        self.heads.features.randomize(weights, 5.0, random);
    }

    fn add_gradient(
        &self,
        weights: &[Tile],
        numbers: &[usize],
        states: States<'_>,
        gradient: &mut [Tile],
    ) -> (f64, Vec<Tile>) {
        let (roles, mut loss) = (self.heads.roles, 0.0);
        let projected = roles.forward(weights, states.tiles);
        let (mut d_projected, mut choices, mut scores) =
            (vec![Tile::ZERO; projected.len()], Vec::new(), Vec::new());
        for (&number, words) in numbers.iter().zip(states.sentences) {
            let first = words.start * roles.width();
            for index in self.sentences[number].clone() {
                let Some(gold) = self.forests.list_choices(index, &mut choices) else { continue };
                let levels = self.heads.forward(
                    (weights, &projected[first..]),
                    &self.forests.sites[index],
                    &choices,
                    &mut scores,
                );
                softmax_f64(&mut scores);
                loss -= scores[gold].max(f64::MIN_POSITIVE).ln();
                scores[gold] -= 1.0;
                backward(weights, levels, &scores, gradient, &mut d_projected[first..]);
            }
        }
        (loss, roles.backward(weights, states.tiles, &d_projected, gradient))
    }
}

fn backward(
    weights: &[Tile],
    levels: Vec<Level>,
    mut d_scores: &[f64],
    gradient: &mut [Tile],
    d_projected: &mut [Tile],
) {
    for Level { features, roles, hidden, mut outputs } in levels {
        for (parts, &d_score) in outputs[1..].chunks_mut(PATH_PARTS).zip(d_scores) {
            parts.iter_mut().for_each(|part| part.factor = d_score as f32);
        }
        // Closing this phrase counts for every choice above it.
        d_scores = &d_scores[outputs.len() / PATH_PARTS..];
        outputs[0].factor = d_scores.iter().sum::<f64>() as f32;
        outputs.retain(|output| output.factor.abs() > MIN_GRADIENT);
        let mut d_hidden = vec![Tile::ZERO; hidden.len()];
        gather(&mut d_hidden, weights, &outputs);
        scatter(gradient, &outputs, &hidden);
        // Back through ReLU.
        for (d_unit, &unit) in floats_mut(&mut d_hidden).iter_mut().zip(floats(&hidden)) {
            *d_unit = if unit > 0.0 { *d_unit } else { 0.0 };
        }
        scatter(gradient, &features, &d_hidden);
        scatter(d_projected, &roles, &d_hidden);
    }
}
