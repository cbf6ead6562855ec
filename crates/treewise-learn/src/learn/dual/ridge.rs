//! Kernel ridge regression.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::lblt::{factor, solve};
use faer::{Mat, MatMut, Par};
use treewise_core::{Error, Result, parallel};

use super::rows::megabytes;
use super::{Decision, Rows};
use crate::kernel::ROWS_AT_ONCE;

/// Solves `(K + diag(penalties)) · weights = targets`, without a bias.
pub(crate) struct Ridge<'a> {
    pub(crate) items: &'a [usize],
    /// For each of `items`.
    pub(crate) penalties: Vec<f64>,
    /// For ranking, the sizes of the queries in `items`. Each is centred, so that only differences
    /// count, as in RankRLS.
    pub(crate) queries: Vec<usize>,
}

impl Ridge<'_> {
    /// A decision for each list of targets.
    pub(crate) fn solve(&self, mut targets: Vec<Vec<f64>>, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let size = self.items.len();
        let mut system = self.system(rows)?;
        targets.iter_mut().for_each(|targets| self.center(targets));
        let mut weights = Mat::from_fn(size, targets.len(), |item, output| targets[output][item]);
        solve_symmetric(system.as_mut(), weights.as_mut());
        if !weights.is_all_finite() {
            return Err(Error::Data("ridge regression has no solution with this kernel; lower C".into()));
        }
        let decision = |output: usize| {
            let mut all = vec![0.0; rows.size()];
            self.items.iter().zip(weights.col(output).iter()).for_each(|(&item, &weight)| all[item] = weight);
            Decision::new(&all, 0.0)
        };
        Ok((0..targets.len()).map(decision).collect())
    }

    fn system(&self, rows: &Rows<'_>) -> Result<Mat<f64>> {
        let size = self.items.len();
        if 8 * size * size > rows.budget() {
            let (needed, left) = (megabytes(8 * size * size), megabytes(rows.budget()));
            return Err(Error::Data(format!(
                "ridge regression on {size} examples needs a matrix of {needed}, and {left} are left of the budget; \
                 allow more memory, or use the SVM"
            )));
        }
        // In faer's own storage, whose alignment is fixed; rounding depends on it.
        let mut system = Mat::zeros(size, size);
        let columns = system.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
        let mut columns: Vec<&mut [f64]> = columns.map(|column| column.as_slice_mut()).collect();
        let chunks = self.items.chunks(ROWS_AT_ONCE).zip(columns.chunks_mut(ROWS_AT_ONCE));
        parallel::try_map(chunks, |(items, columns)| {
            let mut whole_rows = vec![0.0; items.len() * rows.size()];
            rows.fill_exact(items, &mut whole_rows)?;
            for (column, whole) in columns.iter_mut().zip(whole_rows.chunks(rows.size())) {
                column.iter_mut().zip(self.items).for_each(|(value, &item)| *value = whole[item]);
                self.center(column);
            }
            Ok::<_, Error>(())
        })?;
        let mut rest = &mut columns[..];
        for &length in &self.queries {
            let query = rest.split_off_mut(..length).unwrap_or_default();
            let mut mean = vec![0.0; size];
            for column in query.iter() {
                mean.iter_mut().zip(column.iter()).for_each(|(mean, value)| *mean += value / length as f64);
            }
            for column in query {
                column.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
            }
        }
        self.penalties.iter().enumerate().for_each(|(item, penalty)| columns[item][item] += penalty);
        Ok(system)
    }

    fn center(&self, mut values: &mut [f64]) {
        for &length in &self.queries {
            let query = values.split_off_mut(..length).unwrap_or_default();
            let mean = query.iter().sum::<f64>() / length as f64;
            query.iter_mut().for_each(|value| *value -= mean);
        }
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
