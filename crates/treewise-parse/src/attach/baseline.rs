//! Rules that choose an attachment from the inventory's counts alone.

use super::Inventory;
use super::inventory::Choice;

#[derive(Clone, Copy, Debug)]
pub(super) enum Baseline {
    Frequency,
    LateClosure,
    MinimalAttachment,
}

impl Baseline {
    /// Scores each choice by the number of choices that the rule puts behind it.
    pub(super) fn score(self, inventory: &Inventory, choices: &[Choice], scores: &mut Vec<f64>) {
        let key = |choice: &Choice| {
            let (path, count) = &inventory.paths[choice.path];
            let (lowest, fewest) = (!choice.level as u64, !(path.inserted.len() + path.down.len()) as u64);
            match self {
                Self::Frequency => [*count, lowest, 0],
                Self::LateClosure => [lowest, *count, 0],
                Self::MinimalAttachment => [fewest, *count, lowest],
            }
        };
        let mut keys: Vec<_> = choices.iter().map(key).collect();
        keys.sort_unstable();
        scores.clear();
        scores.extend(choices.iter().map(key).map(|own| keys.partition_point(|other| *other < own) as f64));
    }
}
