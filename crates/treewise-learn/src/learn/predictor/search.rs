//! Choosing settings by cross-validation.

use serde::Serialize;
use treewise_core::example::Example;
use treewise_core::score::Unanswered;
use treewise_core::{Error, Progress, Result, parallel};

use super::header::Header;
use super::scorer::TrainingSet;
use super::targets::per_class;
use super::{Learner, Measures, Predictions, PredictorSettings, Targets};
use crate::kernel::GramMatrix;
use crate::learn::dual::Rows;

/// A grid of settings. An empty list stands for the value in the settings that it starts from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// They are stratified by class, and a query stays in one.
    pub folds: usize,
    /// Kernel expressions.
    pub kernels: Vec<String>,
    /// For the kernels that do not state their own.
    pub lambdas: Vec<f64>,
    /// Likewise.
    pub mus: Vec<f64>,
    /// Values of C. All of them, and all folds and classes, share one Gram matrix.
    pub costs: Vec<f64>,
}

/// One point of the grid.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The kernel with all its values, unless the learner is the network.
    pub kernel: Option<String>,
    /// C, if the learner has one.
    #[serde(rename = "c")]
    pub cost: Option<f64>,
    /// Of all examples, each predicted by the model that did not see it.
    #[serde(flatten)]
    pub measures: Measures,
    /// The settings that train this model.
    #[serde(skip)]
    pub settings: PredictorSettings,
}

/// The outcome of a [`Search`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Selection {
    /// The number of folds.
    pub folds: usize,
    /// The position of the first trial with the best [headline](Measures::headline) measure.
    pub best: usize,
    /// Each point of the grid.
    pub trials: Vec<Trial>,
}

/// The scores of the examples that a fold held out.
type HeldOut = Vec<(usize, Vec<f64>)>;

impl Search {
    /// The folds, where there is a grid and the user gives no number.
    pub const DEFAULT_FOLDS: usize = 5;

    /// Cross-validation of one setting.
    pub fn new(folds: usize) -> Self {
        Self { folds, kernels: Vec::new(), lambdas: Vec::new(), mus: Vec::new(), costs: Vec::new() }
    }

    /// An error if any point of the grid is out of range.
    pub fn check(&self, settings: &PredictorSettings) -> Result<()> {
        Error::check(self.folds >= 2, "folds", "at least 2", self.folds)?;
        self.with_costs(settings).iter().try_for_each(PredictorSettings::check)?;
        self.with_kernels(settings).iter().try_for_each(|settings| settings.kernel.check())
    }

    /// Cross-validates every point of the grid.
    pub fn run(
        &self,
        settings: &PredictorSettings,
        examples: &[Example],
        progress: &Progress,
    ) -> Result<Selection> {
        self.check(settings)?;
        let targets = Targets::for_training(settings.task, examples)?;
        if self.folds > targets.groups.len() {
            let (folds, groups) = (self.folds, targets.groups.len());
            return Err(Error::Data(format!(
                "{folds} folds need as many examples or queries, and there are {groups}"
            )));
        }
        let header = Header::new(settings, &targets, examples)?;
        let examples = header.standardized(examples)?;
        let trial = |settings: PredictorSettings, kernel: Option<String>, folds: Vec<HeldOut>| {
            let mut scores = vec![Vec::new(); examples.len()];
            folds
                .into_iter()
                .flatten()
                .for_each(|(item, values)| scores[item] = per_class(values, &header.classes));
            let measures = Predictions::new(header.task, &header.classes, &examples, scores)?
                .measure(Unanswered::Skip)?;
            Ok::<_, Error>(Trial { kernel, cost: settings.cost_in_use(), measures, settings })
        };
        let mut trials: Vec<Trial> = Vec::new();
        let entry = settings.learner.entry();
        let grid = if entry.has_kernel { self.with_kernels(settings) } else { vec![settings.clone()] };
        for (settings, number) in grid.iter().zip(1..) {
            let kernel = entry.has_kernel.then(|| header.kernel(settings, &examples)).transpose()?;
            let text = kernel.as_ref().map(ToString::to_string);
            // A value of μ, say, changes nothing for `sst`.
            if trials.iter().any(|trial| trial.kernel == text) {
                continue;
            }
            let Some(kernel) = kernel.filter(|_| entry.on_gram) else {
                for settings in self.with_costs(settings) {
                    let folds = self.separate_folds(&settings, &header, &examples, &targets, progress)?;
                    trials.push(trial(settings, text.clone(), folds)?);
                }
                continue;
            };
            let gram = GramMatrix::square(&kernel, &examples)?;
            progress.begin(format!("kernel {number}/{}", grid.len()));
            let mut rows = Rows::new(&gram, settings.memory, progress)?;
            // A fold counts as much as computing every row.
            progress.plan(self.with_costs(settings).len() * self.folds * rows.size());
            if settings.learner == Learner::Ridge {
                rows.keep_exact()?;
            }
            for settings in self.with_costs(settings) {
                let folds = self.folds_on_gram(&settings, &targets, &rows)?;
                trials.push(trial(settings, text.clone(), folds)?);
            }
        }
        let better = |best: usize, next: usize| {
            if trials[next].measures.beats(&trials[best].measures) { next } else { best }
        };
        Ok(Selection { folds: self.folds, best: (0..trials.len()).fold(0, better), trials })
    }

    fn with_kernels(&self, settings: &PredictorSettings) -> Vec<PredictorSettings> {
        let grid =
            vary(vec![settings.clone()], &self.kernels, |settings, text| settings.kernel.expression = text);
        let grid = vary(grid, &self.lambdas, |settings, lambda| settings.kernel.lambda = lambda);
        vary(grid, &self.mus, |settings, mu| settings.kernel.mu = mu)
    }

    fn with_costs(&self, settings: &PredictorSettings) -> Vec<PredictorSettings> {
        let costs = if settings.cost_in_use().is_some() { &self.costs[..] } else { &[] };
        vary(vec![settings.clone()], costs, |settings, cost| settings.cost = cost)
    }

    /// All folds share the cached rows, also for scoring what they hold out.
    fn folds_on_gram(
        &self,
        settings: &PredictorSettings,
        targets: &Targets,
        rows: &Rows<'_>,
    ) -> Result<Vec<HeldOut>> {
        let fold = |fold: usize| {
            let (train, test) = targets.split(fold, self.folds, settings.seed);
            let decisions = settings.decide(&train, rows)?;
            let score = |item: usize| {
                let row = rows.transient_row(item)?;
                Ok((item, decisions.iter().map(|decision| decision.score(&row)).collect()))
            };
            parallel::try_map(test.items(), score)
        };

        let counted = |number: usize| {
            fold(number).and_then(|scores| rows.progress().advance(rows.size()).map(|()| scores))
        };
        // Otherwise each fold needs all the memory for itself.
        if rows.can_hold_all() && settings.learner != Learner::Ridge {
            parallel::try_map(0..self.folds, counted)
        } else {
            (0..self.folds).map(counted).collect()
        }
    }

    /// Trains a whole model for each fold.
    fn separate_folds(
        &self,
        settings: &PredictorSettings,
        header: &Header,
        examples: &[Example],
        targets: &Targets,
        progress: &Progress,
    ) -> Result<Vec<HeldOut>> {
        let fold = |fold: usize| {
            let (train, test) = targets.split(fold, self.folds, settings.seed);
            let data = TrainingSet { header, examples, targets: &train, dev: None };
            let (model, _) = (settings.learner.entry().algorithm.fit)(settings, data, progress)?;
            let held_out: Vec<Example> = test.items().map(|item| examples[item].clone()).collect();
            Ok(test.items().zip(model.scores(&held_out, progress)?).collect())
        };
        parallel::try_map(0..self.folds, fold)
    }
}

/// Each of `grid` with each of `values`, or `grid` itself if there are none.
fn vary<T: Clone>(
    grid: Vec<PredictorSettings>,
    values: &[T],
    set: impl Fn(&mut PredictorSettings, T),
) -> Vec<PredictorSettings> {
    if values.is_empty() {
        return grid;
    }
    let changed = |(settings, value): (&PredictorSettings, &T)| {
        let mut settings = settings.clone();
        set(&mut settings, value.clone());
        settings
    };
    grid.iter().flat_map(|settings| values.iter().map(move |value| (settings, value))).map(changed).collect()
}
