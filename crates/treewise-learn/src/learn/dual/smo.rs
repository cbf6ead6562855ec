//! The support vector machine with a bias: SMO with shrinking, and with the second-order choice of Fan, Chen and Lin (2005).
//!
//! It is LIBSVM's method, but reads the shared rows in place and has no branch in its loops, which makes it several times as fast.

use treewise_core::Result;

use super::SvmProblem;
use super::svm::Solution;
use super::working_set::WorkingSet;

/// The steps between two attempts at shrinking.
const ROUND: usize = 1000;

struct Smo<'a> {
    problem: &'a SvmProblem<'a>,
    multipliers: Vec<f64>,
    steps_left: usize,
}

pub(super) fn solve(problem: &SvmProblem<'_>) -> Result<Solution> {
    let constraints = problem.constraints;
    let mut smo = Smo {
        problem,
        multipliers: vec![0.0; constraints.len()],
        steps_left: problem.max_steps(constraints.len()),
    };
    let mut all = WorkingSet::new(problem);
    loop {
        let gap = smo.run(&mut all)?;
        if gap <= problem.tolerance || smo.steps_left == 0 || !gap.is_finite() {
            let (multipliers, bias) = (smo.multipliers, all.bias());
            return Ok(Solution {
                multipliers,
                bias,
                is_optimal: gap <= problem.tolerance && bias.is_finite(),
            });
        }
        let Some(mut active) = all.shrunk() else { continue };
        let before = smo.multipliers.clone();
        // What was left out may come back, so a part is not solved to the end while the whole is far from it.
        let goal = problem.tolerance * if gap > 10.0 * problem.tolerance { 10.0 } else { 1.0 };
        while smo.run(&mut active)? > goal && smo.steps_left > 0 {
            active = active.shrunk().unwrap_or(active);
        }
        let mut row = Vec::new();
        for (own, (now, before)) in
            smo.multipliers.iter().zip(before).enumerate().filter(|(_, (now, before))| *now != before)
        {
            let whole = problem.rows.row(constraints[own].item as usize)?;
            all.subtract(f64::from(constraints[own].sign) * (now - before), all.gathered(&whole, &mut row));
            all.set_rooms(own, smo.rooms(own));
        }
    }
}

impl Smo<'_> {
    /// How far a constraint's signed multiplier can move up, and down.
    fn rooms(&self, own: usize) -> [f64; 2] {
        let (constraint, multiplier) = (&self.problem.constraints[own], self.multipliers[own]);
        let rest = constraint.cost - multiplier;
        if constraint.sign > 0.0 { [rest, multiplier] } else { [multiplier, rest] }
    }

    /// Takes up to a round of steps within the `set`, and returns the violation that is left there.
    fn run(&mut self, set: &mut WorkingSet) -> Result<f64> {
        let (&SvmProblem { constraints, tolerance, rows, .. }, mut buffers) =
            (self.problem, [Vec::new(), Vec::new()]);
        set.find_extremes();
        for _ in 0..ROUND.min(self.steps_left) {
            if set.gap() <= tolerance || !set.gap().is_finite() {
                break;
            }
            let (up, [for_up, for_down]) = (set.highest(), &mut buffers);
            let whole = rows.row(set.item(up))?;
            let up_row = set.gathered(&whole, for_up);
            let down = set.best_partner(up, up_row);
            let whole = rows.row(set.item(down))?;
            let down_row = set.gathered(&whole, for_down);
            let moves = [(up, 0, 1.0), (down, 1, -1.0)]
                .map(|(at, side, way)| (at, self.rooms(set.members[at])[side], way));
            let step = set.newton_step([up, down], up_row[down]).min(moves[0].1).min(moves[1].1);
            for (at, room, way) in moves {
                let own = set.members[at];
                let way = way * f64::from(constraints[own].sign);
                let bound = if way > 0.0 { constraints[own].cost } else { 0.0 };
                self.multipliers[own] = if step < room { self.multipliers[own] + way * step } else { bound };
                set.set_rooms(at, self.rooms(own));
            }
            set.take_step(step, [up_row, down_row]);
            self.steps_left -= 1;
        }
        Ok(set.gap())
    }
}
