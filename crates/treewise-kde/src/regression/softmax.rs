//! Multinomial regression (eq. 5), by conjugate gradients with ridge regression as the preconditioner.

use std::ops::Range;

use faer::Mat;
use faer::linalg::solvers::Solve;
use treewise_core::{Progress, Result, memory};
use treewise_nn::softmax::log_sum_exp;

use super::{Embedding, Regressor, Targets};

/// A step that gains less than this share of the loss is the last. The penalty bounds the loss, so there is one.
const TOLERANCE: f64 = 1e-5;
const MAX_HALVINGS: usize = 30;

/// Runs of outputs that compete, and each output's probability before the input is seen.
pub(crate) struct Multinomials<'a> {
    pub(crate) runs: &'a [Range<usize>],
    pub(crate) priors: Vec<f64>,
}

/// Replaces log odds with log probabilities.
pub(crate) fn log_softmax(logs: &mut [f64]) {
    let total = log_sum_exp(logs.iter().copied());
    logs.iter_mut().for_each(|log| *log -= total);
}

impl Multinomials<'_> {
    /// The negative log likelihood of `targets` under the log odds in the columns of `odds`. Each run
    /// that an example uses goes to `visit`, with the number of draws and the log probabilities.
    fn loss(
        &self,
        targets: &Targets,
        odds: &Mat<f64>,
        mut visit: impl FnMut(usize, Range<usize>, f64, &[f64]),
    ) -> f64 {
        let (mut loss, mut logs) = (0.0, Vec::new());
        let run_of = |output: usize| self.runs.partition_point(|run| run.end <= output);
        for (example, row) in targets.rows.iter().enumerate() {
            for draws in row.chunk_by(|first, second| run_of(first.0) == run_of(second.0)) {
                let run = self.runs[run_of(draws[0].0)].clone();
                logs.clear();
                logs.extend_from_slice(&odds.col_as_slice(example)[run.clone()]);
                log_softmax(&mut logs);
                loss -= draws.iter().map(|&(output, count)| count * logs[output - run.start]).sum::<f64>();
                visit(example, run, draws.iter().map(|(_, count)| count).sum(), &logs);
            }
        }
        loss
    }

    /// The loss, and its gradient in the `odds`.
    fn gradient(&self, targets: &Targets, odds: &Mat<f64>) -> (f64, Mat<f64>) {
        let mut d_odds = Mat::zeros(odds.nrows(), odds.ncols());
        let loss = self.loss(targets, odds, |example, run, draws, logs| {
            run.zip(logs).for_each(|(output, log)| d_odds[(output, example)] = draws * log.exp());
        });
        for (example, row) in targets.rows.iter().enumerate() {
            row.iter().for_each(|&(output, count)| d_odds[(output, example)] -= count);
        }
        (loss, d_odds)
    }

    /// The loss's second derivative along `change`.
    fn curvature(&self, targets: &Targets, odds: &Mat<f64>, change: &Mat<f64>) -> f64 {
        let mut curvature = 0.0;
        self.loss(targets, odds, |example, run, draws, logs| {
            let terms = || change.col_as_slice(example)[run.clone()].iter().zip(logs);
            let mean: f64 = terms().map(|(change, log)| change * log.exp()).sum();
            curvature +=
                draws * terms().map(|(change, log)| (change - mean).powi(2) * log.exp()).sum::<f64>();
        });
        curvature
    }
}

impl Embedding {
    /// Predicts log odds. The rows of `targets` must be sorted.
    pub(crate) fn softmax(
        &self,
        targets: &Targets,
        model: &Multinomials<'_>,
        penalty: f64,
        progress: &Progress,
    ) -> Result<Regressor> {
        let (rank, count) = self.coordinates.shape();
        // So many matrices of odds, and of weights, are held at once.
        memory::check(8 * targets.width * (5 * count + 8 * rank)).map_err(|shortage| {
            let what = format!("a softmax over {} rules for {count} examples", targets.width);
            shortage.refusal(what, "predict fewer rules one by one")
        })?;
        let offsets: Vec<f64> = model.priors.iter().map(|prior| prior.ln()).collect();
        let mut odds = Mat::from_fn(targets.width, count, |output, _| offsets[output]);
        let draws: f64 = targets.rows.iter().flatten().map(|(_, count)| count).sum();
        let typical_curvature = (0.25 * draws / (count * targets.width.max(1)) as f64).max(1e-6);
        let preconditioner = self.solver(penalty / typical_curvature)?;

        let mut weights = Mat::<f64>::zeros(rank, targets.width);
        let (mut direction, mut last_gradient, mut last_size) =
            (weights.clone(), weights.clone(), f64::INFINITY);
        loop {
            let (loss, d_odds) = model.gradient(targets, &odds);
            let before = loss + penalty / 2.0 * weights.squared_norm_l2();
            let gradient = &self.coordinates * d_odds.transpose() + &weights * penalty;
            let scaled = preconditioner.solve(&gradient);
            let size = inner(&scaled, &gradient);
            // Polak and Ribière's rule, which starts afresh where it would not descend.
            direction = direction * ((size - inner(&scaled, &last_gradient)) / last_size).max(0.0) - &scaled;
            if inner(&direction, &gradient) >= 0.0 {
                direction = -&scaled;
            }
            let change = direction.transpose() * &self.coordinates;
            let curvature = model.curvature(targets, &odds, &change) + penalty * direction.squared_norm_l2();
            let newton = -inner(&direction, &gradient) / curvature;
            // A line search that backtracks from the Newton step.
            let improved = (0..MAX_HALVINGS).find_map(|halvings| {
                let step = newton / f64::from(1 << halvings);
                let (weights, odds) = (&weights + &direction * step, &odds + &change * step);
                let after =
                    model.loss(targets, &odds, |_, _, _, _| {}) + penalty / 2.0 * weights.squared_norm_l2();
                (after < before).then_some((weights, odds, after))
            });
            let Some((moved, moved_odds, after)) = improved else { break };
            (weights, odds, last_gradient, last_size) = (moved, moved_odds, gradient, size);
            progress.advance(0)?;
            if before - after < TOLERANCE * before {
                break;
            }
        }
        self.regressor(weights, offsets)
    }
}

fn inner(first: &Mat<f64>, second: &Mat<f64>) -> f64 {
    first.col_iter().zip(second.col_iter()).map(|(first, second)| first.transpose() * second).sum()
}
