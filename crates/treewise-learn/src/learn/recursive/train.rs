//! The loop over epochs, with early stopping.

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Forest, Label};
use treewise_core::{Progress, Result, parallel};
use treewise_nn::EarlyStopping;
use treewise_nn::simd::{Tile, add_scaled};

use super::descent::{Descent, descend};
use super::gradient::Gradient;
use super::initialize::initialize;
use super::network::DIVERGED;
use super::objective::{BestOfForest, Objective};
use super::{Recipe, RecursiveNetwork, RecursiveSettings, Shape};
use crate::learn::{Forests, Trained};

/// A batch is shared among threads in parts that depend on its size alone, so that the sums, and
/// with them the model, are the same for any number of threads.
const MIN_PART_SIZE: usize = 8;
const MAX_PARTS: usize = 16;

impl RecursiveSettings {
    /// Trains a new network, and keeps the epoch that does best on `dev`. Without dev forests it
    /// runs every epoch and keeps the last.
    pub fn fit(
        &self,
        train: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<RecursiveNetwork>> {
        self.fit_to(&BestOfForest { dev }, Shape::PREFERENCE, train, progress)
    }

    pub(crate) fn fit_to<O: Objective>(
        &self,
        objective: &O,
        shape: Shape,
        train: &dyn Forests,
        progress: &Progress,
    ) -> Result<Trained<RecursiveNetwork, O::Measure>> {
        self.check()?;
        let mut random = seeded(self.seed);
        let mut network = RecursiveNetwork::zeroed(self, labels_of(train), shape);
        initialize(&mut network, self.recipe, objective.initial_base_weight(), &mut random);
        self.run(Trainer::new(self, network, train, false), objective, &mut random, progress)
    }

    /// Fine-tunes a copy of `network`; the copy keeps its shape and labels.
    /// If no epoch does better on `dev`, it stays as it was.
    pub fn specialize(
        &self,
        network: &RecursiveNetwork,
        train: &dyn Forests,
        dev: Option<&dyn Forests>,
        progress: &Progress,
    ) -> Result<Trained<RecursiveNetwork>> {
        self.check()?;
        self.run(
            Trainer::new(self, network.clone(), train, true),
            &BestOfForest { dev },
            &mut seeded(self.seed),
            progress,
        )
    }

    fn run<O: Objective>(
        &self,
        mut trainer: Trainer<'_>,
        objective: &O,
        random: &mut impl Rng,
        progress: &Progress,
    ) -> Result<Trained<RecursiveNetwork, O::Measure>> {
        let has_dev = objective.dev_size() > 0;
        let epoch_work = trainer.order.len() + objective.dev_size();
        let mut kept =
            Trained { model: trainer.descent.average.clone(), dev_curve: Vec::new(), kept_epoch: 0 };
        let mut baseline = None;
        if has_dev && trainer.fine_tuning {
            progress.plan(objective.dev_size());
            baseline = Some(O::dev_score(objective.measure(&kept.model, progress)?));
        }
        let mut stopping = EarlyStopping::new(self.max_epochs, self.patience, baseline);
        progress.plan(self.max_epochs * epoch_work);
        while !stopping.is_finished() {
            trainer.epoch(objective, random, progress)?;
            let result =
                has_dev.then(|| objective.measure(&trainer.descent.average, progress)).transpose()?;
            kept.dev_curve.extend(result);
            if stopping.record(result.map(O::dev_score)) {
                (kept.model, kept.kept_epoch) = (trainer.descent.average.clone(), stopping.epochs);
            }
            // The paper's rate decays exponentially, to a hundredth in the last epoch.
            if self.recipe == Recipe::Paper {
                trainer.descent.learning_rate *= 0.01f32.powf(1.0 / (self.max_epochs.max(2) - 1) as f32);
            }
        }
        progress.unplan((self.max_epochs - stopping.epochs) * epoch_work);
        Ok(kept)
    }
}

/// Sorted, so that a model does not depend on the order in which its labels were met.
fn labels_of(forests: &dyn Forests) -> Vec<Label> {
    const RUN: usize = 4096;
    let gather = |start: usize| {
        let (mut buffer, mut labels) = (Forest::new(), FxHashSet::default());
        for index in start..forests.count().min(start + RUN) {
            let nodes = forests.forest(index, &mut buffer).nodes();
            labels.extend(nodes.iter().filter(|node| node.arity == 0).map(|node| node.label));
        }
        Vec::from_iter(labels)
    };
    let mut labels = parallel::map((0..forests.count()).step_by(RUN), gather).concat();
    labels.sort_unstable();
    labels.dedup();
    labels
}

struct Trainer<'a> {
    forests: &'a dyn Forests,
    order: Vec<usize>,
    batch_size: usize,
    fine_tuning: bool,
    descent: Descent,
    transposed: Vec<Tile>,
    parts: Vec<(Forest, Gradient)>,
}

impl<'a> Trainer<'a> {
    fn new(
        settings: &RecursiveSettings,
        network: RecursiveNetwork,
        forests: &'a dyn Forests,
        fine_tuning: bool,
    ) -> Self {
        let batch_size = settings.batch_size;
        let parts = (batch_size / MIN_PART_SIZE).clamp(1, MAX_PARTS);
        Self {
            forests,
            order: (0..forests.count()).collect(),
            batch_size,
            fine_tuning,
            transposed: Vec::new(),
            parts: (0..parts).map(|_| (Forest::new(), Gradient::new(&network))).collect(),
            descent: Descent::new(network, settings, forests.count(), fine_tuning),
        }
    }

    fn epoch(
        &mut self,
        objective: &impl Objective,
        random: &mut impl Rng,
        progress: &Progress,
    ) -> Result<()> {
        self.order.shuffle(random);
        for batch in self.order.chunks(self.batch_size) {
            self.descent.latest.transpose(&mut self.transposed);
            let part_size = batch.len().div_ceil(self.parts.len());
            parallel::map(self.parts.iter_mut().enumerate(), |(part, (buffer, gradient))| {
                gradient.total.fill(Tile::ZERO);
                for &index in batch.iter().skip(part * part_size).take(part_size) {
                    let forest = self.forests.forest(index, buffer);
                    if objective.is_informative(forest) {
                        let differentiate =
                            |outputs: &mut [f32]| objective.differentiate(index, forest, outputs);
                        gradient.add(&self.descent.latest, &self.transposed, forest, differentiate);
                    }
                }
            });
            let (first, rest) = self.parts.split_at_mut(1);
            let total = &mut first[0].1.total;
            rest.iter().for_each(|(_, part)| add_scaled(total, 1.0, &part.total));
            descend(&mut self.descent, total);
            progress.advance(batch.len())?;
        }
        if self.descent.average.is_finite() { Ok(()) } else { Err(DIVERGED) }
    }
}
