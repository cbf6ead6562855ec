//! Training, an epoch at a time: AdamW with a rate that falls to zero.

mod checkpoint;
mod dropout;
mod gradient;
mod settings;
mod start;
#[cfg(test)]
mod tests;

use gradient::{Gradient, Lesson};
use half::f16;
use rand::seq::SliceRandom;
use rayon::prelude::*;
pub use settings::ParserSettings;
use treewise_core::numeric::seeded;
use treewise_core::{Error, Progress, Result};
use treewise_nn::hashing::hash;
use treewise_nn::simd::{Tile, floats_mut};

use super::lexicon::{Lexicon, WordCounts};
use super::moves::Moves;
use super::network::kernels::{DECAYS, descend};
use super::network::{Model, Sizes};
use super::{Parser, TrainingTrees};

const RATE: f32 = 0.009;
const WEIGHT_DECAY: f32 = 0.1;
/// Large, as gradients are sums over a batch; it keeps the steps of rarely used rows small.
const EPSILON: f32 = 0.01;
const BATCH_WORDS: usize = 512;
/// In an epoch, so that a small treebank gets enough steps.
const MIN_BATCHES: usize = 32;

/// A parser in training.
pub struct Training {
    settings: ParserSettings,
    model: Model,
    /// Those of the background come last.
    lessons: Vec<Lesson>,
    /// A checksum of the trees.
    fingerprint: u32,
    moments: [Vec<Tile>; 2],
    /// One for each half of a batch, whatever the number of threads.
    gradients: [Gradient; 2],
    epochs_done: usize,
    steps: u32,
}

treewise_core::opaque_debug!(Training);

impl Training {
    /// Prepares the first epoch.
    pub fn new(settings: &ParserSettings, train: &TrainingTrees) -> Result<Self> {
        settings.check()?;
        let samples = train.samples()?;
        if samples.iter().all(|sample| sample.in_background) {
            return Err(Error::Data("the training data holds no tree with words".into()));
        }
        let (moves, derivations) = Moves::of(&samples)?;
        let counts = WordCounts::of(&samples, moves.tags(), settings.background_weight);
        let lexicon = Lexicon::new(counts, moves.tags().len());
        let lessons = samples.par_iter().zip(derivations).map(|(sample, moves)| Lesson {
            tokens: lexicon.tokens(sample.words.iter().map(|word| word.as_str())),
            moves,
            in_background: sample.in_background,
        });
        let mut lessons: Vec<Lesson> = lessons.collect();
        lessons.sort_by_key(|lesson| lesson.in_background);
        let sizes = Sizes { hidden: settings.hidden, embedding: settings.embedding };
        let model = start::untrained(moves, lexicon, sizes, settings.seed);
        Ok(Self {
            settings: settings.clone(),
            fingerprint: checkpoint::fingerprint(train, &lessons),
            lessons,
            moments: [(); 2].map(|()| vec![Tile::ZERO; model.weights.len()]),
            gradients: [(); 2].map(|()| Gradient::new(&model, settings.dropout)),
            model,
            epochs_done: 0,
            steps: 0,
        })
    }

    /// How many epochs it has had.
    pub fn epochs_done(&self) -> usize {
        self.epochs_done
    }

    /// Whether it has had all its epochs.
    pub fn is_finished(&self) -> bool {
        self.epochs_done >= self.settings.epochs
    }

    /// Tells `progress` of the epochs that are left.
    #[doc(hidden)]
    pub fn announce(&self, progress: &Progress) {
        progress.begin("training the parser".into());
        progress
            .plan(self.order().len().saturating_mul(self.settings.epochs.saturating_sub(self.epochs_done)));
    }

    /// The lessons of the next epoch. The background takes turns.
    fn order(&self) -> Vec<usize> {
        let main = self.lessons.partition_point(|lesson| !lesson.in_background);
        let mut background: Vec<usize> = (main..self.lessons.len()).collect();
        background.shuffle(&mut seeded(self.settings.seed));
        let count = (background.len() as f32 * self.settings.background_weight).ceil() as usize;
        let turn =
            background.iter().cycle().skip(self.epochs_done * count % background.len().max(1)).take(count);
        let mut order: Vec<usize> = (0..main).chain(turn.copied()).collect();
        order.shuffle(&mut seeded(hash([self.settings.seed, self.epochs_done as u64])));
        order
    }

    /// Runs an epoch unless it is finished, and returns its loss in bits for each word. After an error
    /// only a checkpoint can continue the run exactly.
    pub fn run_epoch(&mut self, progress: &Progress) -> Result<Option<f64>> {
        if self.is_finished() {
            return Ok(None);
        }
        let order = self.order();
        let words: usize = order.iter().map(|&lesson| self.lessons[lesson].tokens.len()).sum();
        let batches = order.chunks(order.len().div_ceil(words.div_ceil(BATCH_WORDS).max(MIN_BATCHES)));
        let (count, mut loss) = (batches.len(), 0.0);
        for (number, batch) in batches.enumerate() {
            self.steps = self.steps.saturating_add(1);
            let lessons: Vec<&Lesson> = batch.iter().map(|&lesson| &self.lessons[lesson]).collect();
            let (first, second) = lessons.split_at(lessons.len() / 2);
            let seed = |half: u64| hash([self.settings.seed, self.steps.into(), half]);
            let [one, other] = &mut self.gradients;
            let losses = rayon::join(
                || one.add(&self.model, first, seed(0)),
                || other.add(&self.model, second, seed(1)),
            );
            loss += losses.0 + losses.1;
            let done = (self.epochs_done as f32 + number as f32 / count as f32) / self.settings.epochs as f32;
            self.step(RATE * (1.0 - done));
            progress.advance(batch.len())?;
        }
        self.epochs_done += 1;
        Ok(Some(loss / words as f64 / std::f64::consts::LN_2))
    }

    fn step(&mut self, rate: f32) {
        const CHUNK: usize = 1024;
        let [first, second] = DECAYS.map(|decay| 1.0 - decay.powf(self.steps as f32));
        let biases = self.model.layout.anchors.first;
        for (tiles, kept) in [(0..biases, 1.0 - rate * WEIGHT_DECAY), (biases..self.model.weights.len(), 1.0)]
        {
            let factors = [rate * second.sqrt() / first, kept, EPSILON];
            let ([firsts, seconds], [one, other]) = (&mut self.moments, &mut self.gradients);
            let [weights, firsts, seconds, ones, others] =
                [&mut self.model.weights, firsts, seconds, &mut one.slopes, &mut other.slopes]
                    .map(|values| values[tiles.clone()].par_chunks_mut(CHUNK));
            (weights, firsts, seconds, ones, others).into_par_iter().for_each(
                |(weights, firsts, seconds, ones, others)| {
                    descend(weights, [firsts, seconds], [ones, others], &factors)
                },
            );
        }
    }

    /// The parser as it is now, with its weights rounded as a model file holds them.
    pub fn parser(&self) -> Parser {
        let mut model = self.model.clone();
        floats_mut(&mut model.weights)
            .iter_mut()
            .for_each(|weight| *weight = f16::from_f32(*weight).to_f32());
        Parser { model, settings: self.settings.clone() }
    }
}
