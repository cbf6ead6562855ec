//! Rules that choose an attachment from the inventory's counts alone.

use std::sync::Arc;

use treewise_core::Progress;
use treewise_core::format::container::Container;
use treewise_learn::learn::{Fitted, Learn, Loaded};

use super::inventory::Choice;
use super::scorer::{Header, ScoreForest, Scorer, Task};
use super::{History, Learner, Settings, WordForests};

/// Frequency, late closure or minimal attachment. Its name is all that there is to it.
pub(super) struct Baseline(Learner);

impl Learn<Settings> for Baseline {
    fn fit(_: &Settings, task: &Task<'_>, _: &Progress) -> Fitted<Settings> {
        Ok((Arc::new(Self(task.learner)), History::default()))
    }

    fn save(&self, _: &mut Container) {}

    fn load(_: &Container, (learner, ..): Header<'_>) -> Loaded<Settings> {
        Ok(Arc::new(Self(learner)))
    }
}

impl Scorer for Baseline {
    /// Scores each choice by the number of choices that the rule puts behind it.
    fn on<'a>(&'a self, forests: &'a WordForests<'_>) -> ScoreForest<'a> {
        let key = move |choice: &Choice| {
            let (path, count) = &forests.inventory.paths[choice.path];
            // The complement makes the smallest number the highest key.
            let (lowest, fewest) = (!choice.level as u64, !(path.inserted.len() + path.down.len()) as u64);
            match self.0 {
                Learner::LateClosure => [lowest, *count, 0],
                Learner::MinimalAttachment => [fewest, *count, lowest],
                _ => [*count, lowest, 0],
            }
        };
        Box::new(move |_, _, choices, scores| {
            let mut keys: Vec<_> = choices.iter().map(key).collect();
            keys.sort_unstable();
            scores.clear();
            scores
                .extend(choices.iter().map(key).map(|key| keys.partition_point(|rival| *rival < key) as f64));
            Ok(())
        })
    }
}
