//! Training: first what all choices of settings share, and then a model for each.

use std::sync::Arc;

use treewise_core::format::Sentence;
use treewise_core::tree::Tree;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_grammar::{Parser, RuleScores, Terminals};

use super::anchored::{Anchored, Tempered};
use super::counts::Outputs;
use super::model::{FirstStage, input};
use super::output_space::OutputSpace;
use super::regression::{Basis, Embedding, Targets};
use super::store::FORMAT_VERSION;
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
        let parser = Arc::new(Parser::new(settings.fit_grammar(trees)?));
        Ok(Self { settings, parser, shared: Shared::Plain })
    }

    /// As little as that `choice` needs.
    pub(super) fn for_choice(
        settings: &'a Settings,
        trees: &[Tree],
        choice: Choice,
        progress: &Progress,
    ) -> Result<Self> {
        if choice == Choice::GRAMMAR_ALONE {
            Self::plain(settings, trees)
        } else {
            Self::new(settings, trees, progress)
        }
    }

    pub(super) fn new(settings: &'a Settings, trees: &[Tree], progress: &Progress) -> Result<Self> {
        let (Settings { induction, estimation, .. }, plain) = (settings, Self::plain(settings, trees)?);
        let parser = &*plain.parser;
        if estimation.estimator == Estimator::Anchored {
            // Base pairs have no labels, so the spans are those of their most probable derivations.
            let derive = |tree: &Tree| {
                Ok::<_, Error>(parser.viterbi(&settings.known(tree), &RuleScores::default())?.tree)
            };
            let derived = settings.predicts_pairs.then(|| parallel::try_map(trees, derive)).transpose()?;
            let spans =
                Anchored::fit(parser, derived.as_deref().unwrap_or(trees), estimation.seed, progress)?;
            return Ok(Self { shared: Shared::Anchored(Arc::new(spans)), ..plain });
        }
        let outputs = Arc::new(Outputs::of_commonest(parser, settings, trees)?);
        let inputs = trees.iter().map(|tree| input(&Sentence::of_tree(tree), induction.terminals));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let output_kernel = settings.output_kernel.as_ref().map(|kernel| estimation.kernel_settings(kernel));
        let width = outputs.rules.len() + if output_kernel.is_some() { trees.len() } else { 0 };
        let kernel = default_kernel(induction.terminals);
        let inputs = Box::new(Embedding::new(&inputs, &kernel, width, estimation, progress)?);
        let targets = outputs.targets(parser, settings, trees)?;
        let trees = output_kernel.map(|kernel| OutputSpace::basis(&kernel, trees)).transpose()?.map(Arc::new);
        Ok(Self { shared: Shared::Counts { outputs, targets, inputs, trees }, ..plain })
    }

    pub(super) fn model(&self, choice: Choice, progress: &Progress) -> Result<Model> {
        let (grammar, penalty) = (self.parser.grammar(), choice.penalty.unwrap_or(1.0));
        let first_stage = match &self.shared {
            Shared::Plain => FirstStage::Plain,
            _ if choice == Choice::GRAMMAR_ALONE => FirstStage::Plain,
            Shared::Anchored(spans) => FirstStage::Anchored {
                spans: spans.clone(),
                rules: Tempered::new(grammar, choice.grammar_weight),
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
        Ok(Model {
            settings: self.settings.clone(),
            choice,
            parser: self.parser.clone(),
            first_stage,
            format_version: FORMAT_VERSION,
        })
    }
}

/// The paper's: the spectra of 2 to 5 tokens, not normalised, since counts grow with the length.
fn default_kernel(terminals: Terminals) -> String {
    let views: &[&str] = if terminals == Terminals::Tags { &["words", "tags"] } else { &["words"] };
    let spectra = |view| (2..=5).map(move |n| format!("spectrum({view}, n={n}, normalize=false)"));
    Vec::from_iter(views.iter().flat_map(spectra)).join(" + ")
}
