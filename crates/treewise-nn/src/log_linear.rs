//! A log-linear model over binary features with the hashing trick, and its training by AdaGrad.

use crate::optimizer::{AdaGrad, Optimizer};

/// [`add`] works on so many numbers at a time.
pub const BLOCK: usize = 8;

/// A row of weights for each hash bucket, with one weight for each output.
pub struct LogLinear<W = f32> {
    pub weights: Vec<W>,
    pub rows: usize,
    width: usize,
}

impl<W: Copy + Into<f32>> LogLinear<W> {
    pub fn filled(weight: W, rows: usize, width: usize) -> Self {
        Self { weights: vec![weight; rows * width], rows, width }
    }

    /// The bucket of a feature's hash, by Lemire's multiply-and-shift, which is cheaper than a remainder.
    /// Saved models depend on it.
    #[inline(always)]
    pub fn row(&self, feature: u64) -> u32 {
        (((feature >> 32) * self.rows as u64) >> 32) as u32
    }

    /// The score of the features in these rows, in a model with one output.
    #[inline]
    pub fn score(&self, rows: &[u32]) -> f32 {
        rows.iter().map(|&row| self.weights[row as usize].into()).sum()
    }
}

impl LogLinear {
    /// `None` unless the weights are one or more whole rows.
    pub fn from_weights(weights: Vec<f32>, width: usize) -> Option<Self> {
        let fits = !weights.is_empty() && weights.len().is_multiple_of(width);
        fits.then(|| Self { rows: weights.len() / width, weights, width })
    }

    /// Adds the weights of `features` to the `scores` of the first outputs, which must be whole blocks.
    #[inline]
    pub fn add_scores(&self, scores: &mut [f32], features: impl IntoIterator<Item = u64>) {
        for feature in features {
            add(scores, &self.weights[self.row(feature) as usize * self.width..][..scores.len()]);
        }
    }
}

/// Adds whole blocks. Rows are short, and a loop of any length would spend its time on the remainder.
#[inline]
pub fn add(sums: &mut [f32], terms: &[f32]) {
    let (sums, terms) = (sums.as_chunks_mut::<BLOCK>().0, terms.as_chunks::<BLOCK>().0);
    for block in 0..sums.len() {
        sums[block] = std::array::from_fn(|lane| sums[block][lane] + terms[block][lane]);
    }
}

/// A model in training. An update touches only the rows of one example's features.
pub struct Trainer {
    pub model: LogLinear,
    optimizer: AdaGrad,
    learning_rate: f32,
    squares: Vec<f32>,
}

impl Trainer {
    pub fn new(model: LogLinear, optimizer: AdaGrad, learning_rate: f32) -> Self {
        let squares = vec![optimizer.initial_accumulator; model.weights.len()];
        Self { model, optimizer, learning_rate, squares }
    }

    /// Updates the weights from `features` to the first outputs, whose scores have this `gradient`.
    #[inline]
    pub fn update(&mut self, features: impl IntoIterator<Item = u64>, gradient: &[f32]) {
        for feature in features {
            let first = self.model.row(feature) as usize * self.model.width;
            let weights = self.model.weights[first..].iter_mut().zip(&mut self.squares[first..]);
            for ((weight, squares), &gradient) in weights.zip(gradient) {
                *weight += self.optimizer.delta(self.learning_rate, [squares], gradient);
            }
        }
    }
}

/// A weight in training whose mean over time is kept, as in the averaged perceptron. With one output, each
/// feature costs a cache miss, so its state lies beside it, where [`Trainer`] has a second array.
#[derive(Clone, Copy)]
pub struct Averaged {
    latest: f32,
    squares: f32,
    /// The sum of its changes, each times the time at which it was made.
    accumulator: f32,
}

impl Averaged {
    pub fn zero(optimizer: &AdaGrad) -> Self {
        Self { latest: 0.0, squares: optimizer.initial_accumulator, accumulator: 0.0 }
    }
}

impl From<Averaged> for f32 {
    #[inline(always)]
    fn from(weight: Averaged) -> f32 {
        weight.latest
    }
}

impl LogLinear<Averaged> {
    /// Updates these rows of a model with one output, whose score has this `gradient`.
    pub fn update(
        &mut self,
        optimizer: &AdaGrad,
        learning_rate: f32,
        rows: &[u32],
        gradient: f32,
        time: f32,
    ) {
        for &row in rows {
            let weight = &mut self.weights[row as usize];
            let delta = optimizer.delta(learning_rate, [&mut weight.squares], gradient);
            weight.latest += delta;
            weight.accumulator += delta * time;
        }
    }

    /// Sets `mean` to the mean of the weights from time 0 until `now`.
    pub fn write_mean(&self, now: f32, mean: &mut LogLinear) {
        for (mean, weight) in mean.weights.iter_mut().zip(&self.weights) {
            *mean = weight.latest - weight.accumulator / now;
        }
    }
}
