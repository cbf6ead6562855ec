//! The flags of `train` that choose the task, the learner and its settings.

use clap::{Arg, ArgAction, Args};
use treewise_learn::kernel::KernelSettings;
use treewise_learn::learn::{
    Cell, ClassWeights, Learner, Loss, PredictorSettings, RecursiveSettings, Search, Task,
};

use super::flags::KERNEL;
use crate::encoder::PretrainedFlags;
use crate::failure::Outcome;
use crate::settings::{Flags, NETWORK, as_list, default_except, help_of, with_default};

// Here the kernel, its decays and C take several values, which make a grid.
#[derive(Args)]
#[command(
    mut_arg("kernel", repeatable),
    mut_arg("lambda", |flag| as_list(flag).help("The decay for larger fragments, or several to choose among")),
    mut_arg("mu", |flag| as_list(flag).help("The decay for deeper fragments of pt and spt, or several")),
    mut_arg("units", default_except(", or 128 for the gated cell")),
    mut_arg("positions", default_except(", or 2 for the gated cell, which with 1 sums its children")),
    mut_arg("cost", |flag| as_list(flag).short('C').help(COST_HELP))
)]
pub(super) struct Learning {
    #[command(flatten, next_help_heading = KERNEL)]
    pub(super) kernel: Flags<KernelSettings>,
    #[command(flatten, next_help_heading = None)]
    pub(super) predictor: Flags<PredictorSettings>,
    #[arg(long, value_name = "N", conflicts_with = "resume")]
    #[arg(help = with_default(
        "Cross-validate in this many folds",
        format_args!("{} if there are settings to choose among", Search::DEFAULT_FOLDS)
    ))]
    cv: Option<usize>,
    /// The cost of errors on each class, as in "spam=3,ham=1", or "balanced"
    #[arg(long, value_name = "NAME=X,...", value_parser = parse_class_weights)]
    class_weight: Option<ClassWeights>,
    #[command(flatten, next_help_heading = NETWORK)]
    network: Flags<RecursiveSettings>,
    #[command(flatten)]
    pub(super) encoder: PretrainedFlags,
}

const COST_HELP: &str = "The cost of a training error, or several to choose among; ridge's penalty is 1/C";

/// Kernel expressions hold commas, so they cannot be a list.
fn repeatable(flag: Arg) -> Arg {
    let help = format!("{}. Repeat the flag to choose among several", help_of(&flag));
    flag.action(ArgAction::Append).help(help)
}

fn parse_class_weights(text: &str) -> Result<ClassWeights, &'static str> {
    if text == "balanced" {
        return Ok(ClassWeights::Balanced);
    }
    let weight = |entry: &str| {
        let (class, weight) = entry.rsplit_once('=')?;
        Some((class.trim().to_owned(), weight.trim().parse().ok()?))
    };
    let weights = text.split(',').map(weight).collect::<Option<_>>();
    weights.map(ClassWeights::Given).ok_or("expected CLASS=WEIGHT,… or balanced")
}

impl Learning {
    /// With the first value of each list.
    pub(super) fn settings(&self) -> Outcome<PredictorSettings> {
        let mut settings = self.predictor.settings()?;
        (settings.kernel, settings.recursive) = (
            self.kernel.settings()?,
            self.network.over(settings.cell.defaults(self.network.settings()?.recipe))?,
        );
        // The gated cell is a network's.
        if settings.cell == Cell::Gated && !self.predictor.has("learner") {
            settings.learner = Learner::Recursive;
        }
        if self.encoder.is_given() && !self.kernel.has("kernel") {
            settings.kernel.expression = settings.kernel_for_encoder().into();
        }
        settings.kernel.keeps_decays = self.kernel.has("lambda") || self.kernel.has("mu");
        settings.class_weights = self.class_weight.clone().unwrap_or(settings.class_weights);
        Ok(settings)
    }

    pub(super) fn search(&self) -> Option<Search> {
        let mut search = Search::new(self.cv.unwrap_or(Search::DEFAULT_FOLDS));
        (search.kernels, search.costs) = (self.kernel.values("kernel"), self.predictor.values("cost"));
        (search.lambdas, search.mus) = (self.kernel.values("lambda"), self.kernel.values("mu"));
        let lengths = [search.kernels.len(), search.lambdas.len(), search.mus.len(), search.costs.len()];
        (self.cv.is_some() || lengths.iter().any(|&length| length > 1)).then_some(search)
    }

    /// The flags that are given and would change nothing.
    pub(super) fn idle_flags(&self, settings: &PredictorSettings) -> Vec<&'static str> {
        let (task, learner) = (settings.task, settings.learner);
        let (svm, perceptron, network) =
            (learner == Learner::Svm, learner == Learner::Perceptron, learner == Learner::Recursive);
        let has = |id: &str| self.predictor.has(id);
        let (linear, gated) = (learner == Learner::Linear, settings.is_gated());
        let is_the_networks = |id: &str| id == "view" || (gated && id == "word_vectors");
        let of_kernel =
            Flags::<KernelSettings>::ids().iter().any(|id| !is_the_networks(id.as_str()) && has(id.as_str()));
        let flags = [
            ("the kernel's flags", of_kernel, !network),
            ("the network's flags", self.network.changes_defaults(), network),
            ("-C", has("cost"), settings.cost_in_use().is_some()),
            (
                "--epsilon",
                has("epsilon"),
                (svm || (linear && settings.loss == Loss::Hinge)) && task == Task::Regress,
            ),
            ("--tolerance", has("tolerance"), svm || linear),
            ("--learn-decays", has("learn_decays"), !network),
            ("--loss", has("loss"), linear),
            ("--fragment-size", has("fragment_size"), linear),
            ("--cell", has("cell"), network),
            ("--dropout", has("dropout"), gated),
            ("--no-bias", !settings.bias, settings.cost_in_use().is_some() && task != Task::Rank),
            ("--epochs", has("epochs"), perceptron),
            ("--vote", has("vote"), perceptron),
            ("--update", has("update"), perceptron && task == Task::Rank),
            ("--order", has("order"), task == Task::Rank),
        ];
        flags.into_iter().filter(|&(_, given, applies)| given && !applies).map(|(flag, ..)| flag).collect()
    }
}
