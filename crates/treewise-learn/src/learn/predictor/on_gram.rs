//! The kernel learners: the SVM, the perceptron and ridge regression, each on every task.

use std::sync::Arc;
use std::time::Instant;

use treewise_core::example::Example;
use treewise_core::format::container::Container;
use treewise_core::{Error, Progress, Result, parallel};

use super::explain::explain;
use super::explanation::Request;
use super::header::Scale;
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::targets::{decided_classes, ordered_pairs};
use super::{ClassWeights, Explanation, Learner, PredictorSettings, Targets, Task, Vote};
use crate::kernel::{CompositeKernel, GramMatrix, ROWS_AT_ONCE, Term};
use crate::learn::dual::{self, Centering, Constraint, Decision, KernelMachine, Rows, SvmProblem};
use crate::learn::perceptron::train_on_rows;
use crate::learn::{Fitted, Learn, Loaded};

/// The default half-width of SVM regression's tube, in standard deviations of the labels.
const TUBE: f64 = 0.1;
/// Fewer examples are not worth a forecast.
const MIN_FORECAST: usize = 5000;
const PATIENCE_MINUTES: f64 = 10.0;

impl Learn<PredictorSettings> for KernelMachine {
    fn fit(
        settings: &PredictorSettings,
        data: TrainingSet<'_>,
        progress: &Progress,
    ) -> Fitted<PredictorSettings> {
        let (kernel, note) = data.kernel(settings, progress)?;
        let gram = GramMatrix::square(&kernel, data.examples)?;
        let warnings = note.into_iter().chain(gram.warnings()).collect();
        let training = Training { warnings, ..Training::default() };
        let rows = Rows::new(&gram, settings.memory, progress)?;
        settings.forecast(&rows, data.targets.classes.len())?;
        let decisions = settings.decide_in_any_unit(data.targets, &rows)?;
        if settings.cost_in_use().is_some() && kernel.terms.iter().any(Term::may_be_indefinite) {
            decisions.iter().try_for_each(|decision| dual::check_curvature(decision, &rows))?;
        }
        // Freed before the support gets an index of its own.
        drop(rows);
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

    fn machine(&self) -> Option<&KernelMachine> {
        Some(self)
    }
}

impl PredictorSettings {
    /// As [`decide`](Self::decide), but regression is solved on the z-scores of its labels. So neither their unit
    /// nor their origin changes the fit, whatever C and the tolerance are.
    pub(super) fn decide_in_any_unit(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let Some((settings, targets, scale)) = self.in_z_scores(targets) else {
            return self.decide(targets, rows);
        };
        let mut decisions = settings.decide(&targets, rows)?;
        for decision in &mut decisions {
            decision.weights.iter_mut().for_each(|weight| *weight *= scale.deviation());
            decision.bias = scale.restore(decision.bias);
        }
        Ok(decisions)
    }

    /// `None` outside regression.
    pub(super) fn in_z_scores(&self, targets: &Targets) -> Option<(Self, Targets, Scale)> {
        let labels =
            (targets.task == Task::Regress).then(|| targets.items().map(|item| targets.values[item]))?;
        let scale = if self.bias { Scale::of(labels) } else { Scale::about_zero(labels) };
        let (mut settings, mut targets) = (self.clone(), targets.clone());
        settings.epsilon = self.epsilon.map(|width| (width / scale.deviation()).min(1e30));
        targets.values.iter_mut().for_each(|value| *value = scale.standardize(*value));
        Some((settings, targets, scale))
    }

    /// Names the linear learner if the SVM is likely to take long. It needs most rows, and more than once if they do not fit.
    pub(super) fn forecast(&self, rows: &Rows<'_>, classes: usize) -> Result<()> {
        if self.learner != Learner::Svm || rows.size() < MIN_FORECAST {
            return Ok(());
        }
        let (start, sample) =
            (Instant::now(), Vec::from_iter((0..rows.size()).step_by(rows.size() / ROWS_AT_ONCE)));
        sample.iter().try_for_each(|&item| rows.transient_row(item).map(drop))?;
        let passes = if rows.can_hold_all() { 1 } else { decided_classes(classes).len() };
        let minutes =
            start.elapsed().as_secs_f64() / 60.0 * (passes * rows.size()) as f64 / sample.len() as f64;
        if minutes > PATIENCE_MINUTES {
            rows.progress.announce(format!(
                "the SVM may take {minutes:.0} minutes on these {} examples; --learner linear (in Python, TreeLinearClassifier and \
                 its like) takes time in proportion to their number",
                rows.size()
            ));
        }
        Ok(())
    }

    /// A decision function for each class against the rest, or a single one, for the labels as they stand.
    pub(crate) fn decide(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let classes = decided_classes(targets.classes.len());
        match self.learner {
            Learner::Svm => parallel::try_map(classes, |class| self.svm(targets, class, rows)),
            Learner::Perceptron => {
                let untrained = Decision { votes_by_sign: self.vote == Vote::Sign, ..Decision::default() };
                self.train_perceptrons(vec![untrained; classes.len()], 0, targets, rows)
            }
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
        let each = decisions.into_iter().zip(decided_classes(targets.classes.len()));
        parallel::try_map(each, |(decision, class)| {
            let groups = self.constraints_by_group(targets, class, 1.0, rows.budget)?;
            let epochs = epochs_done..epochs_done + self.epochs;
            train_on_rows(decision, &groups, epochs, self.update, self.seed, rows)
        })
    }

    fn svm(&self, targets: &Targets, class: usize, rows: &Rows<'_>) -> Result<Decision> {
        let mut constraints = self.constraints_by_group(targets, class, self.cost, rows.budget)?.concat();
        constraints.retain(|constraint| constraint.cost > 0.0);
        let has_bias = self.bias && targets.task != Task::Rank;
        SvmProblem { constraints: &constraints, has_bias, tolerance: self.tolerance, rows }.solve()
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

    pub(super) fn constraints_by_group(
        &self,
        targets: &Targets,
        class: usize,
        cost: f64,
        budget: usize,
    ) -> Result<Vec<Vec<Constraint>>> {
        let (class_weight, rest_weight) = self.side_weights(targets, class)?;
        let mut spare_pairs = budget / (4 * size_of::<Constraint>());
        let of_group = |group: &Vec<usize>| match targets.task {
            Task::Classify => {
                let positive = targets.class(group[0]) == class;
                let weight = if positive { class_weight } else { rest_weight };
                Ok(vec![Constraint::side(
                    group[0],
                    positive,
                    cost * weight * targets.example_weights[group[0]],
                )])
            }
            Task::Regress => {
                let cost = cost * targets.example_weights[group[0]];
                Ok(Constraint::tube(group[0], targets.values[group[0]], self.epsilon.unwrap_or(TUBE), cost)
                    .into())
            }
            Task::Rank => {
                let grades = targets.grades(group, self.order);
                let cause =
                    "the pairs of candidates do not fit the budget of memory; allow more, or use fewer";
                let left = spare_pairs.checked_sub(ordered_pairs(&grades).count());
                spare_pairs = left.ok_or_else(|| Error::Data(cause.into()))?;
                let prefer = |(better, worse)| Constraint::preference(group[better], group[worse], cost);
                Ok(ordered_pairs(&grades).map(prefer).collect())
            }
        };
        targets.groups.iter().map(of_group).collect()
    }

    fn ridge(&self, targets: &Targets, rows: &Rows<'_>) -> Result<Vec<Decision>> {
        let items: Vec<usize> = targets.items().collect();
        let weights = targets.weights(&self.class_weights)?;
        let weight =
            |&item: &usize| if targets.task == Task::Classify { weights[targets.class(item)] } else { 1.0 };
        let penalties: Vec<_> = items
            .iter()
            .map(|item| (self.cost * weight(item) * targets.example_weights[*item].max(1e-12)).recip())
            .collect();
        let values = |class: usize| match targets.task {
            Task::Classify => {
                items.iter().map(|&item| if targets.class(item) == class { 1.0 } else { -1.0 }).collect()
            }
            Task::Regress => items.iter().map(|&item| targets.values[item]).collect(),
            Task::Rank => targets.groups.iter().flat_map(|group| targets.grades(group, self.order)).collect(),
        };
        let centering = match targets.task {
            Task::Rank => Centering::Queries(targets.groups.iter().map(Vec::len).collect()),
            _ if self.bias => Centering::Bias,
            _ => Centering::None,
        };
        let values = decided_classes(targets.classes.len()).map(values).collect();
        dual::solve_ridge(&items, &penalties, &centering, values, rows)
    }
}
