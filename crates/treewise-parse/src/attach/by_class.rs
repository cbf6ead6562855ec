//! The learners that see whole forests, the perceptron and the network: one for each word class.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use treewise_core::format::container::{Container, Damage};
use treewise_core::score::Tally;
use treewise_core::{Error, Progress, Result, parallel};
use treewise_learn::learn::{
    Fitted, Forests, Learn, Loaded, Perceptron, RecursiveNetwork, Shape, Trained, Utility,
};

use super::scorer::{Header, ScoreForest, Scorer, Task, accuracies};
use super::{History, Settings, WordForests};

/// For showing progress, until a network has planned its own.
const USUAL_EPOCHS: usize = 30;

/// A model for each class, or a single one if the classes are pooled.
pub(super) struct ByClass<M>(Vec<M>);

impl Learn<Settings> for ByClass<Perceptron> {
    fn fit(settings: &Settings, all: &Task<'_>, progress: &Progress) -> Fitted<Settings> {
        let fit = |task: &Task<'_>| match task.dev() {
            _ if !settings.learn_decays => settings.perceptron.fit(&task.train, task.dev(), progress),
            Some(dev) => settings.perceptron.fit_with_decays(&task.train, dev, progress),
            None => Err(Error::setting("learn_decays", "needs dev sentences")),
        };
        fit_each(settings, all, settings.perceptron.epochs, fit, History::default(), progress)
    }

    fn save(&self, container: &mut Container) {
        self.0.iter().zip(0..).for_each(|(model, class)| model.store(container, &prefix(class)));
    }

    fn load(container: &Container, (_, settings, _): Header<'_>) -> Loaded<Settings> {
        load_each(settings, |prefix| Perceptron::restore(container, prefix, &settings.perceptron))
    }
}

impl Learn<Settings> for ByClass<RecursiveNetwork> {
    /// Pre-trains one network on all words, and fine-tunes a copy for each class.
    fn fit(settings: &Settings, all: &Task<'_>, progress: &Progress) -> Fitted<Settings> {
        let (network, epochs) = (&settings.recursive, settings.recursive.max_epochs.unwrap_or(USUAL_EPOCHS));
        let afresh = |task: &Task<'_>| network.fit(&task.train, task.dev(), progress);
        if settings.pooled || !settings.pretrain {
            return fit_each(settings, all, epochs, afresh, History::default(), progress);
        }
        progress.plan(epochs * all.size());
        let general = afresh(all)?;
        progress.unplan(epochs * all.size());
        let dev_accuracy = accuracies(&general.dev_curve);
        let history = History { pretraining_epochs: dev_accuracy.len(), dev_accuracy, ..History::default() };
        let specialize =
            |task: &Task<'_>| network.specialize(&general.model, &task.train, task.dev(), progress);
        fit_each(settings, all, epochs, specialize, history, progress)
    }

    fn save(&self, container: &mut Container) {
        self.0.iter().zip(0..).for_each(|(model, class)| model.store(container, &prefix(class)));
    }

    fn load(container: &Container, (_, settings, _): Header<'_>) -> Loaded<Settings> {
        load_each(settings, |prefix| {
            RecursiveNetwork::restore(container, prefix, &settings.recursive, Shape::PREFERENCE)
        })
    }
}

/// A utility that may have a kernel to show.
pub(super) trait ClassModel: Utility {
    fn kernel(&self) -> Option<String> {
        None
    }
}

impl ClassModel for RecursiveNetwork {}

impl ClassModel for Perceptron {
    fn kernel(&self) -> Option<String> {
        Some(self.kernel_expression())
    }
}

impl<M: ClassModel> Scorer for ByClass<M>
where
    Self: Learn<Settings>,
{
    fn on<'a>(&'a self, forests: &'a WordForests<'_>) -> ScoreForest<'a> {
        let (mut buffer, mut scratch) = Default::default();
        Box::new(move |index, class, _, scores| {
            let model = if let [pooled] = &self.0[..] { pooled } else { &self.0[class] };
            model.score_into(forests.forest(index, &mut buffer), &mut scratch, scores)
        })
    }

    fn kernels(&self) -> Vec<String> {
        self.0.iter().filter_map(M::kernel).collect()
    }
}

/// Fits a learner to each class, or to `all` if pooled.
fn fit_each<M: Send>(
    settings: &Settings,
    all: &Task<'_>,
    epochs: usize,
    fit: impl Fn(&Task<'_>) -> Result<Trained<M>> + Sync,
    mut history: History,
    progress: &Progress,
) -> Fitted<Settings>
where
    ByClass<M>: Scorer + 'static,
{
    let tasks = if settings.pooled { vec![all.clone()] } else { all.by_class(&settings.classes) };
    // The learners plan their own work, but only once they start.
    progress.plan(epochs * all.size());
    let mut largest_first: Vec<_> = tasks.iter().enumerate().collect();
    largest_first.sort_by_key(|(_, task)| Reverse(task.size()));
    let fit_class = |(class, task): (usize, &Task<'_>)| {
        progress.unplan(epochs * task.size());
        Ok((class, fit(task)?))
    };
    let mut trained = largest_first.into_iter().par_bridge().map(fit_class).collect::<Result<Vec<_>>>()?;
    trained.sort_by_key(|(class, _)| *class);

    let curves = || trained.iter().map(|(_, trained)| &trained.dev_curve);
    let after = |epoch: usize| curves().filter_map(|curve| curve.get(epoch).or(curve.last())).copied().sum();
    let totals: Vec<Tally> = (0..curves().map(Vec::len).max().unwrap_or(0)).map(after).collect();
    history.dev_accuracy.extend(accuracies(&totals));
    if !settings.pooled {
        history.dev_accuracy_by_class =
            settings.classes.name_each(curves().map(|curve| Some(accuracies(curve))));
    }
    Ok((Arc::new(ByClass(trained.into_iter().map(|(_, trained)| trained.model).collect())), history))
}

fn load_each<M: Send>(
    settings: &Settings,
    restore: impl Fn(&str) -> Result<M, Damage> + Sync,
) -> Loaded<Settings>
where
    ByClass<M>: Scorer + 'static,
{
    let count = if settings.pooled { 1 } else { settings.classes.names().len() };
    Ok(Arc::new(ByClass(parallel::try_map(0..count, |class| restore(&prefix(class)))?)))
}

fn prefix(class: usize) -> String {
    format!("class{class}")
}
