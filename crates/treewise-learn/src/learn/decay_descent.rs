//! Gradient descent on a kernel's decays, and on other numbers that are learnt beside them.

use rustc_hash::FxHashMap;
use treewise_core::tree::Label;
use treewise_nn::optimizer::{Adam, Floor, Optimizer};

use super::dual::linear::sigmoid;
use crate::kernel::{DecayGradient, Decays, SymbolDecays};

pub(super) const STEPS: usize = 40;
const LEARNING_RATE: f32 = 0.35;
/// The gradient is scaled to length 1, so this epsilon slows the symbols that matter little.
const ADAM: Adam = Adam { beta1: 0.7, beta2: 0.95, epsilon: 0.01, negligible: 0.0, floor: Floor::Added(0.0) };
/// The commonest symbols get decays of their own, if they occur so often.
const MAX_SYMBOLS: usize = 100;
const MIN_COUNT: usize = 10;

/// Numbers that start at 0, and have a standard normal prior.
pub(super) struct Descent {
    pub(super) values: Vec<f64>,
    moments: Vec<[f32; 2]>,
    steps: usize,
}

impl Descent {
    pub(super) fn new(count: usize) -> Self {
        Self { values: vec![0.0; count], moments: vec![[0.0; 2]; count], steps: 0 }
    }

    /// Adam, at a rate that falls to zero. `slopes` are those of a negative log likelihood.
    pub(super) fn step(&mut self, mut slopes: Vec<f64>) {
        slopes.iter_mut().zip(&self.values).for_each(|(slope, value)| *slope += value);
        let length = slopes.iter().map(|slope| slope * slope).sum::<f64>().sqrt().max(1.0);
        let rate = LEARNING_RATE * (1.0 - self.steps as f32 / STEPS as f32);
        self.steps += 1;
        let rate = ADAM.corrected_rate(rate, |beta| beta.powi(self.steps as i32));
        for ((value, moments), slope) in self.values.iter_mut().zip(&mut self.moments).zip(slopes) {
            *value += f64::from(ADAM.delta(rate, moments.each_mut(), (slope / length) as f32));
        }
    }
}

/// The decays of one kernel as logits: those at the start, plus a shift of all and one for each symbol.
pub(super) struct Logits {
    start: Decays,
    symbols: Vec<Label>,
}

impl Logits {
    /// `labels` are those of the productions in the data.
    pub(super) fn new(start: Decays, labels: impl Iterator<Item = Label>) -> Self {
        let mut counts = FxHashMap::from_iter(start.own.0.keys().map(|&symbol| (symbol, usize::MAX / 2)));
        labels.for_each(|label| *counts.entry(label).or_default() += 1);
        let mut symbols = Vec::from_iter(counts.keys().copied());
        symbols
            .retain(|symbol| counts[symbol] >= MIN_COUNT && !symbol.as_str().contains(char::is_whitespace));
        symbols.sort_by_key(|symbol| (!counts[symbol], *symbol));
        symbols.truncate(MAX_SYMBOLS.max(start.own.0.len()));
        Self { start, symbols }
    }

    pub(super) fn count(&self) -> usize {
        1 + self.symbols.len()
    }

    /// The decays after these `shifts`, each as it is `shown`.
    pub(super) fn decays(&self, shifts: &[f64], shown: fn(f64) -> f64) -> Decays {
        let moved = |start: f64, shift: f64| shown(sigmoid((start / (1.0 - start.min(0.95))).ln() + shift));
        let own = self
            .symbols
            .iter()
            .zip(&shifts[1..])
            .map(|(&symbol, shift)| (symbol, moved(self.start.of(symbol), shifts[0] + shift)));
        Decays {
            common: moved(self.start.common, shifts[0]),
            own: SymbolDecays(FxHashMap::from_iter(own).into()),
        }
    }

    /// The slope in each shift, from the gradient at these `decays`.
    pub(super) fn slopes(&self, decays: &Decays, gradient: &DecayGradient) -> Vec<f64> {
        let slope =
            |symbol: &Label| gradient.get(symbol).map_or(0.0, |slope| slope * (1.0 - decays.of(*symbol)));
        // In the order of their texts, since that of a map differs from run to run.
        let mut all = Vec::from_iter(gradient.keys());
        all.sort_unstable();
        [all.into_iter().map(slope).sum()].into_iter().chain(self.symbols.iter().map(slope)).collect()
    }
}

/// To three digits, so that an expression can be read.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}
