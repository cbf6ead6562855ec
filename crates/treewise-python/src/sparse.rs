//! What becomes a sparse matrix: explicit features, and neighbours.

use std::collections::HashSet;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::{Result, memory, parallel};
use treewise_learn::kernel::{FeatureMap, KernelSettings, Neighbourhood};

use crate::examples::Examples;
use crate::job::Job;
use crate::options::Options;

const EXAMPLES_AT_ONCE: usize = 4096;

/// As in SciPy's CSR format: the values, their columns, and where each row starts.
type Arrays<'py> = (Bound<'py, PyArray1<f64>>, Bound<'py, PyArray1<u64>>, Bound<'py, PyArray1<i64>>);

struct Rows(Vec<f64>, Vec<u64>, Vec<i64>);

impl Rows {
    fn new() -> Self {
        Self(Vec::new(), Vec::new(), vec![0])
    }

    fn push(&mut self, entries: impl ExactSizeIterator<Item = (u64, f64)>) -> Result<()> {
        if self.0.len() + entries.len() > self.0.capacity() {
            // For both lists to double, and for the caller's copies.
            memory::check(48 * self.0.len())
                .map_err(|shortage| shortage.refusal("the sparse matrix", "take fewer examples at a time"))?;
        }
        entries.for_each(|(column, value)| {
            self.0.push(value);
            self.1.push(column);
        });
        self.2.push(self.0.len() as i64);
        Ok(())
    }

    fn arrays(self, py: Python<'_>) -> Arrays<'_> {
        (self.0.into_pyarray(py), self.1.into_pyarray(py), self.2.into_pyarray(py))
    }
}

/// The columns are the features' keys. If they are `named`, each key's name comes too, in the order in which they first occur.
#[pyfunction]
pub(crate) fn features<'py>(
    examples: &Examples,
    settings: &Bound<'py, PyDict>,
    named: bool,
    job: Job<'py>,
) -> PyResult<(Arrays<'py>, Vec<String>)> {
    let (settings, size) = Options::read(settings, |options| {
        Ok((
            options.over(KernelSettings::default())?,
            options.take("fragment_size")?.unwrap_or(FeatureMap::DEFAULT_SIZE),
        ))
    })?;
    let examples = examples.0.clone();
    let (rows, names) = job.run("transforming", move |context| {
        let (mut rows, mut names, mut seen) = (Rows::new(), Vec::new(), HashSet::new());
        if examples.is_empty() {
            return Ok((rows, names));
        }
        let map = FeatureMap::new(settings.build(&examples)?, size)?;
        context.progress.plan(examples.len());
        for batch in examples.chunks(EXAMPLES_AT_ONCE) {
            let mut all = parallel::try_map(batch, |example| map.features(example))?;
            for features in &mut all {
                rows.push(features.iter().map(|feature| (feature.key, feature.value)))?;
                features.retain(|feature| named && seen.insert(feature.key));
            }
            names.extend(
                parallel::try_map(batch.iter().zip(&all), |(example, new)| map.names(example, new))?.concat(),
            );
            context.progress.advance(batch.len())?;
        }
        Ok((rows, names))
    })?;
    Ok((rows.arrays(job.py()), names))
}

/// Each row has its neighbours from the nearest on.
#[pyfunction]
pub(crate) fn neighbours<'py>(
    examples: &Examples,
    others: Option<&Examples>,
    settings: &Bound<'py, PyDict>,
    job: Job<'py>,
) -> PyResult<Arrays<'py>> {
    let (wanted, settings) = Options::read(settings, |options| {
        Ok((
            Neighbourhood { top: options.take("top")?, threshold: options.take("threshold")? },
            options.over(KernelSettings::default())?,
        ))
    })?;
    let (examples, others) = (examples.0.clone(), others.map(|others| others.0.clone()));
    let rows = job.run("comparing", move |context| {
        wanted.check().and_then(|()| settings.check())?;
        let mut rows = Rows::new();
        if !examples.is_empty() {
            for own in wanted.find(
                &settings.build(&examples)?,
                &examples,
                others.as_deref().map(Vec::as_slice),
                &context.progress,
            )? {
                rows.push(own.iter().map(|neighbour| (neighbour.position as u64, neighbour.similarity)))?;
            }
        }
        Ok(rows)
    })?;
    Ok(rows.arrays(job.py()))
}
