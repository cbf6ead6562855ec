//! `treewise.rna.Strand` on its way in and out.

use pyo3::intern;
use pyo3::prelude::*;
use treewise_core::Place;
use treewise_core::format::Strand;
use treewise_core::score::PairTotals;

use crate::errors::{exception, wrong_type};
use crate::job::Job;
use crate::options::figures;
use crate::tree_input::{TextFile, on_malformed};

/// The bases, the structure and the name.
pub(crate) type Fields = (String, Option<String>, String);

pub(crate) fn fields_of(strand: Strand) -> Fields {
    let structure = strand.structure();
    (strand.bases, structure, strand.name)
}

/// `None` for a value of any other type.
pub(crate) fn strand_of(value: &Bound<'_, PyAny>, source: &str) -> PyResult<Option<Strand>> {
    let py = value.py();
    if !value.hasattr(intern!(py, "bases"))?
        || !value.is_instance(&py.import("treewise.rna")?.getattr("Strand")?)?
    {
        return Ok(None);
    }
    let fields =
        (value.getattr("bases")?, value.getattr("structure")?, value.getattr("name")?).into_pyobject(py)?;
    let (bases, structure, name): Fields =
        fields.extract().map_err(|_| wrong_type(value, source, "a strand of strings"))?;
    let strand = Strand::new(&name, &bases, structure.as_deref(), Place::new(source, 1));
    strand.map(Some).map_err(|fault| exception(py, fault.into()))
}

pub(crate) fn strands_of(values: &[Bound<'_, PyAny>], name: &str) -> PyResult<Vec<Strand>> {
    let strand = |(number, value)| {
        let source = format!("{name}[{number}]");
        strand_of(value, &source)?.ok_or_else(|| wrong_type(value, &source, "a treewise.rna.Strand"))
    };
    values.iter().enumerate().map(strand).collect()
}

#[pyfunction]
pub(crate) fn read_strands(paths: Vec<TextFile>, skip_bad: bool, job: Job<'_>) -> PyResult<Vec<Fields>> {
    job.run("", move |context| {
        let read = Strand::read(&paths, on_malformed(skip_bad))?;
        context.warn(&read.notes);
        context.warn_skipped(&read.skipped);
        Ok(read.items.into_iter().map(fields_of).collect())
    })
}

#[pyfunction]
pub(crate) fn score_pairs<'py>(
    py: Python<'py>,
    gold: Vec<Bound<'py, PyAny>>,
    predicted: Vec<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let totals = PairTotals::of(&strands_of(&gold, "gold")?, &strands_of(&predicted, "predicted")?);
    figures(py, &totals.map_err(|error| exception(py, error))?)
}
