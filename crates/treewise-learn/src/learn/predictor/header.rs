//! What a predictor holds whatever its learner: the task, the classes and the scale of the base scores.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use treewise_core::example::Example;
use treewise_core::format::Columns;
use treewise_core::score::mean;
use treewise_core::{Progress, Result};

use super::calibration::Calibration;
use super::encoding::Encoding;
use super::leak::Leak;
use super::targets::groups_of;
use super::{Cell, Learner, PredictorSettings, Targets, Task};
use crate::kernel::CompositeKernel;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub(super) task: Task,
    #[serde(rename = "method")]
    pub(super) learner: Learner,
    pub(super) classes: Vec<String>,
    pub(super) columns: Columns,
    base_score: Option<Scale>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) leak: Option<Leak>,
    #[serde(default)]
    pub(super) cell: Cell,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) encoding: Option<Encoding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) calibration: Option<Calibration>,
    /// The perceptron's, over all its training.
    pub(super) epochs: usize,
    /// The Python package's types and spellings of the classes. Only it reads them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) typed_classes: Option<String>,
}

/// The mean and the standard deviation of some numbers, for z-scores.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Scale {
    mean: f64,
    deviation: f64,
}

impl Scale {
    pub(super) fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let center = mean(values.clone());
        let deviation = mean(values.map(|value| (value - center).powi(2))).sqrt();
        Self { mean: center, deviation: if deviation > 1e-12 * center.abs() { deviation } else { 1.0 } }
    }

    /// Whether [`of`](Self::of) can have given it, so that it restores any `f32` to a finite number.
    pub(super) fn is_sound(self) -> bool {
        self.mean.abs() < 1e308 && self.deviation > 0.0 && self.deviation < 1e160
    }

    /// For a model that must keep 0 where it is: the root mean square takes the deviation's place.
    pub(super) fn about_zero(values: impl Iterator<Item = f64>) -> Self {
        let deviation = mean(values.map(|value| value * value)).sqrt();
        Self { mean: 0.0, deviation: if deviation > 0.0 { deviation } else { 1.0 } }
    }

    pub(super) fn deviation(self) -> f64 {
        self.deviation
    }

    pub(super) fn standardize(self, value: f64) -> f64 {
        (value - self.mean) / self.deviation
    }

    pub(super) fn restore(self, value: f64) -> f64 {
        value * self.deviation + self.mean
    }
}

/// In ranking only differences count, so each query's mean is taken out.
fn base_scores(task: Task, examples: &[Example]) -> Result<Vec<f64>> {
    let score = |example: &Example| {
        let score = example.base_score.filter(|score| score.abs() < 1e100);
        score.ok_or_else(|| example.fault("this example has no base score, or one out of range"))
    };
    let mut scores = examples.iter().map(score).collect::<Result<Vec<_>, _>>()?;
    for group in groups_of(task, examples)?.iter().filter(|_| task == Task::Rank) {
        let center = mean(group.iter().map(|&item| scores[item]));
        group.iter().for_each(|&item| scores[item] -= center);
    }
    Ok(scores)
}

impl Header {
    /// For any of the settings of a `grid`, which differ only in their kernels.
    pub(super) fn new(grid: &[PredictorSettings], targets: &Targets, examples: &[Example]) -> Result<Self> {
        let settings = &grid[0];
        let has_scores = examples.iter().any(|example| example.base_score.is_some());
        let scores = has_scores.then(|| base_scores(settings.task, examples)).transpose()?;
        Ok(Self {
            task: settings.task,
            learner: settings.learner,
            classes: targets.classes.clone(),
            columns: settings.columns.clone(),
            base_score: scores.map(|scores| Scale::of(scores.into_iter())),
            leak: Leak::in_examples(examples, settings.columns.label_from),
            cell: if settings.is_gated() { Cell::Gated } else { Cell::Tanh },
            encoding: Encoding::new(grid, examples)?,
            calibration: None,
            epochs: settings.epochs,
            typed_classes: None,
        })
    }

    /// Whether it can be what a file says it is.
    pub(super) fn is_sound(&self) -> bool {
        (self.task == Task::Classify) != self.classes.is_empty()
            && self.base_score.is_none_or(Scale::is_sound)
            && self.epochs <= usize::MAX / 2
            && self.calibration.as_ref().is_none_or(|calibration| calibration.is_sound(self.classes.len()))
    }

    /// The earliest that has all of it.
    pub(super) fn format_version(&self) -> u32 {
        let Columns { label_from, ignore_label, clean, parsing, .. } = &self.columns;
        let reads_otherwise = label_from.is_some() || ignore_label.is_some() || *clean || parsing.is_some();
        let is_new_learner = self.learner == Learner::Linear || self.cell == Cell::Gated;
        if reads_otherwise || is_new_learner || self.encoding.is_some() || self.calibration.is_some() {
            3
        } else {
            1 + u32::from(self.leak.is_some())
        }
    }

    /// The examples with their base scores on the scale of a normalised kernel, no labels in their trees, and the
    /// encoder's vectors.
    pub(super) fn standardized<'a>(
        &self,
        examples: &'a [Example],
        progress: &Progress,
    ) -> Result<Cow<'a, [Example]>> {
        let mut examples = Cow::Borrowed(examples);
        if let Some(scale) = self.base_score {
            let scores = base_scores(self.task, &examples)?;
            let pairs = examples.to_mut().iter_mut().zip(scores);
            pairs.for_each(|(example, score)| example.base_score = Some(scale.standardize(score)));
        }
        if let Some(leak) = &self.leak {
            leak.hide(examples.to_mut());
        }
        if let Some(encoding) = &self.encoding {
            encoding.add_views(examples.to_mut(), progress)?;
        }
        Ok(examples)
    }

    /// With a note, if its defaults did not suit the examples.
    pub(super) fn kernel(
        &self,
        settings: &PredictorSettings,
        examples: &[Example],
    ) -> Result<(CompositeKernel, Option<String>)> {
        // Small fragments never make the matrix nearly the identity.
        let (kernel, note) = match settings.learner {
            Learner::Linear => (settings.kernel.build(examples)?, None),
            _ => settings.kernel.build_for_training(examples)?,
        };
        let kernel = if self.base_score.is_some() { kernel.with_base_score() } else { kernel };
        let compared = match self.task {
            Task::Rank => groups_of(self.task, examples)?,
            _ if settings.bias || settings.learner == Learner::Perceptron => {
                vec![(0..examples.len()).collect()]
            }
            _ => return Ok((kernel, note)),
        };
        Ok((kernel.with_frames(examples, &compared, settings.cost_in_use())?, note))
    }
}
