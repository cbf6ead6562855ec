//! The support vector machine with a bias and a cost for each example: SMO with the second-order choice of Fan, Chen and
//! Lin (2005).

use treewise_core::Result;

use super::SvmProblem;
use super::svm::Solution;

pub(super) fn solve(problem: &SvmProblem<'_>) -> Result<Solution> {
    let &SvmProblem { constraints, tolerance, rows, .. } = problem;
    let (mut multipliers, sign) =
        (vec![0.0; constraints.len()], |own: usize| f64::from(constraints[own].sign));
    let item = |own: usize| constraints[own].item as usize;
    // The bias at which each constraint would just hold.
    let mut biases = Vec::from_iter((0..constraints.len()).map(|own| sign(own) * constraints[own].target));
    let mut steps_left = problem.max_steps(constraints.len());
    loop {
        // How far an item's weight can move up, or down.
        let room = |own: usize, way: f64| {
            if way * sign(own) > 0.0 { constraints[own].cost - multipliers[own] } else { multipliers[own] }
        };
        let movable = |way: f64| (0..constraints.len()).filter(move |&own| room(own, way) > 0.0);
        let by_bias = |&first: &usize, &second: &usize| biases[first].total_cmp(&biases[second]);
        let (highest, lowest) = (movable(1.0).max_by(by_bias), movable(-1.0).min_by(by_bias));
        let [high, low] =
            [highest.or(lowest), lowest.or(highest)].map(|own| own.map_or(0.0, |own| biases[own]));
        let Some(up) = highest.filter(|_| high - low > tolerance && steps_left > 0) else {
            return Ok(Solution {
                multipliers,
                bias: high.midpoint(low),
                is_optimal: high - low <= tolerance,
            });
        };
        let up_row = rows.row(item(up))?;
        let newton_step = |own: usize| {
            let curvature =
                rows.diagonal(item(up)) + rows.diagonal(item(own)) - 2.0 * f64::from(up_row[item(own)]);
            (high - biases[own]) / curvature.max(1e-12)
        };
        let gains = movable(-1.0)
            .filter(|&own| biases[own] < high)
            .map(|own| (own, (high - biases[own]) * newton_step(own)));
        let down = gains.max_by(|first, second| first.1.total_cmp(&second.1)).map_or(up, |(own, _)| own);
        let (rooms, down_row) = ([room(up, 1.0), room(down, -1.0)], rows.row(item(down))?);
        let step = rooms.into_iter().fold(newton_step(down), f64::min);
        for ((own, way), room) in [(up, sign(up)), (down, -sign(down))].into_iter().zip(rooms) {
            let bound = if way > 0.0 { constraints[own].cost } else { 0.0 };
            multipliers[own] = if step < room { multipliers[own] + way * step } else { bound };
        }
        for (own, bias) in biases.iter_mut().enumerate() {
            *bias -= step * (f64::from(up_row[item(own)]) - f64::from(down_row[item(own)]));
        }
        steps_left -= 1;
    }
}
