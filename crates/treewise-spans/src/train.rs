//! The loss of a tree: the cross-entropy of each span being a phrase, of the phrases' labels and of the tags. `d_x` is
//! its gradient in `x`.
//!
//! Each span is judged on its own, so its odds mean something before the sentence has ended. A conditional random
//! field over whole trees is no more accurate.

use rand_chacha::ChaCha8Rng;
use treewise_encoder::{States, Task};
use treewise_nn::simd::{Tile, add_scaled};

use crate::chart::{MAX_WIDTH, spans};
use crate::heads::{Gradients, Heads, LabelPass, normalize};
use crate::labels::Example;

/// Spans with a smaller gradient are passed over, which spares most of them.
const MIN_GRADIENT: f64 = 1e-4;

pub(crate) struct Training<'a> {
    pub(crate) heads: Heads,
    pub(crate) tag_count: usize,
    pub(crate) examples: &'a [Example],
}

/// Turns probabilities into the gradient of the cross-entropy in their logits, and gives the cross-entropy.
fn cross_entropy(probabilities: &mut [f32], gold: usize) -> f64 {
    let loss = -f64::from(probabilities[gold]).ln();
    probabilities[gold] -= 1.0;
    loss
}

impl Training<'_> {
    fn add_sentence(
        &self,
        weights: &[Tile],
        example: &Example,
        fenceposts: &[Tile],
        sums: &mut Gradients<'_>,
    ) -> f64 {
        let (heads, words, mut pass, mut loss) =
            (&self.heads, example.words.len(), LabelPass::default(), 0.0);
        // Both are ordered by their ends, and then from the narrowest.
        let mut phrases = example.phrases.iter().filter(|(span, _)| span.width() <= MAX_WIDTH).peekable();
        for span in spans(words) {
            let (score, phrase) = (
                f64::from(heads.score(weights, fenceposts, span)),
                phrases.next_if(|(phrase, _)| *phrase == span),
            );
            let target = f64::from(phrase.is_some());
            loss += score.max(0.0) + (-score.abs()).exp().ln_1p() - target * score;
            let d_score = (1.0 + (-score).exp()).recip() - target;
            if d_score.abs() > MIN_GRADIENT {
                heads.add_score_gradient(weights, fenceposts, (span, d_score as f32), sums);
            }
            if let Some(&(_, label)) = phrase {
                loss += cross_entropy(heads.label(weights, fenceposts, span, &mut pass), label);
                heads.add_label_gradient(weights, span, &mut pass, sums);
            }
        }
        loss
    }
}

impl Task for Training<'_> {
    fn sentences(&self) -> Vec<Vec<&str>> {
        self.examples.iter().map(|example| example.words.iter().map(|word| word.as_str()).collect()).collect()
    }

    fn randomize(&self, weights: &mut [Tile], random: &mut ChaCha8Rng) {
        self.heads.randomize(weights, random);
    }

    fn add_gradient(
        &self,
        weights: &[Tile],
        numbers: &[usize],
        states: States<'_>,
        gradient: &mut [Tile],
    ) -> (f64, Vec<Tile>) {
        let (Heads { width, fenceposts: projection, tags, .. }, examples) =
            (self.heads, numbers.iter().map(|&number| &self.examples[number]));
        let (mut d_tags, gold_tags) =
            (tags.forward(weights, states.tiles), examples.clone().flat_map(|example| &example.tags));
        let of_tag = |(logits, &gold)| cross_entropy(normalize(logits, self.tag_count), gold);
        let mut loss: f64 = d_tags.chunks_mut(tags.width()).zip(gold_tags).map(of_tag).sum();
        let mut d_states = tags.backward(weights, states.tiles, &d_tags, gradient);

        let sides = self.heads.sides(&states);
        let fenceposts = projection.forward(weights, &sides);
        let mut d_fenceposts = vec![Tile::ZERO; fenceposts.len()];
        // Each earlier sentence has one more fencepost than it has words.
        let firsts = states.sentences.iter().enumerate().map(|(earlier, words)| words.start + earlier);
        for (example, first) in examples.zip(firsts.clone().map(|first| first * projection.width())) {
            let sums = &mut Gradients { weights: gradient, fenceposts: &mut d_fenceposts[first..] };
            loss += self.add_sentence(weights, example, &fenceposts[first..], sums);
        }
        let d_sides = projection.backward(weights, &sides, &d_fenceposts, gradient);
        for (words, first) in states.sentences.iter().zip(firsts) {
            let d_own = d_states[words.start * width..words.end * width].chunks_mut(width);
            for (d_state, d_copies) in d_own.zip(d_sides[(2 * first + 1) * width..].chunks(2 * width)) {
                d_copies.chunks(width).for_each(|d_copy| add_scaled(d_state, 1.0, d_copy));
            }
        }
        (loss, d_states)
    }
}
