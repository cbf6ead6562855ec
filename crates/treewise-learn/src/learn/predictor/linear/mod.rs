//! The linear learner: a weight for each of a kernel's smaller fragments, and for each of its other features.
//!
//! Each tree is normalised by its listed fragments alone. Where the examples have over ten million features
//! in all, most of those that only one example has are left out. Unlike the SVM's, the bias has a penalty, as
//! a feature whose value is 1.

mod explain;
mod table;

use std::sync::Arc;

use explain::Summary;
use rustc_hash::FxHashMap;
use table::{Column, Table};
use treewise_core::example::Example;
use treewise_core::format::container::Container;
use treewise_core::{Progress, Result, memory, parallel};

use super::explanation::Request;
use super::scorer::{MISFIT, Scorer, Training, TrainingSet};
use super::targets::decided_classes;
use super::{Explanation, PredictorSettings, Task};
use crate::kernel::{CompositeKernel, Feature, FeatureMap, OVERFLOW, TrainedLengths};
use crate::learn::dual::linear::{LinearProblem, sigmoid};
use crate::learn::{Fitted, Learn, Loaded, Loss};

const EXAMPLES_AT_ONCE: usize = 64;

pub(super) struct LinearModel {
    map: FeatureMap,
    loss: Loss,
    lengths: TrainedLengths,
    /// Each feature's key with its row of `weights`, which has a weight for each decision.
    rows: FxHashMap<u64, u32>,
    weights: Vec<f32>,
    /// For each decision.
    summaries: Vec<Summary>,
}

impl Learn<PredictorSettings> for LinearModel {
    fn fit(
        settings: &PredictorSettings,
        data: TrainingSet<'_>,
        progress: &Progress,
    ) -> Fitted<PredictorSettings> {
        let (examples, z_scores) = (data.examples, settings.in_z_scores(data.targets));
        let map = FeatureMap::new(data.kernel(settings, progress)?.0, settings.fragment_size)?;
        map.kernel.check_lengths(examples.iter())?;
        let (mut settings, targets) = z_scores
            .as_ref()
            .map_or((settings.clone(), data.targets), |(settings, targets, _)| (settings.clone(), targets));
        let mut chosen = vec![None; examples.len()];
        targets.items().for_each(|item| chosen[item] = Some(&examples[item]));
        let Table { columns, rows } =
            Table::new(&map, &chosen, settings.bias && targets.task != Task::Rank, progress)?;
        drop(chosen);
        let classes = decided_classes(targets.classes.len());
        memory::check(8 * columns.len() * classes.len()).map_err(|shortage| {
            shortage.refusal("a weight for each feature and class", "lower the fragment size")
        })?;
        // Ridge needs one side of a tube without width.
        let is_ridge = (settings.loss, targets.task) == (Loss::Squared, Task::Regress);
        settings.epsilon = if is_ridge { Some(0.0) } else { settings.epsilon };
        progress.begin("training".into());
        progress.plan(classes.len());
        let solved = parallel::try_map(classes, |class| {
            let groups =
                settings.constraints_by_group(targets, class, settings.cost, memory::available() / 2)?;
            let PredictorSettings { loss, tolerance, seed, .. } = settings;
            let problem =
                LinearProblem { rows: &rows, columns: columns.len() + 1, loss, tolerance, seed, progress };
            let mut weights =
                problem.solve(groups.into_iter().flatten().step_by(1 + usize::from(is_ridge)))?;
            if let Some((.., scale)) = z_scores {
                weights[0] = scale.restore(weights[0]);
                weights[1..].iter_mut().for_each(|weight| *weight *= scale.deviation());
            }
            progress.advance(1)?;
            Summary::new(&map, &columns, &weights, examples)
                .map(|summary| (summary, Vec::from_iter(weights[1..].iter().map(|&weight| weight as f32))))
        })?;
        drop(rows);
        let (mut rows, mut weights) = (FxHashMap::default(), Vec::new());
        for (column, &Column { key, .. }) in
            columns.iter().enumerate().filter(|&(column, _)| solved.iter().any(|(_, own)| own[column] != 0.0))
        {
            rows.insert(key, rows.len() as u32);
            weights.extend(solved.iter().map(|(_, own)| own[column]));
        }
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(OVERFLOW);
        }
        let (lengths, summaries) =
            (map.kernel.lengths_in(examples), solved.into_iter().map(|(summary, _)| summary).collect());
        Ok((
            Arc::new(Self { map, loss: settings.loss, lengths, rows, weights, summaries }),
            Training::default(),
        ))
    }

    fn save(&self, container: &mut Container) {
        // Two numbers for each key.
        let mut keys = vec![[0; 2]; self.rows.len()];
        self.rows.iter().for_each(|(&key, &row)| keys[row as usize] = [key as u32, (key >> 32) as u32]);
        self.map.kernel.store(container, "");
        container.put_field("features", &(self.map.size, self.loss, &self.lengths));
        container.put_tensor("keys", &[keys.len(), 2], keys.as_flattened());
        container.put_tensor("weights", &[keys.len(), self.summaries.len()], &self.weights);
        container.put_json("summaries", &self.summaries);
    }

    fn load(container: &Container, classes: &[String]) -> Loaded<PredictorSettings> {
        let (size, loss, lengths) = container.field("features")?;
        let map = FeatureMap::new(CompositeKernel::restore(container, "")?, size)
            .map_err(|cause| cause.to_string())?;
        let (keys, weights, summaries): (Vec<u32>, _, Vec<Summary>) =
            (container.tensor("keys")?, container.tensor("weights")?, container.json("summaries")?);
        let keys = keys.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low));
        let (count, rows) = (keys.len(), FxHashMap::from_iter(keys.zip(0..)));
        if summaries.len() != decided_classes(classes.len()).len()
            || weights.len() != count * summaries.len()
            || rows.len() != count
        {
            return Err(MISFIT.into());
        }
        Ok(Arc::new(Self { map, loss, lengths, rows, weights, summaries }))
    }
}

impl LinearModel {
    /// For each decision; none for a feature that it does not know.
    fn weights_of(&self, feature: &Feature) -> &[f32] {
        let count = self.summaries.len();
        self.rows.get(&feature.key).map_or(&[], |&row| &self.weights[row as usize * count..][..count])
    }

    fn decide(&self, features: &[Feature]) -> Vec<f64> {
        let mut scores = Vec::from_iter(self.summaries.iter().map(|summary| summary.bias));
        for feature in features {
            scores
                .iter_mut()
                .zip(self.weights_of(feature))
                .for_each(|(score, &weight)| *score += feature.value * f64::from(weight));
        }
        scores
    }
}

impl Scorer for LinearModel {
    fn scores(&self, examples: &[Example], progress: &Progress) -> Result<Vec<Vec<f64>>> {
        self.lengths.check(examples)?;
        progress.plan(examples.len());
        let of_batch = |batch: &[Example]| {
            progress.advance(batch.len())?;
            batch
                .iter()
                .map(|example| Ok(self.decide(&self.map.features(example)?)))
                .collect::<Result<Vec<_>>>()
        };
        Ok(parallel::try_map(examples.chunks(EXAMPLES_AT_ONCE), of_batch)?.into_iter().flatten().collect())
    }

    fn views(&self) -> Vec<&str> {
        self.map.kernel.terms.iter().map(|term| &*term.view).collect()
    }

    fn explain(&self, request: Request<'_>) -> Result<Vec<Explanation>> {
        self.explanations(request)
    }

    /// Each class has its own regression against the rest, so their probabilities are scaled to sum to one.
    fn link(&self) -> Option<fn(&mut [f64])> {
        let link = |scores: &mut [f64]| {
            scores.iter_mut().for_each(|score| *score = sigmoid(*score).max(1e-300));
            let sum: f64 = scores.iter().sum();
            scores.iter_mut().for_each(|score| *score /= sum);
        };
        (self.loss == Loss::Logistic).then_some(link)
    }

    fn kernel(&self) -> Option<&CompositeKernel> {
        Some(&self.map.kernel)
    }
}
