//! The loop over epochs, with early stopping.

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;
use treewise_core::numeric::seeded;
use treewise_core::tree::{Forest, Label};
use treewise_core::{Progress, Result, parallel};
use treewise_nn::EarlyStopping;
use treewise_nn::simd::{Tile, add_scaled, floats};

use super::descent::{Descent, descend};
use super::initialize::initialize;
use super::layout::Layout;
use super::network::DIVERGED;
use super::objective::{BestOfForest, Objective};
use super::pass::Gradient;
use super::{Recipe, RecursiveNetwork, RecursiveSettings, Shape};
use crate::learn::{Forests, Trained};

/// A batch is shared among threads in parts that depend on its size alone, so that the sums, and
/// with them the model, are the same for any number of threads.
const MIN_PART_SIZE: usize = 8;
const MAX_PARTS: usize = 16;

impl RecursiveSettings {
    /// Trains a new network, and keeps the epoch that does best on `dev`. Without dev forests it
    /// keeps the last.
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
        let (labels, mut random) = (labels_of(train), seeded(self.seed));
        let mut network = RecursiveNetwork::zeroed(Layout::new(self, labels.len(), shape), labels);
        initialize(&mut network, self.recipe, objective.initial_base_weight(), &mut random);
        self.run(Descent::new(network, self, train.count(), false), objective, train, random, progress)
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
        let descent = Descent::new(network.clone(), self, train.count(), true);
        self.run(descent, &BestOfForest { dev }, train, seeded(self.seed), progress)
    }

    fn run<O: Objective>(
        &self,
        mut descent: Descent,
        objective: &O,
        train: &dyn Forests,
        mut random: impl Rng,
        progress: &Progress,
    ) -> Result<Trained<RecursiveNetwork, O::Measure>> {
        let (round, duration) = self.duration(train.count());
        let (has_dev, round_work) = (objective.dev_size() > 0, round * train.count() + objective.dev_size());
        let mut kept = Trained { model: descent.average.clone(), dev_curve: Vec::new(), kept_epoch: 0 };
        let mut baseline = None;
        if has_dev && descent.fine_tuning {
            progress.plan(objective.dev_size());
            baseline = Some(objective.measure(&kept.model, progress)?.1);
        }
        let mut stopping = EarlyStopping::new(duration, baseline);
        let part = |_| (Forest::new(), Gradient::new(&descent.latest));
        let mut parts = Vec::from_iter((0..(self.batch_size / MIN_PART_SIZE).clamp(1, MAX_PARTS)).map(part));
        let (mut order, mut transposed) = (Vec::from_iter(0..train.count()), Vec::new());
        progress.plan(duration.planned * round_work);
        while !stopping.is_finished() {
            progress.plan(if stopping.remaining() == 0 { round_work } else { 0 });
            for _ in 0..round {
                order.shuffle(&mut random);
                for batch in order.chunks(self.batch_size) {
                    descent.latest.transpose(&mut transposed);
                    let total =
                        batch_gradient(&mut parts, (&descent.latest, &transposed), objective, train, batch);
                    descend(&mut descent, total);
                    progress.advance(batch.len())?;
                }
            }
            if !floats(&descent.average.weights).iter().all(|weight| weight.is_finite()) {
                return Err(DIVERGED);
            }
            let (result, score) =
                has_dev.then(|| objective.measure(&descent.average, progress)).transpose()?.unzip();
            kept.dev_curve.extend(result);
            if !has_dev && stopping.is_near_the_end() {
                stopping.note(objective.training_score(&descent.average, train)?);
            }
            if stopping.record(score) {
                (kept.model, kept.kept_epoch) = (descent.average.clone(), round * stopping.epochs);
            }
            // The paper's rate decays exponentially, to a hundredth in the last planned epoch.
            if self.recipe == Recipe::Paper && stopping.remaining() > 0 {
                descent.learning_rate *= 0.01f32.powf(1.0 / (duration.planned - 1) as f32);
            }
        }
        progress.unplan(stopping.remaining() * round_work);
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

/// Each of the `parts`, with its buffer for a forest, takes a share of the batch. Their sum is in the first.
fn batch_gradient<'a>(
    parts: &'a mut [(Forest, Gradient)],
    (network, transposed): (&RecursiveNetwork, &[Tile]),
    objective: &impl Objective,
    train: &dyn Forests,
    batch: &[usize],
) -> &'a mut [Tile] {
    let part_size = batch.len().div_ceil(parts.len());
    parallel::map(parts.iter_mut().enumerate(), |(part, (buffer, gradient))| {
        gradient.total.fill(Tile::ZERO);
        for &index in batch.iter().skip(part * part_size).take(part_size) {
            let forest = train.forest(index, buffer);
            if objective.is_informative(forest) {
                let differentiate = |outputs: &mut [f32]| objective.differentiate(index, forest, outputs);
                gradient.add(network, transposed, forest, differentiate);
            }
        }
    });
    let (first, rest) = parts.split_at_mut(1);
    rest.iter().for_each(|(_, part)| add_scaled(&mut first[0].1.total, 1.0, &part.total));
    &mut first[0].1.total
}
