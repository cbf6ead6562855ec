//! Each task, put as a problem for each kernel learner.

use rayon::prelude::*;
use treewise_core::example::Example;
use treewise_core::{Error, Progress, Result};

use super::targets::ordered_pairs;
use super::{ClassWeights, Learner, PredictorSettings, Targets, Task, Vote};
use crate::kernel::Gram;
use crate::learn::dual::{Constraint, Decision, Ridge, Rows, solve_with_bias, solve_without_bias};
use crate::learn::perceptron::Voting;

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

/// Two classes share one decision, which is for the second.
pub(super) fn per_class(scores: Vec<f64>, classes: &[String]) -> Vec<f64> {
    if let ([score], [_, _]) = (&scores[..], classes) { vec![-score, *score] } else { scores }
}

/// The class that each decision is for; outside classification, a single one.
pub(super) fn decided_classes(classes: usize) -> std::ops::Range<usize> {
    usize::from(classes == 2)..classes.max(1)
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

    pub(crate) fn decide(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let classes = decided_classes(targets.classes.len());
        match self.learner {
            Learner::Svm => {
                classes.into_par_iter().with_max_len(1).map(|class| self.svm(targets, class, rows)).collect()
            }
            Learner::Perceptron => self.vote(
                classes.map(|_| Decision::perceptron(self.vote == Vote::Sign)).collect(),
                0,
                targets,
                rows,
            ),
            Learner::Ridge => self.ridge(targets, rows),
            Learner::Recursive => Err(Error::setting("the network", "takes no Gram matrix")),
        }
    }

    /// Goes on training perceptrons that have had `epochs_done`.
    pub(super) fn vote(
        &self,
        decisions: Vec<Decision>,
        epochs_done: usize,
        targets: &Targets,
        rows: &Rows<'_>,
    ) -> Result<Vec<Decision>> {
        let voting =
            Voting { update: self.update, epochs: epochs_done..epochs_done + self.epochs, seed: self.seed };
        let each = decisions.into_par_iter().zip(decided_classes(targets.classes.len()));
        each.map(|(decision, class)| voting.train(decision, &self.contests(targets, class, 1.0, rows)?, rows))
            .collect()
    }

    fn svm(&self, targets: &Targets, class: usize, rows: &Rows<'_>) -> Result<Decision> {
        let constraints = self.contests(targets, class, self.cost, rows)?.concat();
        if self.bias && targets.task != Task::Rank {
            solve_with_bias(&constraints, self.tolerance, rows)
        } else {
            solve_without_bias(&constraints, self.tolerance, rows)
        }
    }

    /// The weights of `class` and of the rest, in the problem that sets them against each other.
    fn side_weights(&self, targets: &Targets, class: usize) -> Result<(f64, f64)> {
        if self.class_weights == ClassWeights::Balanced {
            let (all, own) =
                (targets.groups.len(), targets.items().filter(|&item| targets.class(item) == class).count());
            let weight = |side: usize| all as f64 / 2.0 / side.max(1) as f64;
            return Ok((weight(own), weight(all - own)));
        }
        Ok(match targets.weights(&self.class_weights)?[..] {
            [] => (1.0, 1.0),
            [first, second] => (second, first),
            // The rest has no weight of its own.
            ref weights => (weights[class], 1.0),
        })
    }

    /// The constraints of each group.
    fn contests(
        &self,
        targets: &Targets,
        class: usize,
        cost: f64,
        rows: &Rows<'_>,
    ) -> Result<Vec<Vec<Constraint>>> {
        let (own_weight, rest_weight) = self.side_weights(targets, class)?;
        let mut room = rows.room() / (4 * size_of::<Constraint>());
        let contest = |group: &Vec<usize>| match targets.task {
            Task::Classify => {
                let positive = targets.class(group[0]) == class;
                Ok(vec![Constraint::side(
                    group[0],
                    positive,
                    cost * if positive { own_weight } else { rest_weight },
                )])
            }
            Task::Regress => {
                Ok(Constraint::tube(group[0], targets.values[group[0]], self.epsilon, cost).into())
            }
            Task::Rank => {
                let grades = targets.grades(group, self.order);
                room = room.checked_sub(ordered_pairs(&grades).count()).ok_or_else(|| {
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
        targets.groups.iter().map(contest).collect()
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
        let runs = targets.groups.iter().filter(|_| targets.task == Task::Rank).map(Vec::len).collect();
        Ridge { items: &items, penalties, runs }
            .solve(decided_classes(targets.classes.len()).map(values).collect(), rows)
    }
}
