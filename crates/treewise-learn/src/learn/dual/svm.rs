//! The support vector machine: a fast solver first, and an exact one where that falls short.
//!
//! SMO and coordinate descent work on rows in single precision, and need about as many steps as C times the
//! kernel's values. Both limits show on features of a large scale, so their answer is never taken on trust.

use treewise_core::Result;
use treewise_core::score::mean;

use super::precision::{Scores, may_show_in_single};
use super::{Constraint, Decision, Rows, active_set, coordinate, smo};

const MAX_STEPS: usize = 9_000_000;

pub(crate) struct SvmProblem<'a> {
    /// With a bias, they have no rivals.
    pub(crate) constraints: &'a [Constraint],
    pub(crate) has_bias: bool,
    pub(crate) tolerance: f64,
    pub(crate) rows: &'a Rows<'a>,
}

/// A point of the dual problem.
pub(super) struct Solution {
    /// For each constraint.
    pub(super) multipliers: Vec<f64>,
    pub(super) bias: f64,
    /// As far as its solver can tell.
    pub(super) is_optimal: bool,
}

impl SvmProblem<'_> {
    /// A decision that meets the conditions of optimality, or an error.
    pub(crate) fn solve(&self) -> Result<Decision> {
        let found = if self.has_bias { smo::solve(self)? } else { coordinate::solve(self)? };
        let decision = self.decision(&found.multipliers, found.bias);
        if found.is_optimal && !may_show_in_single(&decision, self.rows, self.unit()) {
            return Ok(decision);
        }
        let scores = Scores::of(&decision, self.rows)?;
        if !scores.are_sharp(self.unit()) {
            return active_set::solve(self, vec![0.0; self.constraints.len()], 0.0);
        }
        if found.is_optimal && self.is_met(&found.multipliers, &scores) {
            return Ok(decision);
        }
        active_set::solve(self, found.multipliers, found.bias)
    }

    pub(super) fn decision(&self, multipliers: &[f64], bias: f64) -> Decision {
        Decision::of_constraints(self.constraints, multipliers, bias)
    }

    /// The size of an ordinary score: the margin, or that of the targets.
    pub(super) fn unit(&self) -> f64 {
        mean(self.constraints.iter().map(|constraint| constraint.target.abs())).max(1.0)
    }

    /// The steps of a fast solver on so many `constraints`, after which the exact one is likely the faster.
    pub(super) fn max_steps(&self, constraints: usize) -> usize {
        let per_constraint = match (self.rows.has_large_vectors, self.rows.largest) {
            (true, 1e7..) => 3,
            (true, _) => 30,
            (false, _) => 300,
        };
        (10_000 + per_constraint * constraints).min(MAX_STEPS)
    }

    /// The violation that may be left, which cannot be less than the rounding of the scores.
    pub(super) fn slack(&self, constraint: &Constraint, scores: &Scores) -> f64 {
        constraint.items().map(|(item, _)| scores.rounding[item]).sum::<f64>().max(self.tolerance)
    }

    /// Whether the KKT conditions of all constraints hold.
    pub(super) fn is_met(&self, multipliers: &[f64], scores: &Scores) -> bool {
        self.constraints.iter().zip(multipliers).all(|(constraint, &multiplier)| {
            constraint.violation(multiplier, constraint.shortfall(&scores.values))
                <= self.slack(constraint, scores)
        })
    }
}
