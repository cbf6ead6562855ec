//! Reranking with the soft ramp loss (Gimpel and Smith). A candidate's score is a sum over its parts.

use treewise_core::tree::Forest;
use treewise_core::{Progress, Result};
use treewise_nn::softmax::softmax;

use super::{Objective, RecursiveNetwork, RecursiveSettings, Shape};
use crate::learn::CandidateList;

/// Keeps the untrained network's noise, summed over many parts, below the base scores. Saved models
/// depend on it.
const SCALE: f64 = 0.3;
/// Probability moves from the "fear" candidates, which lead when each unit of loss adds `FEAR` to a score,
/// to the "hope" candidates, which lead when it subtracts `HOPE`.
const FEAR: f64 = 1.0;
const HOPE: f64 = 10.0;

struct RampLoss<'a> {
    train: &'a [&'a CandidateList],
}

impl RecursiveSettings {
    #[doc(hidden)]
    pub fn fit_lists(&self, train: &[&CandidateList], progress: &Progress) -> Result<RecursiveNetwork> {
        let objective = RampLoss { train };
        Ok(self.fit_to(&objective, Shape::PREFERENCE, &train, progress)?.model)
    }
}

impl RecursiveNetwork {
    /// As [`CandidateList::utilities`], on the scale that it was trained for.
    pub fn judge(&self, list: &CandidateList) -> Result<Vec<f64>> {
        Ok(list.utilities(self)?.into_iter().map(|utility| SCALE * utility).collect())
    }
}

impl Objective for RampLoss<'_> {
    type Measure = ();

    fn differentiate(&self, index: usize, _: &Forest, outputs: &mut [f32]) {
        let list = self.train[index];
        let sums = list.sums(|part| SCALE * f64::from(outputs[part]));
        let scores: Vec<f64> = sums.zip(&list.base_scores).map(|(sum, base)| sum + base).collect();
        let probabilities = |factor: f64| {
            let shifted = scores.iter().zip(&list.losses).map(|(score, loss)| (score + factor * loss) as f32);
            let mut probabilities: Vec<f32> = shifted.collect();
            softmax(&mut probabilities);
            probabilities
        };
        let (fear, hope) = (probabilities(FEAR), probabilities(-HOPE));
        outputs.fill(0.0);
        for (candidate, (fear, hope)) in fear.iter().zip(hope).enumerate() {
            list.add_difference(candidate, fear - hope, outputs);
        }
    }
}
