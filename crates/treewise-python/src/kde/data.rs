//! The settings of kernel dependency estimation, and the trees or the RNA that it learns from.

use pyo3::prelude::*;
use serde_json::{Map, Value};
use treewise_core::Result;
use treewise_core::format::{Strand, Structures};
use treewise_core::tree::Tree;
use treewise_kde::Settings;

use crate::grammar::Grammar;
use crate::job::Context;
use crate::options::{Options, keywords_of};
use crate::rna::{strand_of, strands_of};
use crate::tree_input::{TreeSource, on_malformed};

pub(super) fn take_grammar(options: &Options<'_>) -> PyResult<Option<treewise_grammar::Grammar>> {
    let given = options.take_object("grammar")?;
    if given.is_none() {
        return Ok(None);
    }
    let native = given.getattr("_model").ok().and_then(|model| model.cast_into::<Grammar>().ok());
    let native = native.ok_or_else(|| {
        options.refuse("grammar", "must be a treewise.Grammar; for a file, use Grammar.load")
    })?;
    Ok(Some(native.get().0.grammar().clone()))
}

/// `settings`, changed by the keywords, and with the user's `grammar`.
pub(super) fn settings_over(
    options: &Options<'_>,
    settings: Settings,
    grammar: Option<treewise_grammar::Grammar>,
) -> PyResult<Settings> {
    let (defaults, mut settings) = (keywords_of(settings.induction.clone()), options.over(settings)?);
    settings.induction = options.over(settings.induction)?;
    settings.estimation = options.over(settings.estimation)?;
    if let Some(grammar) = grammar {
        let given = keywords_of(settings.induction.clone());
        if let Some(idle) = ["parent_annotation", "horizontal_markov", "rare"]
            .into_iter()
            .find(|&name| given[name] != defaults[name])
        {
            return Err(options.refuse(idle, "is for an induced grammar, not for your own"));
        }
        settings.set_grammar(grammar);
    }
    Ok(settings)
}

/// The parameters of `KDEParser` that give these settings, but for the grammar.
pub(crate) fn kde_keywords(settings: &Settings) -> Map<String, Value> {
    let nested = [keywords_of(settings.induction.clone()), keywords_of(settings.estimation.clone())];
    keywords_of(settings.clone()).into_iter().chain(nested.into_iter().flatten()).collect()
}

pub(crate) enum Data {
    Trees(TreeSource),
    Strands(Vec<Strand>),
}

impl<'py> FromPyObject<'_, 'py> for Data {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (name, _, items): (String, Bound<'py, PyAny>, Vec<Bound<'py, PyAny>>) = value.extract()?;
        match items.first().map(|first| strand_of(first, &format!("{name}[0]"))).transpose()?.flatten() {
            Some(_) => strands_of(&items, &name).map(Self::Strands),
            None => value.extract().map(Self::Trees),
        }
    }
}

impl Data {
    /// For what reads no RNA.
    pub(super) fn trees(&self) -> Result<&TreeSource> {
        let Self::Trees(trees) = self else {
            return Err(treewise_core::Error::Data(
                "strands hold their own structures, and need a grammar; give no y and no encoder".into(),
            ));
        };
        Ok(trees)
    }

    fn structures(&self, settings: &Settings, skip_bad: bool, context: &Context) -> Result<Structures> {
        let (is_terminal, on_malformed) = (settings.has_terminal(), on_malformed(skip_bad));
        let read = match self {
            Self::Trees(TreeSource::Paths(paths)) => Structures::read(paths, &is_terminal, on_malformed)?,
            Self::Trees(trees) => {
                return Ok(Structures { treebank: trees.read(None, skip_bad, context)?, is_rna: false });
            }
            Self::Strands(strands) => Structures::of_strands(strands.clone(), &is_terminal, on_malformed)?,
        };
        context.warn(&read.treebank.notes);
        context.warn_skipped(&read.treebank.skipped);
        Ok(read)
    }

    pub(super) fn to_train_on(
        &self,
        settings: &mut Settings,
        skip_bad: bool,
        context: &Context,
    ) -> Result<Vec<Tree>> {
        let read = self.structures(settings, skip_bad, context)?;
        let (trees, skipped) = settings.prepare_training(&read, on_malformed(skip_bad))?;
        context.warn_skipped(&skipped);
        Ok(trees)
    }

    pub(super) fn to_measure_on(
        &self,
        settings: &Settings,
        skip_bad: bool,
        context: &Context,
    ) -> Result<Vec<Tree>> {
        let (trees, skipped) =
            settings.prepare(&self.structures(settings, skip_bad, context)?, on_malformed(skip_bad))?;
        context.warn_skipped(&skipped);
        Ok(trees)
    }
}
