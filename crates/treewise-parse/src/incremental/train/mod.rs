//! Training, an epoch at a time: AdamW with a learning rate that falls linearly to zero.

mod checkpoint;
mod gradient;
mod initialize;
mod optimizer;
mod replay;
mod roles;
mod settings;

use std::sync::Arc;

use gradient::{Gradient, Sampling};
use optimizer::LEARNING_RATE;
use rand::seq::SliceRandom;
use replay::Example;
pub use settings::ParserSettings;
use treewise_core::numeric::seeded;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_nn::hashing::hash;
use treewise_nn::simd::{floats, floats_mut};
use treewise_nn::{AdamW, half_precision};

use super::lexicon::{Lexicon, WordCounts};
use super::moves::Moves;
use super::network::Model;
use super::{Parser, Scheme, TrainingTrees};

const BATCH_WORDS: usize = 512;
/// In an epoch, so that a small treebank gets enough steps.
const MIN_BATCHES: usize = 32;

/// A parser in training, an epoch at a time and with checkpoints.
pub struct Training {
    settings: ParserSettings,
    model: Model,
    scheme: Option<Arc<Scheme>>,
    /// Those of the background come last.
    examples: Vec<Example>,
    /// A checksum of the trees.
    fingerprint: u32,
    optimizer: AdamW,
    /// One for each half of a batch, whatever the number of threads.
    gradients: [Gradient; 2],
    pub epochs_done: usize,
    steps: u32,
}

impl ParserSettings {
    /// Trains a parser.
    pub fn fit(&self, train: &TrainingTrees, progress: &Progress) -> Result<Parser> {
        let mut training = Training::new(self, train)?;
        training.announce(progress);
        while training.run_epoch(progress)?.is_some() {}
        Ok(training.parser())
    }
}

impl Training {
    pub fn new(settings: &ParserSettings, train: &TrainingTrees) -> Result<Self> {
        settings.check()?;
        let samples = train.samples()?;
        if samples.iter().all(|sample| sample.in_background) {
            return Err(Error::Data("the training data holds no tree with words".into()));
        }
        let scheme = Scheme::of(train).map(Arc::new);
        if scheme.is_none() && train.dependencies.iter().any(Option::is_some) {
            return Err(Error::Data(
                "some of the trees are dependencies and some are phrases; a parser learns one kind".into(),
            ));
        }
        let (moves, derivations) = Moves::of(&samples, scheme.is_some())?;
        let counts = WordCounts::of(&samples, moves.tags(), settings);
        let lexicon = Lexicon::new(counts, moves.tags().len());
        let mut examples = parallel::map(samples.iter().zip(derivations), |(sample, moves)| Example {
            tokens: lexicon.tokens(sample.words.iter().map(|word| word.as_str())),
            moves,
            in_background: sample.in_background,
        });
        examples.sort_by_key(|example| example.in_background);
        let model = initialize::untrained(moves, lexicon, settings);
        let share = |example: &Example| if example.in_background { settings.background_weight } else { 1.0 };
        let words: f64 =
            examples.iter().map(|example| f64::from(share(example)) * example.tokens.len() as f64).sum();
        Ok(Self {
            settings: settings.clone(),
            fingerprint: fingerprint(train, &examples),
            examples,
            scheme,
            optimizer: optimizer::for_epochs_of(words as usize, &model.layout),
            gradients: [(); 2].map(|()| Gradient::new(&model, settings.dropout, Sampling::FAST)),
            model,
            epochs_done: 0,
            steps: 0,
        })
    }

    pub fn is_finished(&self) -> bool {
        self.epochs_done >= self.settings.epochs
    }

    /// Tells `progress` of the epochs that are left.
    pub fn announce(&self, progress: &Progress) {
        progress.begin("training the parser".into());
        progress
            .plan(self.order().len().saturating_mul(self.settings.epochs.saturating_sub(self.epochs_done)));
    }

    /// The examples of the next epoch. Each epoch takes the next slice of the background.
    fn order(&self) -> Vec<usize> {
        let main = self.examples.partition_point(|example| !example.in_background);
        let mut background: Vec<usize> = (main..self.examples.len()).collect();
        background.shuffle(&mut seeded(self.settings.seed));
        let count = (background.len() as f32 * self.settings.background_weight).ceil() as usize;
        let slice =
            background.iter().cycle().skip(self.epochs_done * count % background.len().max(1)).take(count);
        let mut order: Vec<usize> = (0..main).chain(slice.copied()).collect();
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
        let words: usize = order.iter().map(|&example| self.examples[example].tokens.len()).sum();
        let batches = order.chunks(order.len().div_ceil(words.div_ceil(BATCH_WORDS).max(MIN_BATCHES)));
        let (count, mut loss) = (batches.len(), 0.0);
        for (number, batch) in batches.enumerate() {
            self.steps = self.steps.saturating_add(1);
            let [first, second] = &halves(batch.iter().map(|&example| &self.examples[example]).collect());
            let seed = |half: u64| hash([self.settings.seed, self.steps.into(), half]);
            let [left, right] = &mut self.gradients;
            let losses = rayon::join(
                || left.add(&self.model, first, seed(0)),
                || right.add(&self.model, second, seed(1)),
            );
            loss += losses.0 + losses.1;
            let done = (self.epochs_done as f32 + number as f32 / count as f32) / self.settings.epochs as f32;
            let gradients = [&mut left.total[..], &mut right.total];
            self.optimizer.step(self.steps, LEARNING_RATE * (1.0 - done), &mut self.model.weights, gradients);
            progress.advance(batch.len())?;
        }
        self.epochs_done += 1;
        Ok(Some(loss / words as f64 / std::f64::consts::LN_2))
    }

    /// For the gradient check: the loss on every `stride`-th sentence, with fixed dropout masks, and its
    /// gradient in each layer. `shift` may first change a copy of each layer's weights.
    pub fn probe(&self, stride: usize, shift: impl Fn(usize, &mut [f32])) -> (f64, Vec<Vec<f32>>) {
        let (mut model, mut gradient) =
            (self.model.clone(), Gradient::new(&self.model, self.settings.dropout, Sampling::EXACT));
        let layers = model.layout.layers();
        for (layer, tiles) in layers.iter().enumerate() {
            shift(layer, floats_mut(&mut model.weights[tiles.clone()]));
        }
        let loss = gradient.add(&model, &Vec::from_iter(self.examples.iter().step_by(stride)), 0);
        (loss, layers.into_iter().map(|tiles| floats(&gradient.total[tiles]).to_vec()).collect())
    }

    /// The parser as it is now, with its weights rounded as a model file holds them.
    pub fn parser(&self) -> Parser {
        let mut model = self.model.clone();
        half_precision::round(&mut model.weights);
        Parser::new(model, self.settings.clone(), self.scheme.clone())
    }
}

/// With about as many words each, so that neither thread waits: from the longest, each example joins the lighter half.
fn halves(mut examples: Vec<&Example>) -> [Vec<&Example>; 2] {
    examples.sort_by_key(|example| example.tokens.len());
    let (mut halves, mut words) = ([Vec::new(), Vec::new()], [0; 2]);
    for example in examples.into_iter().rev() {
        let lighter = usize::from(words[1] < words[0]);
        words[lighter] += example.tokens.len();
        halves[lighter].push(example);
    }
    halves
}

fn fingerprint(train: &TrainingTrees, examples: &[Example]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    train.trees().iter().for_each(|tree| hasher.update(tree.to_string().as_bytes()));
    examples.iter().for_each(|example| hasher.update(&[example.in_background.into()]));
    hasher.finalize()
}
