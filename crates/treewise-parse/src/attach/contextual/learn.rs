//! The contextual model as one of the learners of attachment.

use std::sync::Arc;

use treewise_core::Progress;
use treewise_core::format::container::Container;
use treewise_learn::learn::{Fitted, Learn, Loaded};
use treewise_nn::log_linear::LogLinear;

use super::{Contextual, Features};
use crate::attach::scorer::{Header, ScoreForest, Scorer, Task, accuracies};
use crate::attach::{History, Settings, WordForests};

impl Learn<Settings> for Contextual {
    fn fit(settings: &Settings, task: &Task<'_>, progress: &Progress) -> Fitted<Settings> {
        let trained = settings.contextual.fit(&task.train, task.dev.as_ref(), progress)?;
        Ok((
            Arc::new(trained.model),
            History { dev_accuracy: accuracies(&trained.dev_curve), ..History::default() },
        ))
    }

    fn save(&self, container: &mut Container) {
        container.put_tensor("contextual", &[self.weights.as_slice().len()], self.weights.as_slice());
    }

    fn load(container: &Container, (_, settings, inventory): Header<'_>) -> Loaded<Settings> {
        let weights =
            LogLinear::from_weights(container.summands("contextual")?, 1).ok_or("its weights are missing")?;
        Ok(Arc::new(Self::new(&settings.contextual, inventory, weights)))
    }
}

impl Scorer for Contextual {
    fn on<'a>(&'a self, forests: &'a WordForests<'_>) -> ScoreForest<'a> {
        let mut features = Features::default();
        Box::new(move |index, _, choices, scores| {
            self.score(forests, index, choices, &mut features, scores);
            Ok(())
        })
    }
}
