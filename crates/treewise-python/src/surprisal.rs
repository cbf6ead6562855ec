//! The measures of each word, as the columns of a table.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use treewise_core::Error;
use treewise_core::format::Stimuli;
use treewise_parse::incremental::{Measures, SurprisalSettings, WordRow};

use crate::job::Job;
use crate::options::Options;
use crate::parser::{Parser, beam_of};
use crate::pictures::with_report;

/// The columns of `treewise surprisal`, and the position in `rows` that each line comes from.
///
/// A row is a text, and whether it goes on with the one before. In a study, a blank row gets a line too.
#[pyfunction]
pub(crate) fn surprisal<'py>(
    parser: &Parser,
    rows: Vec<(String, bool)>,
    is_study: bool,
    page: Option<PathBuf>,
    settings: &Bound<'py, PyDict>,
    job: Job<'py>,
) -> PyResult<(Bound<'py, PyDict>, Vec<usize>)> {
    let settings = Options::read(settings, |options| {
        let mut settings = SurprisalSettings::default();
        settings.beam = beam_of(job.py(), options, settings.beam)?;
        options.set("tokenized", &mut settings.text.tokenized)?;
        options.set("split_sentences", &mut settings.text.split_sentences)?;
        options.set("end_rows", &mut settings.end_rows)?;
        options.set("regions", &mut settings.regions).map(|()| settings)
    })?;
    let mut stimuli = Stimuli::new(rows.iter().map(|(text, _)| text));
    stimuli.rows.iter_mut().zip(rows).for_each(|(own, (_, continues))| own.continues = continues);
    stimuli.columns.extend(is_study.then(String::new));
    let parser = parser.0.clone();
    let lines = job.run("parsing", move |context| {
        context.warn(settings.text.warnings(&stimuli));
        let measure = || {
            let mut lines = Vec::new();
            let keep = |line| {
                lines.push(line);
                Ok::<_, Error>(())
            };
            parser.surprisal(&stimuli, &settings, &context.progress, keep).map(|()| lines)
        };
        with_report(page, measure, |_| {
            treewise_report::surprisal(&parser, &stimuli, &settings, &context.progress)
        })
    })?;
    Ok((columns(job.py(), &lines)?, lines.iter().map(|line| line.stimulus).collect()))
}

fn columns<'py>(py: Python<'py>, lines: &[WordRow]) -> PyResult<Bound<'py, PyDict>> {
    /// `None` on the lines without words.
    fn measured<T>(lines: &[WordRow], value: impl Fn(&WordRow, &Measures) -> T) -> Vec<Option<T>> {
        lines.iter().map(|line| line.measures.as_ref().map(|own| value(line, own))).collect()
    }
    let table = PyDict::new(py);
    table.set_item("sentence", Vec::from_iter(lines.iter().map(|line| line.sentence)))?;
    table.set_item("position", measured(lines, |line, _| line.position))?;
    table.set_item("word", Vec::from_iter(lines.iter().map(|line| &line.word)))?;
    table.set_item("surprisal", measured(lines, |_, own| own.surprisal))?;
    table.set_item("syntactic", measured(lines, |_, own| own.syntactic))?;
    table.set_item("lexical", measured(lines, |_, own| own.lexical))?;
    table.set_item("entropy", measured(lines, |_, own| own.entropy))?;
    table.set_item("open_nodes", measured(lines, |_, own| own.open_nodes))?;
    table.set_item("nodes_built", measured(lines, |_, own| own.nodes_built))?;
    table.set_item("revised", measured(lines, |_, own| own.revised))?;
    table.set_item("unknown", measured(lines, |_, own| own.unknown))?;
    table.set_item("fallback", measured(lines, |_, own| own.fallback))?;
    table.set_item("log_frequency", measured(lines, |_, own| own.log_frequency))?;
    table.set_item("length", measured(lines, |line, _| line.length()))?;
    Ok(table)
}
