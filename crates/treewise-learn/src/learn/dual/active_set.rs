//! The support vector machine by an active-set method, in double precision (Scheinberg, 2006).
//!
//! One multiplier moves at a time, while the free ones, which lie between their bounds, follow so that their
//! margins stay as they are. So the number of steps does not depend on the scale of the kernel.
//!
//! The bias is found by the method of multipliers. A constant is added to the kernel, which leaves only bounds
//! on the multipliers; what it adds to the scores then moves into the bias, until nothing is left.

use treewise_core::{Error, Result};

use super::cholesky::{Cholesky, dot};
use super::precision::{Scores, too_large};
use super::rows::Loan;
use super::{Decision, SvmProblem};

/// Each starts from scores that are computed afresh.
const MAX_ROUNDS: usize = 100;

pub(super) fn solve(problem: &SvmProblem<'_>, mut multipliers: Vec<f64>, mut bias: f64) -> Result<Decision> {
    let constant = if problem.has_bias { added_constant(problem) } else { 0.0 };
    let mut free = FreeSet { is_free: vec![false; multipliers.len()], ..FreeSet::default() };
    for _ in 0..MAX_ROUNDS {
        let weights = problem.decision(&multipliers, 0.0).weights;
        let added = constant * compensated_sum(&weights);
        let added_rounding = f64::EPSILON * constant * dot(&weights, &weights).sqrt();
        bias += added;
        let decision = problem.decision(&multipliers, bias + added);
        let mut scores = Scores::of(&decision, problem.rows)?;
        scores.rounding.iter_mut().for_each(|rounding| *rounding += added_rounding);
        if !scores.are_sharp(problem.unit()) {
            return Err(too_large());
        }
        if added.abs() <= problem.tolerance.max(added_rounding) && problem.is_met(&multipliers, &scores) {
            return Ok(decision);
        }
        Round { problem, constant, multipliers: &mut multipliers, scores, free: &mut free }.run()?;
    }
    let advice = "lower C, raise the tolerance, normalise the kernel or scale the features";
    Err(Error::Data(format!("the solver does not converge; {advice}")))
}

/// A larger one needs fewer rounds, and rounds off more of the kernel's smaller values.
fn added_constant(problem: &SvmProblem<'_>) -> f64 {
    let SvmProblem { constraints, rows, .. } = problem;
    let mut diagonal: Vec<f64> = (0..rows.size()).map(|item| rows.gram.diagonal(item).abs()).collect();
    let median = *diagonal.select_nth_unstable_by(rows.size() / 2, f64::total_cmp).1;
    let lowest_cost = constraints.iter().map(|constraint| constraint.cost).fold(f64::INFINITY, f64::min);
    // With every multiplier at a bound, the bias must still move far.
    rows.largest.min(10.0 * median).max(100.0 * problem.unit() / lowest_cost)
}

/// Knuth's two-sum, since the weights nearly cancel.
fn compensated_sum(values: &[f64]) -> f64 {
    let (sum, lost) = values.iter().fold((0.0, 0.0), |(sum, lost), value| {
        let next = sum + value;
        let taken = next - sum;
        (next, lost + ((sum - (next - taken)) + (value - taken)))
    });
    sum + lost
}

/// A constraint whose multiplier moves.
struct Mover<'a> {
    index: usize,
    /// What a unit of the multiplier adds to each item's score.
    column: Vec<f64>,
    /// The change that is not in the scores yet.
    pending: f64,
    _memory: Loan<'a>,
}

impl Mover<'_> {
    fn flush(&mut self, scores: &mut [f64]) {
        let change = std::mem::take(&mut self.pending);
        scores.iter_mut().zip(&self.column).for_each(|(score, value)| *score += change * value);
    }
}

#[derive(Default)]
struct FreeSet<'a> {
    members: Vec<Mover<'a>>,
    /// Of the members' Hessian, which stays positive definite.
    factor: Cholesky,
    /// For each constraint.
    is_free: Vec<bool>,
}

struct Round<'a, 'b> {
    problem: &'b SvmProblem<'a>,
    constant: f64,
    multipliers: &'b mut [f64],
    scores: Scores,
    free: &'b mut FreeSet<'a>,
}

impl<'a> Round<'a, '_> {
    /// Until nothing is violated, or so long that the scores may have drifted.
    fn run(mut self) -> Result<()> {
        let constraints = self.problem.constraints;
        for _ in 0..100 + constraints.len() {
            self.problem.rows.progress.advance(0)?;
            let was_settled = self.settle();
            let violated = |index: usize| {
                Some((index, self.excess(index, constraints[index].shortfall(&self.scores.values))?))
            };
            let outside = (0..constraints.len()).filter(|&index| !self.free.is_free[index]);
            let mut worst: Vec<(usize, f64)> = outside.filter_map(violated).collect();
            if worst.is_empty() && was_settled {
                break;
            }
            // Multiple pricing: several steps share the cost of bringing all scores up to date.
            worst.sort_by(|first, second| second.1.total_cmp(&first.1));
            worst.truncate(8 + self.free.members.len() / 8 + constraints.len() / 64);
            worst.into_iter().try_for_each(|(index, _)| self.enter(index))?;
            self.flush();
        }
        Ok(())
    }

    fn flush(&mut self) {
        self.free.members.iter_mut().for_each(|member| member.flush(&mut self.scores.values));
    }

    /// The violation, if it is too large to leave. Half the slack is kept for the drift of the scores.
    fn excess(&self, index: usize, shortfall: f64) -> Option<f64> {
        let constraint = &self.problem.constraints[index];
        let violation = constraint.violation(self.multipliers[index], shortfall);
        (violation > 0.5 * self.problem.slack(constraint, &self.scores)).then_some(violation)
    }

    /// Whether the free constraints are on their margins. If not, it takes a Newton step towards them.
    fn settle(&mut self) -> bool {
        let FreeSet { members, factor, .. } = &*self.free;
        let shortfall =
            |member: &Mover<'_>| self.problem.constraints[member.index].shortfall(&self.scores.values);
        if members.iter().all(|member| self.excess(member.index, shortfall(member)).is_none()) {
            return true;
        }
        let direction = factor.backward(factor.forward(members.iter().map(shortfall).collect()));
        self.advance(&direction, 1.0);
        self.flush();
        false
    }

    /// Moves one multiplier to its optimum, where it becomes free, or to a bound.
    fn enter(&mut self, index: usize) -> Result<()> {
        let constraints = self.problem.constraints;
        let constraint = &constraints[index];
        let pending =
            self.free.members.iter().map(|member| member.pending * constraint.margin(&member.column));
        let shortfall = constraint.shortfall(&self.scores.values) - pending.sum::<f64>();
        let Some(mut violation) = self.excess(index, shortfall) else { return Ok(()) };
        let (mut mover, sign) = (self.mover(index)?, shortfall.signum());
        let bound = if sign > 0.0 { constraint.cost } else { 0.0 };
        loop {
            let FreeSet { members, factor, .. } = &*self.free;
            let row = factor
                .forward(members.iter().map(|own| constraints[own.index].margin(&mover.column)).collect());
            let curvature = constraint.margin(&mover.column) - dot(&row, &row);
            let direction = factor.backward(row.iter().map(|value| -sign * value).collect());
            let to_optimum = if curvature > 0.0 { violation / curvature } else { f64::INFINITY };
            let to_bound = (bound - self.multipliers[index]).abs();
            let (step, was_blocked) = self.advance(&direction, to_optimum.min(to_bound));
            self.multipliers[index] = (self.multipliers[index] + sign * step).clamp(0.0, constraint.cost);
            (mover.pending, violation) =
                (mover.pending + sign * step, (violation - step * curvature).max(0.0));
            if was_blocked {
                continue;
            }
            if to_optimum < to_bound {
                self.free.factor.push(row, curvature);
                self.free.is_free[index] = true;
                self.free.members.push(mover);
            } else {
                self.multipliers[index] = bound;
                mover.flush(&mut self.scores.values);
            }
            return Ok(());
        }
    }

    fn mover(&self, index: usize) -> Result<Mover<'a>> {
        let rows = self.problem.rows;
        // For the column, and a row of the factor.
        let memory = rows.lend(10 * (rows.size() + self.free.members.len()))?;
        let (mut column, mut row) = (vec![0.0; rows.size()], vec![0.0; rows.size()]);
        for (item, sign) in self.problem.constraints[index].items() {
            rows.fill_exact(&[item], &mut row)?;
            column.iter_mut().zip(&row).for_each(|(sum, value)| *sum += sign * (value + self.constant));
        }
        Ok(Mover { index, column, pending: 0.0, _memory: memory })
    }

    /// The ratio test: moves the free multipliers along `direction` by up to `limit`. One that meets a bound
    /// ends the step and leaves the set. Returns the step, and whether that happened.
    fn advance(&mut self, direction: &[f64], limit: f64) -> (f64, bool) {
        let (constraints, FreeSet { members, factor, is_free }) = (self.problem.constraints, &mut *self.free);
        let (mut step, mut blocker) = (limit, None);
        for (position, (member, &speed)) in members.iter().zip(direction).enumerate() {
            let bound = if speed > 0.0 { constraints[member.index].cost } else { 0.0 };
            let reach = ((bound - self.multipliers[member.index]) / speed).abs();
            if reach < step {
                (step, blocker) = (reach, Some((position, bound)));
            }
        }
        for (member, speed) in members.iter_mut().zip(direction) {
            let multiplier = &mut self.multipliers[member.index];
            *multiplier = (*multiplier + step * speed).clamp(0.0, constraints[member.index].cost);
            member.pending += step * speed;
        }
        if let Some((position, bound)) = blocker {
            let mut member = members.remove(position);
            factor.remove(position);
            member.flush(&mut self.scores.values);
            (self.multipliers[member.index], is_free[member.index]) = (bound, false);
        }
        (step, blocker.is_some())
    }
}
