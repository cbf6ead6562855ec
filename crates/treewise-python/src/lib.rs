//! `treewise._native`, the extension module under the Python package in `python/treewise`.
//!
//! Only `Tree` and `Graph` reach users as they are. The package gives the rest its signatures and documentation.

mod attach;
mod defaults;
mod encoder;
mod errors;
mod evalb;
mod examples;
mod fork;
mod grammar;
mod graph;
mod job;
mod kde;
mod kernel;
mod memory;
mod options;
mod parser;
mod pictures;
mod predictor;
mod reading;
mod rerank;
mod rna;
mod search;
mod sentences;
mod sparse;
mod surprisal;
mod tree;
mod tree_input;
mod tree_methods;

use pyo3::prelude::*;

/// The Rust side of treewise.
#[pymodule(gil_used = true)]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        attach::{AttachExperiment, AttachModel},
        defaults::defaults,
        encoder::{Encoder, LanguageModel},
        evalb::evalb,
        examples::Examples,
        fork::{after_fork_in_child, after_fork_in_parent, before_fork},
        grammar::Grammar,
        graph::PyGraph,
        kde::{KdeModel, StringModel, compare_generated, compare_on_data},
        kernel::{gram, nystroem_fit, nystroem_transform, settle_kernel},
        memory::{budget, set_budget},
        parser::{Parser, tokens_of},
        pictures::Explanation,
        predictor::Predictor,
        reading::{read_examples, read_trees},
        rerank::Reranker,
        rna::{read_strands, score_pairs},
        search::{count_matches, search},
        sparse::{features, neighbours},
        surprisal::{complexity, surprisal},
        tree::PyTree,
        tree_input::tree_from_preorder,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_module: &Bound<'_, PyModule>) -> PyResult<()> {
        treewise_alloc::report_to_budget();
        Ok(())
    }

    #[pyfunction]
    fn run_command(py: Python<'_>, line: Vec<OsString>) -> u8 {
        let status = py.detach(|| treewise_cli::run_command(line.into_iter()));
        // Python's exit does not flush Rust's buffer.
        let _ = std::io::stdout().flush();
        status
    }
}
