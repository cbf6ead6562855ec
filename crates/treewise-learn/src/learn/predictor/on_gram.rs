//! The kernel learners: the SVM, the perceptron and ridge regression, each on every task.

use std::sync::Arc;

use treewise_core::example::Example;
use treewise_core::format::container::Container;
use treewise_core::{Error, Progress, Result, parallel};

use super::explain::explain;
use super::explanation::Request;
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::targets::{decided_classes, ordered_pairs, per_class};
use super::{ClassWeights, Explanation, Learner, PredictorSettings, Targets, Task, Vote};
use crate::kernel::{CompositeKernel, Gram, GramMatrix};
use crate::learn::dual::{
    Constraint, Decision, KernelMachine, Ridge, Rows, solve_with_bias, solve_without_bias,
};
use crate::learn::perceptron::GramPerceptron;
use crate::learn::{Fitted, Learn, Loaded};

/// A model that was trained on a [`Gram`] matrix of your own.
#[derive(Clone, Debug)]
pub struct GramModel {
    classes: Vec<String>,
    support: Vec<usize>,
    decisions: Vec<Decision>,
}

impl GramModel {
    /// The classes, in the order of the scores; none outside classification.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The positions of the training examples that it weighs.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// A score for each class, or a single one, from an example's kernel with each of the support.
    pub fn scores(&self, row: &[f64]) -> Result<Vec<f64>> {
        Error::check(row.len() == self.support.len(), "the row", "as long as the support", row.len())?;
        Ok(per_class(self.decisions.iter().map(|decision| decision.score(row)).collect(), &self.classes))
    }
}

impl Learn<PredictorSettings> for KernelMachine {
    fn fit(
        settings: &PredictorSettings,
        data: TrainingSet<'_>,
        progress: &Progress,
    ) -> Fitted<PredictorSettings> {
        let kernel = data.header.kernel(settings, data.examples)?;
        let gram = GramMatrix::square(&kernel, data.examples)?;
        let training = Training { warnings: gram.warnings(), ..Training::default() };
        let decisions = settings.decide(data.targets, &Rows::new(&gram, settings.memory, progress)?)?;
        // Freed before the support gets an index of its own.
        drop(gram);
        Ok((Arc::new(Self::of_weighed(&kernel, data.examples, decisions)?), training))
    }

    fn save(&self, container: &mut Container) {
        self.index.kernel.store(container, "");
        container.put_json("support", &self.support);
        container.put_json("decisions", &self.decisions);
    }

    fn load(container: &Container, classes: &[String]) -> Loaded<PredictorSettings> {
        let (support, decisions): (Vec<Example>, Vec<Decision>) =
            (container.json("support")?, container.json("decisions")?);
        if !decisions.iter().all(|decision| decision.is_sound(support.len())) {
            return Err("its weights do not fit its support examples".into());
        }
        if decisions.len() != decided_classes(classes.len()).len() {
            return Err(MISFIT.into());
        }
        let machine = Self::new(&CompositeKernel::restore(container, "")?, support, decisions);
        Ok(Arc::new(machine.map_err(|cause| cause.to_string())?))
    }
}

impl Scorer for KernelMachine {
    fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        self.decision_values(examples, progress)
    }

    fn views(&self) -> Vec<&str> {
        self.index.kernel.terms.iter().map(|term| &*term.view).collect()
    }

    fn explain(&self, request: Request<'_>) -> Result<Vec<Explanation>> {
        explain(self, request)
    }

    fn kernel(&self) -> Option<&CompositeKernel> {
        Some(&self.index.kernel)
    }

    fn machine(&self) -> Option<&KernelMachine> {
        Some(self)
    }
}

impl PredictorSettings {
    /// Trains on a matrix of your own; `examples` give only the labels and the queries.
    pub fn fit_gram(&self, gram: &dyn Gram, examples: &[Example], progress: &Progress) -> Result<GramModel> {
        self.check()?;
        Error::check(
            gram.size() == examples.len(),
            "the Gram matrix",
            "as large as the examples",
            gram.size(),
        )?;
        let targets = Targets::for_training(self.task, examples)?;
        let mut decisions = self.decide(&targets, &Rows::new(gram, self.memory, progress)?)?;
        Ok(GramModel { support: Decision::renumber(&mut decisions), classes: targets.classes, decisions })
    }

    /// A decision function for each class against the rest, or a single one.
    pub(crate) fn decide(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let classes = decided_classes(targets.classes.len());
        match self.learner {
            Learner::Svm => parallel::try_map(classes, |class| self.svm(targets, class, rows)),
            Learner::Perceptron => self.train_perceptrons(
                classes.map(|_| Decision::perceptron(self.vote == Vote::Sign)).collect(),
                0,
                targets,
                rows,
            ),
            Learner::Ridge => self.ridge(targets, rows),
            learner => Err(Error::setting("the learner", format!("{learner} takes no Gram matrix"))),
        }
    }

    /// Goes on training perceptrons that have had `epochs_done`.
    pub(super) fn train_perceptrons(
        &self,
        decisions: Vec<Decision>,
        epochs_done: usize,
        targets: &Targets,
        rows: &Rows<'_>,
    ) -> Result<Vec<Decision>> {
        let perceptron = GramPerceptron {
            update: self.update,
            epochs: epochs_done..epochs_done + self.epochs,
            seed: self.seed,
        };
        let each = decisions.into_iter().zip(decided_classes(targets.classes.len()));
        parallel::try_map(each, |(decision, class)| {
            perceptron.train(decision, &self.constraints_by_group(targets, class, 1.0, rows)?, rows)
        })
    }

    fn svm(&self, targets: &Targets, class: usize, rows: &Rows<'_>) -> Result<Decision> {
        let constraints = self.constraints_by_group(targets, class, self.cost, rows)?.concat();
        if self.bias && targets.task != Task::Rank {
            solve_with_bias(&constraints, self.tolerance, rows)
        } else {
            solve_without_bias(&constraints, self.tolerance, rows)
        }
    }

    /// The weights of `class` and of the rest, in the problem that sets them against each other.
    fn side_weights(&self, targets: &Targets, class: usize) -> Result<(f64, f64)> {
        if self.class_weights == ClassWeights::Balanced {
            let (all, in_class) =
                (targets.groups.len(), targets.items().filter(|&item| targets.class(item) == class).count());
            let weight = |side: usize| all as f64 / 2.0 / side.max(1) as f64;
            return Ok((weight(in_class), weight(all - in_class)));
        }
        Ok(match targets.weights(&self.class_weights)?[..] {
            [] => (1.0, 1.0),
            [first, second] => (second, first),
            // The rest has no weight of its own.
            ref weights => (weights[class], 1.0),
        })
    }

    /// The constraints of each group.
    fn constraints_by_group(
        &self,
        targets: &Targets,
        class: usize,
        cost: f64,
        rows: &Rows<'_>,
    ) -> Result<Vec<Vec<Constraint>>> {
        let (class_weight, rest_weight) = self.side_weights(targets, class)?;
        let mut spare_pairs = rows.budget() / (4 * size_of::<Constraint>());
        let of_group = |group: &Vec<usize>| match targets.task {
            Task::Classify => {
                let positive = targets.class(group[0]) == class;
                Ok(vec![Constraint::side(
                    group[0],
                    positive,
                    cost * if positive { class_weight } else { rest_weight },
                )])
            }
            Task::Regress => {
                Ok(Constraint::tube(group[0], targets.values[group[0]], self.epsilon, cost).into())
            }
            Task::Rank => {
                let grades = targets.grades(group, self.order);
                spare_pairs = spare_pairs.checked_sub(ordered_pairs(&grades).count()).ok_or_else(|| {
                    Error::Data(
                        "the pairs of candidates do not fit the budget of memory; allow more, or use fewer"
                            .into(),
                    )
                })?;
                Ok(ordered_pairs(&grades)
                    .map(|(better, worse)| Constraint::preference(group[better], group[worse], cost))
                    .collect())
            }
        };
        targets.groups.iter().map(of_group).collect()
    }

    fn ridge(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let items: Vec<usize> = targets.items().collect();
        let weights = targets.weights(&self.class_weights)?;
        let weight =
            |&item: &usize| if targets.task == Task::Classify { weights[targets.class(item)] } else { 1.0 };
        let penalties = items.iter().map(|item| (self.cost * weight(item)).recip()).collect();
        let values = |class: usize| match targets.task {
            Task::Classify => {
                items.iter().map(|&item| if targets.class(item) == class { 1.0 } else { -1.0 }).collect()
            }
            Task::Regress => items.iter().map(|&item| targets.values[item]).collect(),
            Task::Rank => targets.groups.iter().flat_map(|group| targets.grades(group, self.order)).collect(),
        };
        let queries = targets.groups.iter().filter(|_| targets.task == Task::Rank).map(Vec::len).collect();
        Ridge { items: &items, penalties, queries }
            .solve(decided_classes(targets.classes.len()).map(values).collect(), rows)
    }
}
