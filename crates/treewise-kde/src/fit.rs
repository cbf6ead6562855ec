//! Training: first what all choices of settings share, and then a model for each.

use std::sync::Arc;

use treewise_core::format::Sentence;
use treewise_core::tree::Tree;
use treewise_core::{Progress, Result};
use treewise_grammar::{Parser, Terminals};

use super::anchored::{Anchored, tempered_weights};
use super::counts::Outputs;
use super::model::{FirstStage, input};
use super::output_space::OutputSpace;
use super::regression::{Basis, Embedding, Targets};
use super::{Choice, Estimator, Model, Settings};

pub(super) struct Trainer<'a> {
    settings: &'a Settings,
    parser: Arc<Parser>,
    shared: Shared,
}

enum Shared {
    Plain,
    Counts { outputs: Arc<Outputs>, targets: Targets, inputs: Box<Embedding>, trees: Option<Arc<Basis>> },
    Anchored(Arc<Anchored>),
}

impl<'a> Trainer<'a> {
    /// For the grammar alone.
    pub(super) fn plain(settings: &'a Settings, trees: &[Tree]) -> Result<Self> {
        Ok(Self {
            settings,
            parser: Arc::new(Parser::new(settings.induction.fit(trees)?)),
            shared: Shared::Plain,
        })
    }

    pub(super) fn new(settings: &'a Settings, trees: &[Tree], progress: &Progress) -> Result<Self> {
        let (Settings { induction, estimation, .. }, mut trainer) = (settings, Self::plain(settings, trees)?);
        let parser = &*trainer.parser;
        trainer.shared = if estimation.estimator == Estimator::Anchored {
            Shared::Anchored(Arc::new(Anchored::fit(parser, trees, estimation.seed, progress)?))
        } else {
            let outputs = Outputs::of_commonest(parser, induction, trees, settings.max_rules)?;
            let inputs = trees.iter().map(|tree| input(&Sentence::of_tree(tree), induction.terminals));
            let inputs = inputs.collect::<Result<Vec<_>>>()?;
            let width = outputs.rules.len() + settings.output_kernel.as_ref().map_or(0, |_| trees.len());
            let basis = settings
                .output_kernel
                .as_ref()
                .map(|kernel| OutputSpace::basis(&settings.estimation.kernel_settings(kernel), trees));
            Shared::Counts {
                inputs: Embedding::new(
                    &inputs,
                    &default_kernel(induction.terminals),
                    width,
                    estimation,
                    progress,
                )?
                .into(),
                targets: outputs.targets(parser, induction, trees)?,
                outputs: Arc::new(outputs),
                trees: basis.transpose()?.map(Arc::new),
            }
        };
        Ok(trainer)
    }

    pub(super) fn model(&self, choice: Choice, progress: &Progress) -> Result<Model> {
        let (grammar, penalty) = (self.parser.grammar(), choice.penalty.unwrap_or(1.0));
        let first_stage = match &self.shared {
            Shared::Plain => FirstStage::Plain,
            Shared::Anchored(spans) => FirstStage::Anchored {
                spans: spans.clone(),
                weights: tempered_weights(grammar, choice.grammar_weight),
            },
            Shared::Counts { outputs, targets, inputs, trees } => FirstStage::Counts {
                outputs: outputs.clone(),
                regressor: match self.settings.estimation.estimator {
                    Estimator::Softmax => {
                        inputs.softmax(targets, &outputs.multinomials(grammar), penalty, progress)?
                    }
                    Estimator::MaxMargin => inputs.max_margin(targets, penalty.recip(), progress)?,
                    _ => inputs.ridge(targets, penalty)?,
                },
                space: trees.clone().map(|trees| OutputSpace::new(trees, inputs, penalty)).transpose()?,
            },
        };
        Ok(Model { settings: self.settings.clone(), choice, parser: self.parser.clone(), first_stage })
    }
}

/// The paper's: the spectra of 2 to 5 tokens, not normalised, since counts grow with the length.
fn default_kernel(terminals: Terminals) -> String {
    let views: &[&str] = if terminals == Terminals::Tags { &["words", "tags"] } else { &["words"] };
    let spectra = views
        .iter()
        .flat_map(|view| (2..=5).map(move |n| format!("spectrum({view}, n={n}, normalize=false)")));
    spectra.collect::<Vec<_>>().join(" + ")
}
