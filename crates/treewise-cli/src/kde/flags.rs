//! Flags for the two stages.

use clap::{Arg, Args, Id};
use treewise_core::settings::Declared;
use treewise_grammar::{Grammar, Induction};
use treewise_kde::{Choice, Estimation, Estimator, PreImage, Settings};

use crate::failure::{Outcome, refuse_if};
use crate::grammar::InductionFlags;
use crate::settings::{Flags, default_except};

#[derive(Args)]
#[command(
    next_help_heading = "Predicting the features of the output",
    mut_arg(
        "estimator",
        default_except(" for `kde train` on trees, unless a flag needs a kernel; otherwise ridge")
    ),
    mut_arg("pre_image", or_as_trained)
)]
pub(super) struct StageFlags {
    #[command(flatten)]
    pub(super) estimation: Flags<Estimation>,
    #[command(flatten)]
    pub(super) trees: Flags<Settings>,
    #[command(flatten)]
    induction: InductionFlags,
}

/// The default grammar for trees, in words.
pub(super) fn default_grammar() -> String {
    let Induction { parent_annotation, horizontal_markov, .. } = Settings::default().induction;
    let markov =
        horizontal_markov.map_or("whole rules".into(), |order| format!("horizontal markovisation {order}"));
    format!("{}parent annotation and {markov}", if parent_annotation { "" } else { "no " })
}

pub(super) fn or_as_trained(pre_image: Arg) -> Arg {
    default_except(", or what the model was trained with")(pre_image)
}

impl StageFlags {
    /// The ids of the flags that do not apply to strings.
    pub(super) fn for_trees() -> Vec<Id> {
        let opposites = ["no_parent_annotation", "whole_rules"].map(Id::from);
        [Flags::<Settings>::ids(), Flags::<Induction>::ids(), opposites.into()].concat()
    }

    /// With the user's `grammar`, if there is one.
    pub(super) fn over(&self, mut settings: Settings, grammar: Option<Grammar>) -> Outcome<Settings> {
        if let Some(grammar) = grammar {
            let ids = [
                "terminals",
                "rare",
                "parent_annotation",
                "no_parent_annotation",
                "horizontal_markov",
                "whole_rules",
            ];
            let idle = ids.into_iter().find(|id| self.trees.has(id)).unwrap_or_default().replace('_', "-");
            refuse_if(!idle.is_empty(), &format!("--{idle} is for an induced grammar, not for your own"))?;
            settings.set_grammar(grammar);
        }
        settings.estimation = self.estimation.over(settings.estimation)?;
        settings.induction = self.induction.over(settings.induction)?;
        let has_output_kernel = self.trees.has("output_kernel");
        if has_output_kernel {
            settings.pre_image = PreImage::Nearest;
        }
        let settings = with_pre_image(&self.trees, settings)?;
        let is_unused = self.trees.has("floor") && settings.estimation.estimator == Estimator::Softmax;
        refuse_if(is_unused, "--floor is for counts, and softmax predicts probabilities")?;
        let is_unused = has_output_kernel && settings.pre_image != PreImage::Nearest;
        refuse_if(is_unused, "--output-kernel is for --pre-image nearest").map(|()| settings)
    }

    pub(super) fn need_kernel(&self) -> bool {
        let ids = ["kernel", "penalty", "rank", "floor", "max_rules", "output_kernel"];
        ids.iter().any(|id| self.trees.has(id))
    }
}

/// Applies the `flags`, among which `--k-best` implies `--pre-image nearest`.
pub(super) fn with_pre_image(flags: &Flags<impl Declared>, mut settings: Settings) -> Outcome<Settings> {
    if flags.has("k_best") {
        settings.pre_image = PreImage::Nearest;
    }
    let settings = flags.over(settings)?;
    let is_unused = flags.has("k_best") && settings.pre_image != PreImage::Nearest;
    refuse_if(is_unused, "--k-best is for --pre-image nearest").map(|()| settings)
}

/// A choice of settings in words.
pub(super) fn describe(choice: &Choice) -> String {
    if choice.grammar_alone {
        return "the grammar alone".into();
    }
    let named = [("penalty", choice.penalty), ("grammar weight", choice.grammar_weight)];
    let chosen = named.iter().filter_map(|&(name, value)| Some(format!("{name} {}", value?)));
    Vec::from_iter(chosen).join(", ")
}
