//! Dealing examples into folds, for cross-validation and for early stopping.

use indexmap::IndexMap;
use rand::seq::SliceRandom;
use treewise_core::example::Example;
use treewise_core::numeric::seeded;

use super::{Targets, Task};

/// The units that a split keeps whole, in the order in which they are dealt: each query, whatever the task,
/// and each example that has none.
pub(super) struct Folds<'a> {
    targets: &'a Targets,
    units: Vec<Vec<&'a Vec<usize>>>,
}

impl<'a> Folds<'a> {
    pub(super) fn new(targets: &'a Targets, examples: &[Example], seed: u64) -> Self {
        let mut units: IndexMap<Result<&str, usize>, Vec<&Vec<usize>>> = IndexMap::new();
        for group in &targets.groups {
            units.entry(examples[group[0]].query.as_deref().ok_or(group[0])).or_default().push(group);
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
