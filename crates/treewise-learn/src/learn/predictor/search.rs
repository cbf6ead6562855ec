//! Choosing settings by cross-validation.

use serde::Serialize;
use treewise_core::example::Example;
use treewise_core::score::Relevance;
use treewise_core::{Error, Progress, Result, parallel};

use super::folds::Folds;
use super::header::Header;
use super::scorer::TrainingSet;
use super::{Learner, Measures, Predictions, PredictorSettings, Targets};
use crate::kernel::GramMatrix;
use crate::learn::dual::Rows;

/// A grid of settings. An empty list stands for the value in the settings that it starts from.
#[derive(Clone, Debug)]
pub struct Search {
    /// They are stratified by class, and a group or a query stays in one.
    pub folds: usize,
    pub kernels: Vec<String>,
    /// These and `mus` are for the kernels that do not state their own.
    pub lambdas: Vec<f64>,
    pub mus: Vec<f64>,
    /// Values of C. All of them, and all folds and classes, share one Gram matrix.
    pub costs: Vec<f64>,
}

/// One point of the grid.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// The kernel with all its values, unless the learner is the network.
    pub kernel: Option<String>,
    /// C, if the learner has one.
    #[serde(rename = "c")]
    pub cost: Option<f64>,
    /// Of all examples, each predicted by the model that did not see it.
    #[serde(flatten)]
    pub measures: Measures,
    #[serde(skip)]
    pub settings: PredictorSettings,
    /// The held-out scores of each example.
    #[serde(skip)]
    pub(super) scores: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Selection {
    pub folds: usize,
    /// The position of the first trial with the best [headline](Measures::headline) measure.
    pub best: usize,
    pub trials: Vec<Trial>,
}

/// Above this C, weights are large enough to magnify the rounding of cached rows.
const LARGE_COST: f64 = 1e3;
/// From so many on, each fold needs all the memory for itself.
const MANY_EXAMPLES: usize = 200_000;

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
        let (measured, given) = (examples, &*settings.with_phrases(examples)?);
        let targets = Targets::for_training(settings.task, given)?;
        let dealt = Folds::new(&targets, given, settings.seed);
        if self.folds > dealt.unit_count() {
            let (folds, units) = (self.folds, dealt.unit_count());
            let kind = if measured[0].group.is_some() {
                "groups (with --group none, examples)"
            } else {
                "examples or queries"
            };
            let cause = format!("{folds} folds need as many {kind}, and there are {units}");
            return Err(Error::Data(cause));
        }
        let entry = settings.entry();
        let grid = if entry.has_kernel { self.with_kernels(settings) } else { vec![settings.clone()] };
        let header = Header::new(&grid, &targets, given)?;
        let examples = header.standardized(given, progress)?;
        let trial = |settings: PredictorSettings, kernel: Option<String>, folds: Vec<HeldOut>| {
            let mut scores = vec![Vec::new(); examples.len()];
            folds.into_iter().flatten().for_each(|(item, values)| scores[item] = values);
            scores.truncate(measured.len());
            let predictions = Predictions::new(&header, measured, scores)?;
            let (measures, scores) = (predictions.measure(Relevance::default())?, predictions.scores);
            Ok::<_, Error>(Trial { kernel, cost: settings.cost_in_use(), measures, settings, scores })
        };
        let mut trials: Vec<Trial> = Vec::new();
        for (settings, number) in grid.iter().zip(1..) {
            // One kernel serves every C, so it is scaled down no further than the lowest allows.
            let cost = self.costs.iter().copied().reduce(f64::min).unwrap_or(settings.cost);
            let lowest = PredictorSettings { cost, ..settings.clone() };
            let kernel = entry.has_kernel.then(|| header.kernel(&lowest, &examples)).transpose()?;
            let kernel = kernel.map(|(kernel, _)| kernel);
            let text = kernel.as_ref().map(ToString::to_string);
            // A value of μ, say, changes nothing for `sst`.
            if trials.iter().any(|trial| trial.kernel == text) {
                continue;
            }
            // Decays that had seen a fold would flatter it.
            let Some(kernel) = kernel.filter(|_| entry.on_gram && !settings.learn_decays) else {
                for settings in self.with_costs(settings) {
                    // A whole model is trained for each fold.
                    let of_fold = |fold: usize| -> Result<HeldOut> {
                        let (train, test) = dealt.split(fold, self.folds);
                        let data = TrainingSet {
                            header: &header,
                            examples: &examples,
                            targets: &train,
                            given,
                            dev: None,
                        };
                        let (model, _) = (entry.algorithm.fit)(&settings, data, progress)?;
                        let held_out: Vec<Example> =
                            test.items().map(|item| examples[item].clone()).collect();
                        Ok(test.items().zip(model.scores(&held_out, progress)?).collect())
                    };
                    let folds = match examples.len() < MANY_EXAMPLES && !settings.learn_decays {
                        true => parallel::try_map(0..self.folds, of_fold)?,
                        false => (0..self.folds).map(of_fold).collect::<Result<_>>()?,
                    };
                    trials.push(trial(settings, text.clone(), folds)?);
                }
                continue;
            };
            let gram = GramMatrix::square(&kernel, &examples)?;
            progress.begin(format!("kernel {number}/{}", grid.len()));
            let mut rows = Rows::new(&gram, settings.memory, progress)?;
            settings.forecast(&rows, targets.classes.len())?;
            // A fold counts as much as computing every row.
            progress.plan(self.with_costs(settings).len() * self.folds * rows.size());
            if settings.learner == Learner::Ridge {
                rows.keep_exact()?;
            }
            for settings in self.with_costs(settings) {
                let folds = self.folds_on_gram(&settings, &dealt, &rows)?;
                trials.push(trial(settings, text.clone(), folds)?);
            }
        }
        let better = |best: usize, next: usize| {
            if trials[next].measures.beats(&trials[best].measures) { next } else { best }
        };
        Ok(Selection { folds: self.folds, best: (0..trials.len()).fold(0, better), trials })
    }

    pub(super) fn with_kernels(&self, settings: &PredictorSettings) -> Vec<PredictorSettings> {
        let (mut grid, mut point) = (Vec::new(), settings.clone());
        point.kernel.keeps_decays |= !self.lambdas.is_empty() || !self.mus.is_empty();
        for expression in or_default(&self.kernels, &settings.kernel.expression) {
            for &lambda in or_default(&self.lambdas, &settings.kernel.lambda) {
                for &mu in or_default(&self.mus, &settings.kernel.mu) {
                    let kernel = &mut point.kernel;
                    (kernel.expression, kernel.lambda, kernel.mu) = (expression.clone(), lambda, mu);
                    grid.push(point.clone());
                }
            }
        }
        grid
    }

    fn with_costs(&self, settings: &PredictorSettings) -> Vec<PredictorSettings> {
        let costs = if settings.cost_in_use().is_some() { &self.costs[..] } else { &[] };
        let with_cost = |&cost: &f64| PredictorSettings { cost, ..settings.clone() };
        or_default(costs, &settings.cost).iter().map(with_cost).collect()
    }

    /// All folds share the cached rows, also for scoring what they hold out.
    fn folds_on_gram(
        &self,
        settings: &PredictorSettings,
        dealt: &Folds<'_>,
        rows: &Rows<'_>,
    ) -> Result<Vec<HeldOut>> {
        let needs_exact =
            settings.learner == Learner::Ridge || rows.has_large_vectors || settings.cost > LARGE_COST;
        let fold = |fold: usize| {
            let (train, test) = dealt.split(fold, self.folds);
            let decisions = settings.decide_in_any_unit(&train, rows)?;
            let score = |item: usize| -> Result<_> {
                let mut row = vec![0.0; rows.size()];
                if needs_exact {
                    rows.fill_exact(&[item], &mut row)?;
                } else {
                    row.iter_mut()
                        .zip(&*rows.transient_row(item)?)
                        .for_each(|(wide, &value)| *wide = value.into());
                }
                Ok((item, decisions.iter().map(|decision| decision.score(&row)).collect()))
            };
            let scores = parallel::try_map(test.items(), score)?;
            rows.progress.advance(rows.size()).map(|()| scores)
        };
        // Otherwise each fold needs all the memory for itself.
        if rows.can_hold_all() && settings.learner != Learner::Ridge {
            parallel::try_map(0..self.folds, fold)
        } else {
            (0..self.folds).map(fold).collect()
        }
    }
}

fn or_default<'a, T>(values: &'a [T], default: &'a T) -> &'a [T] {
    if values.is_empty() { std::slice::from_ref(default) } else { values }
}
