//! A log-linear model over binary features with the hashing trick, and its training by AdaGrad.

use crate::optimizer::{AdaGrad, Optimizer};

/// [`add`] works on so many numbers at a time.
pub const BLOCK: usize = 8;

/// A row of weights for each hash bucket, with one weight for each output.
#[derive(Clone)]
pub struct LogLinear {
    weights: Vec<f32>,
    rows: usize,
    width: usize,
}

impl LogLinear {
    pub fn zeros(rows: usize, width: usize) -> Self {
        Self { weights: vec![0.0; rows * width], rows, width }
    }

    /// `None` unless the weights are one or more whole rows.
    pub fn from_weights(weights: Vec<f32>, width: usize) -> Option<Self> {
        let fits = !weights.is_empty() && weights.len().is_multiple_of(width);
        fits.then(|| Self { rows: weights.len() / width, weights, width })
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.width]
    }

    pub fn as_slice(&self) -> &[f32] {
        &self.weights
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
        rows.iter().map(|&row| self.weights[row as usize]).sum()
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

    /// Updates the weights from one row to the first outputs, whose scores have this `gradient`.
    /// `changed` is told the index and the change of each weight, as [`Averaging::record`] needs.
    #[inline(always)]
    pub fn update(&mut self, row: u32, gradient: &[f32], mut changed: impl FnMut(usize, f32)) {
        let (first, count, rate) = (row as usize * self.model.width, gradient.len(), self.learning_rate);
        let (weights, squares) =
            (&mut self.model.weights[first..][..count], &mut self.squares[first..][..count]);
        for output in 0..count {
            let delta = self.optimizer.delta(rate, [&mut squares[output]], gradient[output]);
            weights[output] += delta;
            changed(first + output, delta);
        }
    }
}

/// The mean of each weight over the training, kept up with sparse updates as in the averaged perceptron:
/// the accumulator sums each change times the time at which it was made.
pub struct Averaging(Vec<f32>);

impl Averaging {
    pub fn new(model: &LogLinear) -> Self {
        Self(vec![0.0; model.weights.len()])
    }

    #[inline(always)]
    pub fn record(&mut self, index: usize, delta: f32, time: f32) {
        self.0[index] += delta * time;
    }

    /// Sets `mean` to the mean from time 0 until `now`, when the model is `latest`.
    pub fn write_mean(&self, latest: &LogLinear, now: f32, mean: &mut LogLinear) {
        for ((mean, weight), accumulator) in mean.weights.iter_mut().zip(&latest.weights).zip(&self.0) {
            *mean = weight - accumulator / now;
        }
    }
}
