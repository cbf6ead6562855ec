//! The support vector machine with a bias, by LIBSVM's solver (SMO).

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use libsvm_rs::qmatrix::QMatrix;
use libsvm_rs::solver::{Solver, SolverVariant};
use treewise_core::{Error, Result};

use super::{Constraint, Decision, Rows};

/// The solver gives up in silence after ten million steps, each of which needs two rows or more.
pub(super) const MAX_ROWS: usize = 19_000_000;

pub(super) fn not_converged() -> Error {
    Error::Data("the solver does not converge; lower C, normalise the kernel or scale the features".into())
}

/// The constraints have no rivals, and one cost for each sign.
pub(crate) fn solve_with_bias(
    constraints: &[Constraint],
    tolerance: f64,
    rows: &Rows<'_>,
) -> Result<Decision> {
    libsvm_rs::set_quiet(true);
    let cost =
        |sign: f32| constraints.iter().find(|constraint| constraint.sign == sign).map(|first| first.cost);
    let (Some(positive), Some(negative)) = (cost(1.0), cost(-1.0)) else {
        // A fold may lack a rare class.
        return Ok(Decision::new(&[], if cost(1.0).is_some() { 1.0 } else { -1.0 }));
    };
    let signs: Vec<i8> = constraints.iter().map(|constraint| constraint.sign as i8).collect();
    let linear: Vec<f64> = constraints.iter().map(|constraint| -constraint.target).collect();
    let matrix = SignedRows {
        rows,
        order: constraints.iter().map(|constraint| (constraint.item, constraint.sign)).collect(),
        diagonal: constraints.iter().map(|constraint| rows.diagonal(constraint.item as usize)).collect(),
        signed: Vec::new(),
        held: None,
        served: 0,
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
    let solution = catch_unwind(solve)
        .map_err(|stop| *stop.downcast::<Error>().unwrap_or_else(|panic| resume_unwind(panic)))?;
    if !solution.rho.is_finite() {
        return Err(not_converged());
    }
    Ok(Decision::of_constraints(constraints, &multipliers, -solution.rho))
}

struct SignedRows<'a> {
    rows: &'a Rows<'a>,
    /// Each constraint's item and sign, in the solver's present order.
    order: Vec<(u32, f32)>,
    diagonal: Vec<f64>,
    signed: Vec<f32>,
    /// The index and the length of `signed`, which each step asks for twice.
    held: Option<(usize, usize)>,
    served: usize,
}

impl QMatrix for SignedRows<'_> {
    fn get_q(&mut self, index: usize, length: usize) -> &[f32] {
        if self.held.replace((index, length)) == Some((index, length)) {
            return &self.signed;
        }
        let (item, item_sign) = self.order[index];
        self.served += 1;
        let row = if self.served > MAX_ROWS { Err(not_converged()) } else { self.rows.row(item as usize) };
        // The solver has no way to fail or stop, so the error unwinds through it, without a message.
        let row = row.unwrap_or_else(|error| resume_unwind(Box::new(error)));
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
