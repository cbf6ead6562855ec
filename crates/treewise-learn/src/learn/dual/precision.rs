//! Whether a decision's scores mean anything: the rounding in them, and the sign of its weights' length.

use treewise_core::{Error, Result, parallel};

use super::{Decision, Rows};
use crate::kernel::ROWS_AT_ONCE;

/// The share of an ordinary score that the estimate of rounding may reach. It is several standard deviations.
pub(super) const MAX_ROUNDING: f64 = 0.05;
/// Below this share, single precision serves.
const HARMLESS_ROUNDING: f64 = 0.005;

pub(super) fn too_large() -> Error {
    let cause = "the solver does not converge: C times the kernel's values is too large for double precision";
    Error::Data(format!("{cause}; lower C, normalise the kernel or scale the features"))
}

/// A decision's score for every item, in double precision and summed as its predictions will be.
pub(super) struct Scores {
    pub(super) values: Vec<f64>,
    /// How far each may be off, by a running error analysis (Higham, 2002).
    pub(super) rounding: Vec<f64>,
}

impl Scores {
    pub(super) fn of(decision: &Decision, rows: &Rows<'_>) -> Result<Self> {
        const BATCH: usize = 4 * ROWS_AT_ONCE;
        let size = rows.size();
        let (mut values, mut squares) = (vec![0.0; size], vec![0.0; size]);
        let mut batch = vec![0.0; BATCH.min(decision.items.len()) * size];
        rows.progress.plan(decision.items.len());
        for (items, weights) in decision.items.chunks(BATCH).zip(decision.weights.chunks(BATCH)) {
            let chunks = items.chunks(ROWS_AT_ONCE).zip(batch.chunks_mut(ROWS_AT_ONCE * size));
            parallel::try_map(chunks, |(items, out)| rows.fill_exact(items, &mut out[..items.len() * size]))?;
            for (weight, row) in weights.iter().zip(batch.chunks(size)) {
                for ((sum, square), value) in values.iter_mut().zip(&mut squares).zip(row) {
                    let term = weight * value;
                    *sum += term;
                    *square += term * term + *sum * *sum;
                }
            }
        }
        values.iter_mut().for_each(|value| *value += decision.bias);
        Ok(Self { values, rounding: squares.iter().map(|square| f64::EPSILON * square.sqrt()).collect() })
    }

    /// Whether rounding is small beside `unit`, the size of an ordinary score.
    pub(super) fn are_sharp(&self, unit: f64) -> bool {
        self.rounding.iter().all(|&rounding| rounding <= MAX_ROUNDING * unit)
    }
}

/// Whether the rounding of the cached rows may show in the scores. It computes no row, since
/// K(x, y)² ≤ K(x, x) K(y, y).
pub(super) fn may_show_in_single(decision: &Decision, rows: &Rows<'_>, unit: f64) -> bool {
    let squares =
        decision.coefficients().map(|(item, weight)| weight.powi(2) * rows.gram.diagonal(item).abs());
    let bound = f64::from(f32::EPSILON) / 2.0 * (rows.largest * squares.sum::<f64>()).sqrt();
    bound.is_nan() || bound > HARMLESS_ROUNDING * unit
}

/// Refuses weights whose squared length, αᵀKα, is negative. A solver reaches those only under an indefinite
/// kernel, where it gains by growing them whatever that does to the errors.
pub(crate) fn check_curvature(decision: &Decision, rows: &Rows<'_>) -> Result<()> {
    let Scores { values, .. } = Scores::of(decision, rows)?;
    let terms = || decision.coefficients().map(|(item, weight)| weight * (values[item] - decision.bias));
    if terms().sum::<f64>() >= -1e-6 * terms().map(f64::abs).sum::<f64>() {
        return Ok(());
    }
    let cause = "the kernel is too far from positive semi-definite on these examples to learn from";
    let advice = "lower C, or do without sigmoid, poly's negative values, cutoff=hard and terminal_factor";
    Err(Error::Data(format!("{cause}; {advice}")))
}
