//! The network on contests: a softmax over the candidates, whose scores are sums over their parts.

use treewise_core::tree::Forest;
use treewise_core::{Progress, Result};

use super::{Objective, RecursiveNetwork, RecursiveSettings, Shape, softmax};
use crate::learn::{CandidateList, Forests};

/// Keeps the untrained network's noise, summed over many parts, below the head starts. Saved models
/// depend on it.
const SCALE: f64 = 0.3;
/// Probability moves from the candidates that lead when each unit of loss earns `MARGIN`, to those that
/// lead when it costs `HOPE`.
const MARGIN: f64 = 1.0;
const HOPE: f64 = 10.0;

struct LeastLoss<'a> {
    train: &'a [&'a CandidateList],
}

impl RecursiveSettings {
    pub fn fit_lists(&self, train: &[&CandidateList], progress: &Progress) -> Result<RecursiveNetwork> {
        let objective = LeastLoss { train };
        Ok(self.fit_to(&objective, Shape::PREFERENCE, &objective, progress)?.model)
    }
}

impl RecursiveNetwork {
    /// As [`CandidateList::utilities`], on the scale that it was trained for.
    pub fn judge(&self, contest: &CandidateList) -> Result<Vec<f64>> {
        Ok(contest.utilities(self)?.into_iter().map(|utility| SCALE * utility).collect())
    }
}

impl Forests for LeastLoss<'_> {
    fn count(&self) -> usize {
        self.train.len()
    }

    fn forest<'a>(&'a self, index: usize, _: &'a mut Forest) -> &'a Forest {
        &self.train[index].parts
    }
}

impl Objective for LeastLoss<'_> {
    type Measure = f64;

    fn can_teach(&self, _: &Forest) -> bool {
        true
    }

    fn differentiate(&self, index: usize, _: &Forest, outputs: &mut [f32]) {
        let contest = self.train[index];
        let sums = contest.sums(|part| SCALE * f64::from(outputs[part]));
        let scores: Vec<f64> = sums.zip(&contest.base_scores).map(|(sum, start)| sum + start).collect();
        let shares = |factor: f64| {
            let shifted =
                scores.iter().zip(&contest.losses).map(|(score, loss)| (score + factor * loss) as f32);
            let mut shares: Vec<f32> = shifted.collect();
            softmax(&mut shares);
            shares
        };
        let (feared, hoped) = (shares(MARGIN), shares(-HOPE));
        outputs.fill(0.0);
        for (candidate, (feared, hoped)) in feared.iter().zip(hoped).enumerate() {
            contest.add_difference(candidate, feared - hoped, outputs);
        }
    }

    fn dev_size(&self) -> usize {
        0
    }

    fn measure(&self, _: &RecursiveNetwork, _: &Progress) -> Result<f64> {
        Ok(0.0)
    }

    fn merit(measure: f64) -> f64 {
        measure
    }
}
