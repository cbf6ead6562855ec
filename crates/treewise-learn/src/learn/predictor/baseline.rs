//! Refusing a network that does worse than a guess.

use treewise_core::score::is_clearly_negative;
use treewise_core::{Error, Progress, Result};

use super::header::Scale;
use super::losses::Loss;
use super::scorer::{Scorer, TrainingSet};
use super::targets::ordered_pairs;
use super::{Order, PredictorSettings, Task};
use crate::learn::first_highest;

impl TrainingSet<'_> {
    /// On the examples that it stopped early on, or else on those that it learnt from.
    pub(super) fn check_network(
        &self,
        settings: &PredictorSettings,
        network: &dyn Scorer,
        progress: &Progress,
    ) -> Result<()> {
        let split = self.split(settings.seed, progress)?;
        let (train, (examples, targets)) =
            (&*split.train, split.dev().unwrap_or((self.examples, &split.train)));
        let weights = train.weights(&settings.class_weights)?;
        let scale =
            Scale::of(train.items().filter(|_| train.task == Task::Regress).map(|item| train.values[item]));
        let mut masses = vec![0.0; train.classes.len()];
        for item in train.items().filter(|_| train.task == Task::Classify) {
            masses[train.class(item)] += weights[train.class(item)] * train.example_weights[item];
        }
        let commonest = first_highest(masses);
        let guess = Vec::from_iter(
            (0..train.classes.len().max(1))
                .map(|class| f32::from(train.task == Task::Classify && class == commonest)),
        );
        let loss = Loss { targets, order: settings.order, weights: &weights, scale };
        let chosen = Vec::from_iter(targets.items().map(|item| examples[item].clone()));
        let mut scores = network.scores(&chosen, progress)?.into_iter();
        let lead = |(group, items): (usize, &Vec<usize>)| {
            let outputs =
                scores.by_ref().take(items.len()).flatten().map(|score| scale.standardize(score) as f32);
            let grades = targets.grades(items, settings.order);
            let by_guessing = match (train.task, settings.order) {
                (Task::Rank, Order::Best) => 1.0 - grades.iter().sum::<f64>() / grades.len() as f64,
                (Task::Rank, _) => ordered_pairs(&grades).next().map_or(0.0, |_| 0.5),
                _ => loss.differentiate(group, &mut guess.clone()).mistakes,
            };
            by_guessing - loss.differentiate(group, &mut Vec::from_iter(outputs)).mistakes
        };
        if !is_clearly_negative(&Vec::from_iter(targets.groups.iter().enumerate().map(lead))) {
            return Ok(());
        }
        let guess = match train.task {
            Task::Classify => format!("always answering {}", train.classes[commonest]),
            Task::Regress => "always answering the mean".into(),
            Task::Rank => "a random order".into(),
        };
        Err(Error::Data(format!(
            "the network ends below the trivial baseline of {guess}, so there is no model; leave its epochs and learning rate at their defaults, or give it more data"
        )))
    }
}
