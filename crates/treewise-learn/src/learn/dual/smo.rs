//! The support vector machine with a bias, by LIBSVM's solver (SMO).

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use libsvm_rs::qmatrix::QMatrix;
use libsvm_rs::solver::{Solver, SolverVariant};
use treewise_core::{Error, Result};

use super::svm::Solution;
use super::{Rows, SvmProblem};

/// The solver has no way to fail or stop, so this unwinds through it, without a message.
enum Stop {
    OutOfSteps,
    Failed(Error),
}

pub(super) fn solve(problem: &SvmProblem<'_>) -> Result<Solution> {
    libsvm_rs::set_quiet(true);
    let &SvmProblem { constraints, tolerance, rows, .. } = problem;
    let unmoved = |bias, is_optimal| Solution { multipliers: vec![0.0; constraints.len()], bias, is_optimal };
    let cost =
        |sign: f32| constraints.iter().find(|constraint| constraint.sign == sign).map(|first| first.cost);
    let (Some(positive), Some(negative)) = (cost(1.0), cost(-1.0)) else {
        // A fold may lack a rare class.
        return Ok(unmoved(if cost(1.0).is_some() { 1.0 } else { -1.0 }, true));
    };
    let signs: Vec<i8> = constraints.iter().map(|constraint| constraint.sign as i8).collect();
    let linear: Vec<f64> = constraints.iter().map(|constraint| -constraint.target).collect();
    let matrix = SignedRows {
        rows,
        order: constraints.iter().map(|constraint| (constraint.item, constraint.sign)).collect(),
        diagonal: constraints.iter().map(|constraint| rows.diagonal(constraint.item as usize)).collect(),
        signed: Vec::new(),
        held: None,
        // Each step asks for three rows or more.
        requests_left: 3 * problem.max_steps(constraints.len()),
    };
    let mut multipliers = vec![0.0; constraints.len()];
    let solve = AssertUnwindSafe(|| {
        let (size, matrix) = (constraints.len(), Box::new(matrix));
        Solver::solve(
            SolverVariant::Standard,
            size,
            matrix,
            &linear,
            &signs,
            &mut multipliers,
            positive,
            negative,
            tolerance,
            true,
        )
    });
    match catch_unwind(solve) {
        Ok(solution) if solution.rho.is_finite() => {
            Ok(Solution { multipliers, bias: -solution.rho, is_optimal: true })
        }
        Ok(_) => Ok(unmoved(0.0, false)),
        Err(stop) => match *stop.downcast().unwrap_or_else(|panic| resume_unwind(panic)) {
            Stop::OutOfSteps => Ok(unmoved(0.0, false)),
            Stop::Failed(error) => Err(error),
        },
    }
}

struct SignedRows<'a> {
    rows: &'a Rows<'a>,
    /// Each constraint's item and sign, in the solver's present order.
    order: Vec<(u32, f32)>,
    diagonal: Vec<f64>,
    signed: Vec<f32>,
    /// The index and the length of `signed`, which each step asks for twice.
    held: Option<(usize, usize)>,
    requests_left: usize,
}

impl QMatrix for SignedRows<'_> {
    fn get_q(&mut self, index: usize, length: usize) -> &[f32] {
        let left = self.requests_left.checked_sub(1);
        self.requests_left = left.unwrap_or_else(|| resume_unwind(Box::new(Stop::OutOfSteps)));
        if self.held.replace((index, length)) == Some((index, length)) {
            return &self.signed;
        }
        let (item, item_sign) = self.order[index];
        let row = self.rows.row(item as usize);
        let row = row.unwrap_or_else(|error| resume_unwind(Box::new(Stop::Failed(error))));
        self.signed.clear();
        let columns = self.order[..length].iter();
        self.signed.extend(columns.map(|&(column, sign)| item_sign * sign * row[column as usize]));
        &self.signed
    }

    fn get_qd(&self) -> &[f64] {
        &self.diagonal
    }

    fn swap_index(&mut self, first: usize, second: usize) {
        self.held = None;
        self.order.swap(first, second);
        self.diagonal.swap(first, second);
    }
}
