//! Maximum-margin regression (Szedmak, Shawe-Taylor and Parrado-Hernández).
//!
//! With inputs z and centred outputs ψ scaled to length 1, it minimises ½‖W‖² + C Σ max(0, 1 − zᵀWψ),
//! by coordinate descent on the dual. That fixes only the direction of a prediction, so one factor is
//! then fitted by least squares.

use faer::{Col, Mat};
use rand::seq::SliceRandom;
use treewise_core::numeric::seeded;
use treewise_core::{Error, Progress, Result};

use super::embedding::add_scaled;
use super::{Embedding, Regressor, Targets};

const TOLERANCE: f64 = 1e-2;
const MAX_PASSES: usize = 100_000;

impl Embedding {
    pub(crate) fn max_margin(&self, targets: &Targets, cost: f64, progress: &Progress) -> Result<Regressor> {
        let (rank, count) = self.coordinates.shape();
        let mut mean = vec![0.0; targets.width];
        targets.rows.iter().flatten().for_each(|&(output, value)| mean[output] += value / count as f64);
        let mean_square: f64 = mean.iter().map(|value| value * value).sum();
        let along_mean =
            |row: &[(usize, f64)]| row.iter().map(|&(output, value)| value * mean[output]).sum::<f64>();

        // W is `uncentred` less `inputs` times the mean, which keeps each update sparse.
        let mut uncentred = Mat::<f64>::zeros(rank, targets.width);
        let (mut inputs, mut times_mean) = (Col::<f64>::zeros(rank), Col::<f64>::zeros(rank));
        let (mut multipliers, mut order, mut random) =
            (vec![0.0; count], Vec::from_iter(0..count), seeded(0));
        for pass in 1.. {
            let mut max_change: f64 = 0.0;
            order.shuffle(&mut random);
            for &number in &order {
                let (input, row) = (self.coordinates.col(number), &targets.rows[number]);
                let square = row.iter().map(|(_, value)| value * value).sum::<f64>() - 2.0 * along_mean(row)
                    + mean_square;
                let lengths = input.norm_l2() * square.max(0.0).sqrt();
                if lengths < 1e-6 {
                    continue;
                }
                let along = |output: usize| input.transpose() * uncentred.col(output);
                let uncentred_margin: f64 = row.iter().map(|&(output, value)| value * along(output)).sum();
                let centring = input.transpose() * &times_mean
                    + (input.transpose() * &inputs) * (along_mean(row) - mean_square);
                let moved =
                    (multipliers[number] + 1.0 - (uncentred_margin - centring) / lengths).clamp(0.0, cost);
                let change = moved - std::mem::replace(&mut multipliers[number], moved);
                max_change = max_change.max(change.abs() / cost.min(1.0));
                if change != 0.0 {
                    let step = change / lengths;
                    row.iter().for_each(|&(output, value)| {
                        add_scaled(uncentred.col_mut(output), input, step * value)
                    });
                    add_scaled(inputs.as_mut(), input, step);
                    add_scaled(times_mean.as_mut(), input, step * along_mean(row));
                }
            }
            progress.advance(0)?;
            if max_change < TOLERANCE {
                break;
            } else if pass == MAX_PASSES {
                let cause = format!(
                    "of {} is too low for maximum margin to converge; give a higher one",
                    cost.recip()
                );
                return Err(Error::setting("penalty", cause));
            }
        }
        let weights = Mat::from_fn(rank, targets.width, |row, output| {
            uncentred[(row, output)] - inputs[row] * mean[output]
        });
        let (mut agreement, mut square) = (0.0, 0.0);
        for (input, row) in self.coordinates.col_iter().zip(&targets.rows) {
            let fitted = weights.transpose() * input;
            agreement += row.iter().map(|&(output, value)| value * fitted[output]).sum::<f64>();
            agreement -= fitted.iter().zip(&mean).map(|(fitted, mean)| fitted * mean).sum::<f64>();
            square += fitted.squared_norm_l2();
        }
        self.regressor(weights * if square > 0.0 { agreement / square } else { 0.0 }, mean)
    }
}
