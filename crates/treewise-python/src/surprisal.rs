//! The measures of each word, as the columns of a table.

use std::path::PathBuf;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::format::Stimuli;
use treewise_core::{Error, Place};
use treewise_parse::incremental::{Cell, Column, SurprisalSettings, WordRow};

use crate::encoder::LanguageModel;
use crate::errors::exception;
use crate::job::Job;
use crate::options::Options;
use crate::parser::{Parser, beam_of};
use crate::pictures::with_report;

/// The names of a table's columns, its rows as text, and the positions of its columns of text and of items.
type Study = (Vec<String>, Vec<Vec<String>>, usize, Vec<usize>);

/// The columns of `treewise surprisal`, and the position in `texts` that each line comes from.
///
/// In a study, a blank row gets a line too.
#[pyfunction]
pub(crate) fn surprisal<'py>(
    models: (PyRef<'py, Parser>, Option<PyRef<'py, LanguageModel>>),
    texts: Vec<String>,
    study: Option<Study>,
    page: Option<PathBuf>,
    settings: &Bound<'py, PyDict>,
    job: Job<'py>,
) -> PyResult<(Bound<'py, PyDict>, Vec<usize>)> {
    let settings = Options::read(settings, |options| {
        let mut settings = options.over(SurprisalSettings::default())?;
        settings.beam = beam_of(job.py(), options, settings.beam)?;
        settings.text = options.over(settings.text)?;
        Ok(settings)
    })?;
    let plain = models.0.0.word_by_word().map_err(|error| exception(job.py(), error))?.clone();
    let parser = models.1.map_or_else(|| plain.clone(), |model| plain.with_language_model(model.0.clone()));
    let of_table = Column::of_parser(&parser);
    let lines = job.run("parsing", move |context| {
        let mut stimuli = Stimuli::new(texts);
        if let Some((names, rows, text_column, item_columns)) = study {
            stimuli.columns = names;
            stimuli.rows.iter_mut().zip(rows).for_each(|(stimulus, cells)| stimulus.cells = cells);
            stimuli.group(text_column, &item_columns, &|row| Place::new(format!("text[{row}]"), 1))?;
        }
        context.warn(&stimuli.notes);
        context
            .warn(settings.text.warning(&Vec::from_iter(stimuli.rows.iter().map(|row| row.text.as_str()))));
        let measure = || {
            let mut lines = Vec::new();
            let keep = |line| {
                lines.push(line);
                Ok::<_, Error>(())
            };
            parser.surprisal(&stimuli, &settings, &context.progress, keep).map(|()| lines)
        };
        with_report(page, measure, |_| {
            treewise_report::surprisal(&plain, &stimuli, &settings, &context.progress)
        })
    })?;
    Ok((columns(job.py(), of_table, &lines)?, lines.iter().map(|line| line.stimulus).collect()))
}

fn columns<'py>(py: Python<'py>, columns: Vec<Column>, lines: &[WordRow]) -> PyResult<Bound<'py, PyDict>> {
    let object = |cell: Option<Cell>| match cell {
        Some(Cell::Real(real)) => real.into_py_any(py),
        Some(Cell::Flag(flag)) => flag.into_py_any(py),
        Some(Cell::Count(count)) => count.into_py_any(py),
        Some(Cell::Text(text)) => text.into_py_any(py),
        None => Ok(py.None()),
    };
    let table = PyDict::new(py);
    for column in columns {
        let cells: PyResult<Vec<_>> = lines.iter().map(|line| object((column.cell)(line))).collect();
        table.set_item(column.name, cells?)?;
    }
    Ok(table)
}
