//! Dealing examples into folds, for cross-validation and for early stopping.

use std::borrow::Cow;

use indexmap::IndexMap;
use rand::seq::SliceRandom;
use treewise_core::example::Example;
use treewise_core::numeric::seeded;
use treewise_core::{Progress, Result};

use super::scorer::TrainingSet;
use super::{Targets, Task};

/// With fewer examples or queries, a tenth of them says too little to stop early on.
const MIN_GROUPS_FOR_DEV: usize = 200;
const DEV_FOLDS: usize = 10;

/// The units that a split keeps whole, in the order in which they are dealt: each group, or else each query
/// whatever the task, and each example that has neither.
pub(super) struct Folds<'a> {
    targets: &'a Targets,
    units: Vec<Vec<&'a Vec<usize>>>,
}

/// What a network learns from, and what it stops early on.
pub(super) struct Split<'a> {
    pub(super) train: Cow<'a, Targets>,
    dev: Option<(Cow<'a, [Example]>, Targets)>,
}

impl Split<'_> {
    pub(super) fn dev(&self) -> Option<(&[Example], &Targets)> {
        self.dev.as_ref().map(|(examples, targets)| (&**examples, targets))
    }
}

impl<'a> TrainingSet<'a> {
    /// Without dev examples, a tenth of the others serves if there are enough.
    pub(super) fn split(&self, seed: u64, progress: &Progress) -> Result<Split<'a>> {
        let &Self { header, examples, targets, dev, .. } = self;
        if let Some(dev) = dev {
            let dev_targets = Targets::new(header.task, header.classes.clone(), dev)?;
            return Ok(Split {
                train: Cow::Borrowed(targets),
                dev: Some((header.standardized(dev, progress)?, dev_targets)),
            });
        }
        let folds = Folds::new(targets, examples, seed);
        if targets.groups.len() < MIN_GROUPS_FOR_DEV || folds.unit_count() < DEV_FOLDS {
            return Ok(Split { train: Cow::Borrowed(targets), dev: None });
        }
        let (train, dev) = folds.split(0, DEV_FOLDS);
        Ok(Split { train: Cow::Owned(train), dev: Some((examples.into(), dev)) })
    }
}

impl<'a> Folds<'a> {
    pub(super) fn new(targets: &'a Targets, examples: &[Example], seed: u64) -> Self {
        let mut units: IndexMap<Result<&str, usize>, Vec<&Vec<usize>>> = IndexMap::new();
        for group in &targets.groups {
            let first = &examples[group[0]];
            units
                .entry(first.group.as_deref().or(first.query.as_deref()).ok_or(group[0]))
                .or_default()
                .push(group);
        }
        let mut units: Vec<_> = units.into_values().collect();
        units.shuffle(&mut seeded(seed));
        if targets.task == Task::Classify {
            let mut counts = vec![0usize; targets.classes.len()];
            targets.items().for_each(|item| counts[targets.class(item)] += 1);
            // Stratified. A query goes with its rarest class, which is the one that a fold could miss.
            units.sort_by_cached_key(|unit| {
                unit.iter().map(|group| targets.class(group[0])).min_by_key(|&class| counts[class])
            });
        }
        Self { targets, units }
    }

    pub(super) fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// The targets that are outside `fold`, and those in it.
    pub(super) fn split(&self, fold: usize, folds: usize) -> (Targets, Targets) {
        let part = |inside: bool| {
            let dealt = self.units.iter().enumerate().filter(|(turn, _)| (turn % folds == fold) == inside);
            let mut groups: Vec<Vec<usize>> =
                dealt.flat_map(|(_, unit)| unit).map(|group| group.to_vec()).collect();
            groups.sort_unstable();
            Targets { groups, ..self.targets.clone() }
        };
        (part(false), part(true))
    }
}
