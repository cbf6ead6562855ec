//! Kernel ridge regression.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::lblt::{factor, solve};
use faer::{Mat, MatMut, Par};
use treewise_core::memory::{self, size_text};
use treewise_core::score::mean;
use treewise_core::{Error, Result, parallel};

use super::precision::{MAX_ROUNDING, Scores};
use super::{Decision, Rows};
use crate::kernel::ROWS_AT_ONCE;

/// Which constants the scores may have for free.
pub(crate) enum Centering {
    None,
    /// One for all items, without a penalty.
    Bias,
    /// One for each query, so that only differences count, as in RankRLS. These are the queries' sizes.
    Queries(Vec<usize>),
}

/// Solves `(K + diag(penalties)) · weights + constants = targets` on `items`, for each list of targets.
pub(crate) fn solve_ridge(
    items: &[usize],
    penalties: &[f64],
    centering: &Centering,
    mut targets: Vec<Vec<f64>>,
    rows: &Rows<'_>,
) -> Result<Vec<Decision>> {
    let queries = if let Centering::Queries(sizes) = centering { &sizes[..] } else { &[] };
    let mut system = centered_gram(items, queries, rows)?;
    penalties.iter().enumerate().for_each(|(item, penalty)| system[(item, item)] += penalty);
    targets.iter_mut().for_each(|targets| center(queries, targets));
    // The bias is the multiple of a last column of ones that makes the weights sum to 0, as in the LS-SVM.
    let ones = targets.len();
    let target = |item: usize, output: usize| targets.get(output).map_or(1.0, |targets| targets[item]);
    let mut solved = Mat::from_fn(items.len(), ones + 1, target);
    solve_symmetric(system.as_mut(), solved.as_mut());
    drop(system);
    let sum = |output: usize| solved.col(output).iter().sum::<f64>();
    let decision = |(output, targets): (usize, &Vec<f64>)| {
        let bias = if let Centering::Bias = centering { sum(output) / sum(ones) } else { 0.0 };
        let own = |row: usize| solved[(row, output)] - bias * solved[(row, ones)];
        let (mut own, mut weights) = (Vec::from_iter((0..items.len()).map(own)), vec![0.0; rows.size()]);
        // What rounding leaves of a query's sum would meet the kernel as it is, without the centring.
        center(queries, &mut own);
        items.iter().zip(own).for_each(|(&item, weight)| weights[item] = weight);
        let decision = Decision::new(&weights, bias);
        let unit = mean(targets.iter().map(|target| target * target)).sqrt();
        let total = weights.iter().map(|weight| weight.abs()).sum::<f64>();
        if f64::EPSILON * rows.largest * total <= 1e-4 * unit {
            return Ok(decision);
        }
        // Rounding may have swallowed the penalty, so the equations are checked.
        let scores = Scores::of(&decision, rows)?;
        let residual = |(row, &item): (usize, &usize)| {
            targets[row] - scores.values[item] - penalties[row] * weights[item]
        };
        let mut residuals: Vec<f64> = items.iter().enumerate().map(residual).collect();
        center(queries, &mut residuals);
        if scores.are_sharp(unit) && residuals.iter().all(|residual| residual.abs() <= MAX_ROUNDING * unit) {
            return Ok(decision);
        }
        let cause = "ridge regression has no solution in double precision with this kernel";
        Err(Error::Data(format!("{cause}; lower C, normalise the kernel or scale the features")))
    };
    targets.iter().enumerate().map(decision).collect()
}

fn centered_gram(items: &[usize], queries: &[usize], rows: &Rows<'_>) -> Result<Mat<f64>> {
    let size = items.len();
    let (bytes, mut system) = (8 * size * size, Mat::new());
    let (job, advice) = (format!("ridge regression on {size} examples"), "allow more memory, or use the SVM");
    memory::check(bytes).map_err(|shortage| shortage.refusal(&job, advice))?;
    if bytes > rows.budget || system.try_reserve(size, size).is_err() {
        let (needed, left) = (size_text(bytes), size_text(rows.budget));
        return Err(Error::Data(format!(
            "{job} needs a matrix of {needed}, and {left} are left of the budget; {advice}"
        )));
    }
    // In faer's own storage, whose alignment is fixed; rounding depends on it.
    system.resize_with(size, size, |_, _| 0.0);
    let columns = system.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
    let mut columns: Vec<&mut [f64]> = columns.map(|column| column.as_slice_mut()).collect();
    let chunks = items.chunks(ROWS_AT_ONCE).zip(columns.chunks_mut(ROWS_AT_ONCE));
    parallel::try_map(chunks, |(chunk, columns)| {
        let mut whole_rows = vec![0.0; chunk.len() * rows.size()];
        rows.fill_exact(chunk, &mut whole_rows)?;
        for (column, whole) in columns.iter_mut().zip(whole_rows.chunks(rows.size())) {
            column.iter_mut().zip(items).for_each(|(value, &item)| *value = whole[item]);
            center(queries, column);
        }
        Ok::<_, Error>(())
    })?;
    let mut rest = &mut columns[..];
    for &length in queries {
        let query = rest.split_off_mut(..length).unwrap_or_default();
        let mut mean = vec![0.0; size];
        for column in query.iter() {
            mean.iter_mut().zip(column.iter()).for_each(|(mean, value)| *mean += value / length as f64);
        }
        for column in query {
            column.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
        }
    }
    Ok(system)
}

fn center(queries: &[usize], mut values: &mut [f64]) {
    for &length in queries {
        let query = values.split_off_mut(..length).unwrap_or_default();
        let mean = query.iter().sum::<f64>() / length as f64;
        query.iter_mut().for_each(|value| *value -= mean);
    }
}

/// By the Bunch–Kaufman factorisation, in place, since a kernel may be indefinite. One thread
/// keeps the rounding fixed.
fn solve_symmetric(mut system: MatMut<'_, f64>, mut targets: MatMut<'_, f64>) {
    let size = system.nrows();
    let mut memory = MemBuffer::new(StackReq::any_of(&[
        factor::cholesky_in_place_scratch::<usize, f64>(size, Par::Seq, Default::default()),
        solve::solve_in_place_scratch::<usize, f64>(size, targets.ncols(), Par::Seq),
    ]));
    let (stack, mut below_diagonal) = (MemStack::new(&mut memory), Diag::zeros(size));
    let (mut forward, mut inverse) = (vec![0usize; size], vec![0usize; size]);
    let (_, pivots) = factor::cholesky_in_place(
        system.as_mut(),
        below_diagonal.as_mut(),
        &mut forward,
        &mut inverse,
        Par::Seq,
        stack,
        Default::default(),
    );
    let factors = system.as_ref();
    solve::solve_in_place(
        factors,
        factors.diagonal(),
        below_diagonal.as_ref(),
        pivots,
        targets.as_mut(),
        Par::Seq,
        stack,
    );
}
