//! The library's defaults, for the signatures of the Python package.

use pyo3::prelude::*;
use serde_json::json;
use treewise_core::draw::Format;
use treewise_core::example::Marking;
use treewise_core::score::Unanswered;
use treewise_core::settings::{DEFAULT_DRAWS, DEFAULT_RIVALS, DEFAULT_SAMPLES, DEFAULT_SEED, DEFAULT_TOP};
use treewise_grammar::{Induction, Parser, Reestimation};
use treewise_learn::kernel::KernelSettings;
use treewise_learn::learn::{PredictorSettings, RecursiveSettings};
use treewise_parse::incremental::{SurprisalSettings, TextSettings};
use treewise_parse::rerank;

use crate::kde::{kde_keywords, string_keywords};
use crate::options::{figures, keywords_of};

/// For each group of settings, a dict from its keywords to their defaults.
#[pyfunction]
pub(crate) fn defaults(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let groups = json!({
        "induction": keywords_of(Induction::default()),
        "kde": kde_keywords(&treewise_kde::Settings::default()),
        "kernel": keywords_of(KernelSettings::default()),
        "network": keywords_of(RecursiveSettings::default()),
        "predictor": keywords_of(PredictorSettings::default()),
        "reestimation": keywords_of(Reestimation::default()),
        "reranker": keywords_of(rerank::Settings::default()),
        "strings": string_keywords(&treewise_kde::StringSettings::default()),
        "surprisal": keywords_of(SurprisalSettings::default()),
        "text": keywords_of(TextSettings::default()),
        "arguments": {
            "draws": DEFAULT_DRAWS,
            "id_names": treewise_core::format::ID_NAMES,
            "mark_levels": Marking::new(Vec::new()).levels,
            "max_repeated_cell": treewise_parse::stream::MAX_REPEATED_CELL,
            "picture_formats": Format::ALL,
            "rivals": DEFAULT_RIVALS,
            "samples": DEFAULT_SAMPLES,
            "seed": DEFAULT_SEED,
            "threshold": Parser::DEFAULT_THRESHOLD,
            "top": DEFAULT_TOP,
            "unanswered": Unanswered::default(),
        },
    });
    figures(py, &groups)
}
