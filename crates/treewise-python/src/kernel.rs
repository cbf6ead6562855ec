//! Gram matrices, and Nyström's approximation of them.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use treewise_core::{Error, Progress, Result, memory};
use treewise_learn::kernel::{GramMatrix, KernelSettings};

use crate::errors::exception;
use crate::examples::Examples;
use crate::job::Job;
use crate::options::Options;

/// Rows of a matrix product that one thread computes together.
const PRODUCT_ROWS: usize = 256;
/// Eigenvalues below this share of the largest are rounding noise.
const NEGLIGIBLE: f64 = 1e-12;

/// Nyström's fit holds the matrix, its eigenvectors, their workspace and the result.
const MATRICES_IN_FIT: usize = 6;

pub(crate) type Matrix<'py> = Bound<'py, PyArray2<f64>>;

pub(crate) fn matrix(py: Python<'_>, values: Vec<f64>, shape: [usize; 2]) -> PyResult<Matrix<'_>> {
    values.into_pyarray(py).reshape(shape)
}

/// The expression with every view and value in it, which means the same on any part of the examples; and
/// those of their views that it reads.
#[pyfunction]
pub(crate) fn settle_kernel(
    examples: &Examples,
    settings: &Bound<'_, PyDict>,
) -> PyResult<(String, Vec<&'static str>)> {
    let (py, mut views) = (settings.py(), examples.views());
    let (settings, examples) = (Options::only::<KernelSettings>(settings)?, examples.0.clone());
    Job::quiet(py).run("", move |_| {
        let kernel = settings.build(&examples)?;
        views.retain(|view| kernel.uses(view));
        Ok((kernel.to_string(), views))
    })
}

#[pyfunction]
pub(crate) fn gram<'py>(
    rows: &Examples,
    columns: Option<&Examples>,
    settings: &Bound<'py, PyDict>,
    warns: bool,
    job: Job<'py>,
) -> PyResult<Matrix<'py>> {
    let settings = Options::only::<KernelSettings>(settings)?;
    let (rows, columns) = (rows.0.clone(), columns.map(|columns| columns.0.clone()));
    let shape = [rows.len(), columns.as_ref().unwrap_or(&rows).len()];
    let values = job.run("computing", move |context| {
        if shape.contains(&0) {
            return settings.check().map(|()| Vec::new());
        }
        let kernel = settings.build(&rows)?;
        let gram = match &columns {
            Some(columns) => GramMatrix::between(&kernel, &rows, columns)?,
            None => GramMatrix::square(&kernel, &rows)?,
        };
        let warnings = || if warns { gram.warnings() } else { Vec::new() };
        let (values, warnings) = rayon::join(|| gram.to_vec(&context.progress), warnings);
        context.warn(warnings);
        values
    })?;
    matrix(job.py(), values, shape)
}

/// K^(-1/2) of the components' matrix. An indefinite kernel loses its negative part.
#[pyfunction]
pub(crate) fn nystroem_fit<'py>(
    components: &Examples,
    kernel: String,
    job: Job<'py>,
) -> PyResult<Matrix<'py>> {
    let (components, size) = (components.0.clone(), components.0.len());
    let values = job.run("training", move |context| {
        check_components(size, MATRICES_IN_FIT)?;
        let gram = GramMatrix::square(&KernelSettings::new(kernel).build(&components)?, &components)?;
        context.warn(gram.warnings());
        let values = gram.to_vec(&context.progress)?;
        let eigen = MatRef::from_row_major_slice(&values, size, size).self_adjoint_eigen(Side::Lower);
        let eigen = eigen
            .map_err(|_| Error::Overflow("the components' matrix has no eigenvalues in range".into()))?;
        let (vectors, lengths) = (eigen.U(), eigen.S().column_vector());
        let floor = NEGLIGIBLE * lengths.iter().fold(0.0, |largest: f64, &length| largest.max(length));
        let scale =
            |number: usize| if lengths[number] > floor { lengths[number].sqrt().recip() } else { 0.0 };
        let root = Mat::from_fn(size, size, |row, column| vectors[(row, column)] * scale(column))
            * vectors.transpose();
        Ok(root.row_iter().flat_map(|row| row.iter().copied()).collect())
    })?;
    matrix(job.py(), values, [size, size])
}

#[pyfunction]
pub(crate) fn nystroem_transform<'py>(
    examples: &Examples,
    components: &Examples,
    kernel: String,
    normalization: PyReadonlyArray2<'py, f64>,
    job: Job<'py>,
) -> PyResult<Matrix<'py>> {
    let (examples, components) = (examples.0.clone(), components.0.clone());
    check_components(components.len(), 1).map_err(|error| exception(job.py(), error))?;
    let (normalization, size): (Vec<f64>, _) =
        (normalization.as_array().iter().copied().collect(), components.len());
    let shape = [examples.len(), size];
    let values = job.run("transforming", move |context| {
        if size == 0 || normalization.len() != size * size {
            return Err(Error::Data("normalization_ does not fit the components".into()));
        }
        let kernel = KernelSettings::new(kernel).build(&components)?;
        let mut values = GramMatrix::between(&kernel, &examples, &components)?.to_vec(&context.progress)?;
        let factor = MatRef::from_row_major_slice(&normalization, size, size);
        multiply_rows(&mut values, factor, &context.progress).map(|()| values)
    })?;
    matrix(job.py(), values, shape)
}

fn check_components(count: usize, matrices: usize) -> Result<()> {
    memory::check(count.saturating_mul(count).saturating_mul(8 * matrices)).map_err(|shortage| {
        shortage.refusal(format!("Nyström's method with {count} components"), "lower n_components")
    })
}

/// In place and in fixed chunks, so that neither the memory nor the result depends on the threads.
fn multiply_rows(values: &mut [f64], factor: MatRef<'_, f64>, progress: &Progress) -> Result<()> {
    let size = factor.nrows();
    values.par_chunks_mut(PRODUCT_ROWS * size).try_for_each(|chunk| {
        let (rows, copy) = (chunk.len() / size, chunk.to_vec());
        let target = MatMut::from_row_major_slice_mut(chunk, rows, size);
        let source = MatRef::from_row_major_slice(&copy, rows, size);
        matmul(target, Accum::Replace, source, factor, 1.0, Par::Seq);
        progress.check()
    })
}
