//! The Nyström embedding of the training inputs, and ridge regression on it.

use std::sync::Arc;

use faer::linalg::solvers::{Llt, Solve};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{ColRef, Mat, Par, Side};
use rand::seq::SliceRandom;
use treewise_core::example::Example;
use treewise_core::numeric::seeded;
use treewise_core::{Error, Progress, Result, memory};

use super::{Basis, Regressor, Targets};
use crate::Estimation;

/// Added to the diagonal, as a share of its mean, since the matrix of a spectrum kernel is singular.
const JITTER: f64 = 1e-9;

pub(crate) struct Embedding {
    basis: Arc<Basis>,
    /// The Cholesky factor L of the basis's Gram matrix.
    factor: Llt<f64>,
    /// A column L⁻¹ k(x) for each input x.
    pub(super) coordinates: Mat<f64>,
    /// The scatter matrix: the sum of each column's outer product with itself.
    scatter: Mat<f64>,
}

impl Embedding {
    /// `outputs` is the most that will be regressed at once.
    pub(crate) fn new(
        inputs: &[Example],
        default_kernel: &str,
        outputs: usize,
        settings: &Estimation,
        progress: &Progress,
    ) -> Result<Self> {
        let rank = settings.rank.min(inputs.len());
        let matrices = memory::check(8 * rank * (inputs.len() + 4 * rank + 2 * outputs));
        matrices.and_then(|()| memory::check_block(8 * rank * inputs.len().max(outputs))).map_err(
            |shortage| {
                let what =
                    format!("learning {outputs} outputs from {} examples at rank {rank}", inputs.len());
                shortage.refusal(what, "lower the rank")
            },
        )?;
        let kernel =
            settings.kernel_settings(settings.kernel.as_deref().unwrap_or(default_kernel)).build(inputs)?;
        let mut chosen: Vec<usize> = (0..inputs.len()).collect();
        chosen.shuffle(&mut seeded(settings.seed));
        chosen.truncate(rank);
        chosen.sort_unstable();
        let basis = Basis::new(&kernel, chosen.iter().map(|&number| inputs[number].clone()).collect())?;

        let mut coordinates = Mat::zeros(rank, inputs.len());
        progress.run_in_order(
            inputs.len(),
            |number| basis.row(&inputs[number]),
            |number, row| {
                coordinates.col_mut(number).copy_from(ColRef::from_slice(&row?.0));
                Ok::<_, Error>(())
            },
        )?;
        let gram = Mat::from_fn(rank, rank, |row, column| coordinates[(row, chosen[column])]);
        let mean = gram.diagonal().column_vector().sum() / rank as f64;
        let factor = factorize(gram, JITTER * if mean > 0.0 { mean } else { 1.0 })?;
        solve_lower_triangular_in_place(factor.L(), coordinates.as_mut(), Par::Seq);
        let scatter = &coordinates * coordinates.transpose();
        Ok(Self { basis: Arc::new(basis), factor, coordinates, scatter })
    }

    /// Solves the normal equations of ridge regression.
    pub(super) fn solver(&self, penalty: f64) -> Result<Llt<f64>> {
        factorize(self.scatter.clone(), penalty)
    }

    /// With every example in the basis, this is eq. 1: Ψ(K + μI)⁻¹.
    pub(crate) fn ridge(&self, targets: &Targets, penalty: f64) -> Result<Regressor> {
        let mut weights = Mat::<f64>::zeros(self.coordinates.nrows(), targets.width);
        for (input, row) in self.coordinates.col_iter().zip(&targets.rows) {
            row.iter().for_each(|&(output, value)| add_scaled(weights.col_mut(output), input, value));
        }
        self.solver(penalty)?.solve_in_place(&mut weights);
        self.regressor(weights, vec![0.0; targets.width])
    }

    /// From the weights of the coordinates, a column for each output.
    pub(super) fn regressor(&self, mut weights: Mat<f64>, offsets: Vec<f64>) -> Result<Regressor> {
        solve_upper_triangular_in_place(self.factor.L().transpose(), weights.as_mut(), Par::Seq);
        if !weights.is_all_finite() {
            return Err(Error::overflow(
                "the regression overflows; normalise the kernel, or raise the penalty",
            ));
        }
        Ok(Regressor { basis: self.basis.clone(), coefficients: weights, offsets })
    }
}

pub(super) fn add_scaled(target: faer::ColMut<'_, f64>, source: ColRef<'_, f64>, factor: f64) {
    faer::zip!(target, source).for_each(|faer::unzip!(sum, term)| *sum += factor * *term);
}

fn factorize(mut matrix: Mat<f64>, addition: f64) -> Result<Llt<f64>> {
    (0..matrix.nrows()).for_each(|index| matrix[(index, index)] += addition);
    matrix.llt(Side::Lower).map_err(|_| {
        Error::Data(
            "the input kernel is not positive semi-definite, or the penalty is too small for it".into(),
        )
    })
}
