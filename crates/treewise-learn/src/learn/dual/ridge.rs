//! Kernel ridge regression.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::lblt::{factor, solve};
use faer::{Mat, MatMut, Par};
use treewise_core::{Error, Result, parallel};

use super::rows::megabytes;
use super::{Decision, Rows};
use crate::kernel::ROWS_AT_ONCE;

/// Solves `(K + diag(penalties)) · weights = targets` on `items`, without a bias, for each list of targets.
///
/// For ranking, `queries` has the sizes of the queries in `items`. Each is centred, so that only
/// differences count, as in RankRLS.
pub(crate) fn solve_ridge(
    items: &[usize],
    penalties: &[f64],
    queries: &[usize],
    mut targets: Vec<Vec<f64>>,
    rows: &Rows<'_>,
) -> Result<Vec<Decision>> {
    let mut system = centered_gram(items, queries, rows)?;
    penalties.iter().enumerate().for_each(|(item, penalty)| system[(item, item)] += penalty);
    targets.iter_mut().for_each(|targets| center(queries, targets));
    let mut weights = Mat::from_fn(items.len(), targets.len(), |item, output| targets[output][item]);
    solve_symmetric(system.as_mut(), weights.as_mut());
    if !weights.is_all_finite() {
        return Err(Error::Data("ridge regression has no solution with this kernel; lower C".into()));
    }
    let decision = |output: usize| {
        let mut all = vec![0.0; rows.size()];
        items.iter().zip(weights.col(output).iter()).for_each(|(&item, &weight)| all[item] = weight);
        Decision::new(&all, 0.0)
    };
    Ok((0..targets.len()).map(decision).collect())
}

fn centered_gram(items: &[usize], queries: &[usize], rows: &Rows<'_>) -> Result<Mat<f64>> {
    let size = items.len();
    if 8 * size * size > rows.budget {
        let (needed, left) = (megabytes(8 * size * size), megabytes(rows.budget));
        return Err(Error::Data(format!(
            "ridge regression on {size} examples needs a matrix of {needed}, and {left} are left of the budget; \
                 allow more memory, or use the SVM"
        )));
    }
    // In faer's own storage, whose alignment is fixed; rounding depends on it.
    let mut system = Mat::zeros(size, size);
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
