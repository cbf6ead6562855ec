//! Models of kernel dependency estimation in a file.

use std::path::Path;
use std::sync::Arc;

use treewise_core::format::container::{Container, Damage};
use treewise_core::{Error, Progress, Result};
use treewise_encoder::Opening;
use treewise_grammar::{Grammar, Parser};
use treewise_learn::kernel::without_folders;
use treewise_spans::SpanParser;

use super::anchored::{Anchored, Tempered};
use super::counts::Outputs;
use super::model::FirstStage;
use super::output_space::OutputSpace;
use super::regression::{Basis, Regressor};
use super::{Choice, Estimator, Model, Settings, StringModel};

const KIND: &str = "kde";
/// From 2 on, a model may be its grammar alone, spells quotation marks as its treebank does, composes accents, and
/// keeps its odds for a sentence that needs a rule on a unary cycle.
pub(super) const FORMAT_VERSION: u32 = 2;

/// Any model of `kde train`.
pub enum Saved {
    Trees(Box<Model>),
    Strings(Box<StringModel>),
    Spans(SpanParser),
}

impl Saved {
    /// Reads what [`Model::save`], [`StringModel::save`] or [`SpanParser::save`] wrote.
    pub fn load(path: impl AsRef<Path>, opening: &Opening, progress: &Progress) -> Result<Self> {
        Container::load_any(path.as_ref(), &[(KIND, FORMAT_VERSION), treewise_spans::KIND], |container| {
            if container.kind() != KIND {
                return Ok(SpanParser::restore(container, opening, progress)?.map(Self::Spans));
            }
            Self::restore(container).map(|saved| opening.check_unused().map(|()| saved))
        })?
    }

    /// Models of trees and of strings share one kind of file.
    fn restore(container: &Container) -> Result<Self, Damage> {
        match &*container.field::<String>("predicts")? {
            "trees" => Ok(Self::Trees(Model::restore(container)?.into())),
            "strings" => Ok(Self::Strings(StringModel::restore(container)?.into())),
            kind => Err(format!("it predicts {kind}")),
        }
    }
}

pub(super) fn container(predicts: &str, format_version: u32) -> Container {
    let mut container = Container::new(KIND, format_version);
    container.put_field("predicts", &predicts);
    container
}

impl StringModel {
    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match Container::load(path.as_ref(), KIND, FORMAT_VERSION, Saved::restore)? {
            Saved::Strings(model) => Ok(*model),
            _ => Err(Error::file(path.as_ref(), "this model predicts trees, not strings")),
        }
    }
}

impl Model {
    /// Reads what [`save`](Self::save) wrote.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        match Container::load(path.as_ref(), KIND, FORMAT_VERSION, Saved::restore)? {
            Saved::Trees(model) => Ok(*model),
            _ => Err(Error::file(path.as_ref(), "this model predicts strings, not trees")),
        }
    }

    /// Writes the model. If that fails, an older file at `path` stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut container = container("trees", self.format_version);
        let mut settings = self.settings.clone();
        for kernel in [&mut settings.estimation.kernel, &mut settings.output_kernel].into_iter().flatten() {
            *kernel = without_folders(kernel);
        }
        container.put_field("settings", &settings);
        container.put_field("choice", &self.choice);
        container.put_field("has_own_grammar", &settings.grammar.is_some());
        container.put_json("grammar", &self.parser.grammar().to_string());
        match &self.first_stage {
            FirstStage::Plain => {}
            FirstStage::Anchored { spans, .. } => spans.store(&mut container),
            FirstStage::Counts { outputs, regressor, space } => {
                container.put_json("outputs", &outputs.rules);
                regressor.store(&mut container);
                if let Some(space) = space {
                    space.trees.store(&mut container, "trees");
                    space.weights.store_weights(&mut container, "tree_weights");
                }
            }
        }
        container.save(path.as_ref())
    }

    fn restore(container: &Container) -> Result<Self, Damage> {
        let (mut settings, choice): (Settings, Choice) =
            (container.field("settings")?, container.field("choice")?);
        let grammar =
            container.json::<String>("grammar")?.parse::<Grammar>().map_err(|cause| cause.to_string())?;
        settings.grammar = container.field("has_own_grammar").unwrap_or(false).then(|| grammar.clone());
        settings.check_values().map_err(|cause| cause.to_string())?;
        if choice.grammar_weight.is_some_and(|weight| weight <= 0.0) {
            return Err("the weight of its grammar is not above 0".into());
        }
        let first_stage = if choice == Choice::GRAMMAR_ALONE {
            FirstStage::Plain
        } else if settings.estimation.estimator == Estimator::Anchored {
            let spans = Arc::new(Anchored::restore(container, &grammar)?);
            FirstStage::Anchored { spans, rules: Tempered::new(&grammar, choice.grammar_weight) }
        } else {
            restore_counts(container, &grammar, settings.output_kernel.is_some())?
        };
        let (mut parser, format_version) = (Parser::new(grammar), container.format_version());
        if format_version == 1 {
            parser.take_tokens_as_written();
        }
        Ok(Self { settings, choice, parser: Arc::new(parser), first_stage, format_version })
    }
}

fn restore_counts(container: &Container, grammar: &Grammar, has_space: bool) -> Result<FirstStage, Damage> {
    let rules: Vec<Vec<usize>> = container.json("outputs")?;
    let regressor = Regressor::restore(container)?;
    let is_sound =
        |output: &Vec<usize>| !output.is_empty() && output.iter().all(|&rule| rule < grammar.rules().len());
    if rules.len() != regressor.width() || !rules.iter().all(is_sound) {
        return Err("its outputs do not match its grammar".into());
    }
    let mut space = None;
    if has_space {
        let trees = Arc::new(Basis::restore(container, "trees")?);
        let weights = Regressor::restore_weights(container, "tree_weights", regressor.basis.clone())?;
        space = Some(OutputSpace { trees, weights });
    }
    Ok(FirstStage::Counts { outputs: Arc::new(Outputs::new(grammar, rules)), regressor, space })
}
