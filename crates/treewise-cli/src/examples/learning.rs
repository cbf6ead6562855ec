//! The flags of `train` that choose the task, the learner and its settings.

use clap::{Args, ValueEnum};
use treewise_core::example::Example;
use treewise_learn::kernel::expression_help;
use treewise_learn::learn::{
    ClassWeights, Learner, Order, PredictorSettings, RecursiveSettings, Search, Task, Vote,
};

use super::flags::{KERNEL, KernelFlags, Memory};
use crate::learner_flags::{NetworkFlags, PERCEPTRON, UpdateName};

const SVM: &str = "SVM and ridge";
const DEFAULT_FOLDS: usize = 5;

#[derive(Clone, Copy, ValueEnum)]
enum TaskName {
    Classify,
    Regress,
    Rank,
}

#[derive(Clone, Copy, ValueEnum)]
enum LearnerName {
    #[value(alias = "svr")]
    Svm,
    Perceptron,
    Ridge,
    Recursive,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderName {
    /// The best candidates of a query against the others
    Best,
    /// Every two candidates with different labels
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
enum VoteName {
    Identity,
    Sign,
}

#[derive(Args)]
pub(super) struct Learning {
    /// What the labels are [default: rank if there are queries, regress if there are fractions, else classify]
    #[arg(long, value_name = "KIND", value_enum, conflicts_with = "resume")]
    task: Option<TaskName>,
    /// The learning algorithm [default: svm]
    #[arg(long, value_name = "KIND", value_enum)]
    learner: Option<LearnerName>,
    /// Cross-validate in this many folds [default: 5 if there are settings to choose among]
    #[arg(long, value_name = "N", conflicts_with = "resume")]
    cv: Option<usize>,
    /// The cost of errors on each class, as in "spam=3,ham=1", or "balanced"
    #[arg(long, value_name = "NAME=X,...", value_parser = parse_class_weights)]
    class_weight: Option<ClassWeights>,
    /// Which pairs a ranker learns from [default: best]
    #[arg(long, value_name = "KIND", value_enum)]
    order: Option<OrderName>,
    /// Decides the folds, the order of the examples and the first weights
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    memory: Memory,

    #[arg(long, value_name = "KERNEL", help_heading = KERNEL, conflicts_with = "resume")]
    #[arg(help = format!("{}. Repeat the flag to choose among several [default: sst]", expression_help()))]
    kernel: Vec<String>,
    /// The decay for larger fragments, or several to choose among [default: 0.4]
    #[arg(long, value_delimiter = ',', value_name = "X,...", help_heading = KERNEL, conflicts_with = "resume")]
    lambda: Vec<f64>,
    /// The decay for deeper fragments of pt and spt, or several [default: 0.4]
    #[arg(long, value_delimiter = ',', value_name = "X,...", help_heading = KERNEL, conflicts_with = "resume")]
    mu: Vec<f64>,
    #[command(flatten)]
    pub(super) flags: KernelFlags,

    /// The cost of a training error, or several to choose among; ridge's penalty is 1/C [default: 1]
    #[arg(short = 'C', long, value_delimiter = ',', value_name = "X,...", help_heading = SVM)]
    cost: Vec<f64>,
    /// The error that SVM regression does not count [default: 0.1]
    #[arg(long, value_name = "X", help_heading = SVM)]
    epsilon: Option<f64>,
    /// The violation that the SVM's solver may leave [default: 0.001]
    #[arg(long, value_name = "X", help_heading = SVM)]
    tolerance: Option<f64>,
    /// Train the SVM without a bias
    #[arg(long, help_heading = SVM)]
    no_bias: bool,

    /// Passes over the examples [default: 1]
    #[arg(long, value_name = "N", help_heading = PERCEPTRON)]
    epochs: Option<usize>,
    /// Whether each perceptron votes with its score or with its sign [default: identity]
    #[arg(long, value_name = "KIND", value_enum, help_heading = PERCEPTRON, conflicts_with = "resume")]
    vote: Option<VoteName>,
    /// Which pairs a mistake in ranking corrects [default: best-rival]
    #[arg(long, value_name = "KIND", value_enum, help_heading = PERCEPTRON)]
    update: Option<UpdateName>,

    #[command(flatten)]
    network: NetworkFlags,
}

fn parse_class_weights(text: &str) -> Result<ClassWeights, &'static str> {
    let weight = |entry: &str| {
        entry
            .rsplit_once('=')
            .and_then(|(class, weight)| Some((class.trim().to_owned(), weight.trim().parse().ok()?)))
    };
    match text {
        "balanced" => Ok(ClassWeights::Balanced),
        _ => text
            .split(',')
            .map(weight)
            .collect::<Option<_>>()
            .map(ClassWeights::Given)
            .ok_or("expected CLASS=WEIGHT,… or balanced"),
    }
}

impl Learning {
    pub(super) fn task(&self) -> Option<Task> {
        self.task.map(|task| match task {
            TaskName::Classify => Task::Classify,
            TaskName::Regress => Task::Regress,
            TaskName::Rank => Task::Rank,
        })
    }

    pub(super) fn learner(&self) -> Option<Learner> {
        self.learner.map(|learner| match learner {
            LearnerName::Svm => Learner::Svm,
            LearnerName::Perceptron => Learner::Perceptron,
            LearnerName::Ridge => Learner::Ridge,
            LearnerName::Recursive => Learner::Recursive,
        })
    }

    /// With the first value of each list.
    pub(super) fn settings(&self, task: Task, learner: Learner) -> PredictorSettings {
        let mut settings = PredictorSettings::new(task, learner);
        let expression = self.kernel.first().unwrap_or(&settings.kernel.expression);
        settings.kernel =
            self.flags.settings(expression, self.lambda.first().copied(), self.mu.first().copied());
        settings.cost = self.cost.first().copied().unwrap_or(settings.cost);
        settings.class_weights = self.class_weight.clone().unwrap_or(settings.class_weights);
        settings.order = if let Some(OrderName::Full) = self.order { Order::Full } else { Order::Best };
        settings.vote = if let Some(VoteName::Sign) = self.vote { Vote::Sign } else { Vote::Identity };
        settings.epsilon = self.epsilon.unwrap_or(settings.epsilon);
        settings.tolerance = self.tolerance.unwrap_or(settings.tolerance);
        settings.epochs = self.epochs.unwrap_or(settings.epochs);
        settings.update = self.update.map_or(settings.update, Into::into);
        settings.recursive = self.network.settings(self.seed);
        (settings.bias, settings.seed, settings.memory) = (!self.no_bias, self.seed, self.memory.bytes);
        settings
    }

    pub(super) fn search(&self) -> Option<Search> {
        let has_choices = [self.kernel.len(), self.lambda.len(), self.mu.len(), self.cost.len()]
            .iter()
            .any(|&count| count > 1);
        let mut search = Search::new(self.cv.or(has_choices.then_some(DEFAULT_FOLDS))?);
        (search.kernels, search.costs) = (self.kernel.clone(), self.cost.clone());
        (search.lambdas, search.mus) = (self.lambda.clone(), self.mu.clone());
        Some(search)
    }

    pub(super) fn warn_of_idle_kernel_flags(&self, settings: &PredictorSettings, examples: &[Example]) {
        let usual = std::slice::from_ref(&settings.kernel.expression);
        let expressions = if self.kernel.is_empty() { usual } else { &self.kernel };
        let decays = (!self.lambda.is_empty(), !self.mu.is_empty());
        self.flags.warn_of_idle(&settings.kernel, expressions, decays, examples);
    }

    /// The flags that are given and would change nothing.
    pub(super) fn idle_flags(&self, task: Task, learner: Learner) -> Vec<&'static str> {
        let (svm, perceptron, network) =
            (learner == Learner::Svm, learner == Learner::Perceptron, learner == Learner::Recursive);
        let of_kernel = self.kernel.len() + self.lambda.len() + self.mu.len() > 0 || self.flags.any_given();
        let flags = [
            ("the kernel's flags", of_kernel, !network),
            ("the network's flags", self.network.settings(0) != RecursiveSettings::default(), network),
            ("-C", !self.cost.is_empty(), svm || learner == Learner::Ridge),
            ("--epsilon", self.epsilon.is_some(), svm && task == Task::Regress),
            ("--tolerance", self.tolerance.is_some(), svm),
            ("--epochs", self.epochs.is_some(), perceptron),
            ("--vote", self.vote.is_some(), perceptron),
            ("--update", self.update.is_some(), perceptron && task == Task::Rank),
            ("--order", self.order.is_some(), task == Task::Rank),
        ];
        flags.into_iter().filter(|&(_, given, applies)| given && !applies).map(|(flag, ..)| flag).collect()
    }
}
