//! The support vector machine without a bias, which ranking needs, by dual coordinate descent
//! (Hsieh and others, 2008).
//!
//! Scores are kept for items, and kernels are computed between items, never between pairs of them.

use rand::seq::SliceRandom;
use treewise_core::Result;
use treewise_core::numeric::seeded;

use super::rows::row_bytes;
use super::svm::Solution;
use super::{Constraint, Rows, SvmProblem};

/// A pass leaves alone what is violated less than this share of the last pass's worst.
const SKIP_SHARE: f64 = 0.3;
/// A constraint that holds by less than this joins a working set, as it may soon be violated.
const NEARLY_VIOLATED: f64 = 0.1;
/// Of an item's constraints that have no weight yet, a working set takes only the worst few.
const NEW_PER_ITEM: usize = 4;
const MAX_ROUNDS: usize = 10_000;

pub(super) fn solve(problem: &SvmProblem<'_>) -> Result<Solution> {
    let &SvmProblem { constraints, tolerance, rows, .. } = problem;
    let (mut multipliers, mut scores) = (vec![0.0; constraints.len()], vec![0.0; rows.size()]);
    let is_optimal = if rows.can_hold_all() {
        descend(
            constraints,
            &mut multipliers,
            &mut scores,
            tolerance,
            problem.max_steps(constraints.len()),
            rows,
        )?
    } else {
        descend_by_working_sets(problem, &mut multipliers, &mut scores)?
    };
    Ok(Solution { multipliers, bias: 0.0, is_optimal })
}

fn violation(constraint: &Constraint, multiplier: f64, scores: &[f64]) -> f64 {
    constraint.violation(multiplier, constraint.shortfall(scores))
}

fn worst_violation(constraints: &[Constraint], multipliers: &[f64], scores: &[f64]) -> f64 {
    let each = constraints.iter().zip(multipliers);
    each.map(|(constraint, &multiplier)| violation(constraint, multiplier, scores)).fold(0.0, f64::max)
}

/// Whether it reaches the `tolerance` in about `max_steps`.
fn descend(
    constraints: &[Constraint],
    multipliers: &mut [f64],
    scores: &mut [f64],
    tolerance: f64,
    max_steps: usize,
    rows: &Rows<'_>,
) -> Result<bool> {
    let (mut order, mut random, mut steps): (Vec<usize>, _, _) =
        ((0..constraints.len()).collect(), seeded(0), 0);
    loop {
        let worst = worst_violation(constraints, multipliers, scores);
        if worst <= tolerance || steps > max_steps || worst.is_infinite() {
            return Ok(worst <= tolerance);
        }
        order.shuffle(&mut random);
        for &index in &order {
            let constraint = &constraints[index];
            if violation(constraint, multipliers[index], scores) > SKIP_SHARE * worst {
                step(constraint, &mut multipliers[index], scores, rows)?;
                steps += 1;
            }
        }
    }
}

/// Moves one Lagrange multiplier to its optimum, by a Newton step that is clipped to `[0, C]`.
fn step(constraint: &Constraint, multiplier: &mut f64, scores: &mut [f64], rows: &Rows<'_>) -> Result<()> {
    let item = constraint.item as usize;
    let item_row = rows.row(item)?;
    let with_row = |rival: u32| rows.row(rival as usize).map(|row| (rival as usize, row));
    let rival = constraint.rival.map(with_row).transpose()?;
    let along =
        |row: &[f32]| f64::from(row[item]) - rival.as_ref().map_or(0.0, |(rival, _)| row[*rival].into());
    // Not positive for two equal items, or under an indefinite kernel; the optimum is then at a bound.
    let curvature = (along(&item_row) - rival.as_ref().map_or(0.0, |(_, row)| along(row))).max(1e-12);
    let moved = (*multiplier + constraint.shortfall(scores) / curvature).clamp(0.0, constraint.cost);
    let change = f64::from(constraint.sign) * (moved - std::mem::replace(multiplier, moved));
    match &rival {
        None => scores
            .iter_mut()
            .zip(item_row.iter())
            .for_each(|(score, &value)| *score += change * f64::from(value)),
        Some((_, rival)) => {
            for ((score, &value), &rival) in scores.iter_mut().zip(item_row.iter()).zip(rival.iter()) {
                *score += change * (f64::from(value) - f64::from(rival));
            }
        }
    }
    Ok(())
}

/// Decomposition, for a matrix that does not fit in memory: solves the constraints that matter most
/// on a matrix of their items alone, brings all scores up to date, and repeats.
fn descend_by_working_sets(
    problem: &SvmProblem<'_>,
    multipliers: &mut [f64],
    scores: &mut [f64],
) -> Result<bool> {
    let &SvmProblem { constraints, tolerance, rows, .. } = problem;
    // The working set's own index takes its share of the budget.
    let per_item = rows.gram.bytes() / rows.size();
    let budget = rows.cache_budget.saturating_sub(size_of::<Constraint>() * 3 * constraints.len());
    let fits = |items: &usize| (row_bytes(*items) + per_item) * items <= budget;
    let max_items = (2..rows.size()).take_while(fits).last().unwrap_or(2);
    for _ in 0..MAX_ROUNDS {
        let worst = worst_violation(constraints, multipliers, scores);
        if worst <= tolerance {
            return Ok(true);
        }
        let (chosen, items) = working_set(constraints, multipliers, scores, max_items);
        let position = |item: u32| items.partition_point(|&earlier| earlier < item as usize) as u32;
        let renumbered = |&index: &usize| {
            let Constraint { item, rival, .. } = constraints[index];
            Constraint { item: position(item), rival: rival.map(position), ..constraints[index] }
        };
        let subproblem: Vec<Constraint> = chosen.iter().map(renumbered).collect();
        let mut moved: Vec<f64> = chosen.iter().map(|&index| multipliers[index]).collect();
        let mut sub_scores: Vec<f64> = items.iter().map(|&item| scores[item]).collect();
        let gram = rows.gram.restricted(&items);
        rows.progress.plan(items.len());
        let sub_rows = Rows::within(&gram, budget.saturating_sub(gram.bytes()), rows.progress);
        let (sub_tolerance, max_steps) =
            ((0.05 * worst).max(0.5 * tolerance), problem.max_steps(chosen.len()));
        if !descend(&subproblem, &mut moved, &mut sub_scores, sub_tolerance, max_steps, &sub_rows)? {
            break;
        }
        drop(sub_rows);

        let mut changes: Vec<(usize, f64)> = items.iter().map(|&item| (item, 0.0)).collect();
        for ((&index, constraint), moved) in chosen.iter().zip(&subproblem).zip(moved) {
            let change = moved - std::mem::replace(&mut multipliers[index], moved);
            constraint.items().for_each(|(item, sign)| changes[item].1 += sign * change);
        }
        changes.retain(|&(_, change)| change != 0.0);
        rows.add_rows(&changes, scores)?;
    }
    Ok(false)
}

/// The chosen constraints, and their items in order.
fn working_set(
    constraints: &[Constraint],
    multipliers: &[f64],
    scores: &[f64],
    max_items: usize,
) -> (Vec<usize>, Vec<usize>) {
    let violated = |index: usize| (index, violation(&constraints[index], multipliers[index], scores));
    let mut candidates: Vec<_> = (0..constraints.len()).map(violated).collect();
    candidates.retain(|&(_, violation)| violation > -NEARLY_VIOLATED);
    // At the start all are violated alike, and the first ones may be of one kind.
    candidates.shuffle(&mut seeded(0));
    candidates.sort_by(|first, second| second.1.total_cmp(&first.1));
    let (mut taken, mut new_counts) = (vec![false; scores.len()], vec![0; scores.len()]);
    let (mut chosen, mut count) = (Vec::new(), 0);
    for (index, _) in candidates {
        let constraint = &constraints[index];
        let (is_new, new_counts) = (multipliers[index] == 0.0, &mut new_counts[constraint.item as usize]);
        let more = constraint.items().filter(|&(item, _)| !taken[item]).count();
        if count + more <= max_items && !(is_new && more > 0 && *new_counts >= NEW_PER_ITEM) {
            constraint.items().for_each(|(item, _)| taken[item] = true);
            (*new_counts, count) = (*new_counts + usize::from(is_new), count + more);
            chosen.push(index);
        }
    }
    (chosen, (0..scores.len()).filter(|&item| taken[item]).collect())
}
