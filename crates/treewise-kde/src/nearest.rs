//! The pre-image among candidates: the tree nearest to the prediction.

use treewise_core::format::Sentence;
use treewise_core::tree::Tree;
use treewise_core::{Error, Result};

use super::Model;
use super::model::FirstStage;

/// Candidates whose distances differ by less tie, and the earlier one wins.
const TOLERANCE: f64 = 1e-9;

impl Model {
    /// The position of the candidate that is nearest to what is predicted for `sentence`, and the
    /// distance of each. The candidates should be prepared as the training trees were.
    ///
    /// A distance is squared and, under an output kernel, lacks the prediction's own length.
    pub fn nearest(&self, sentence: &Sentence, candidates: &[Tree]) -> Result<(usize, Vec<f64>)> {
        let input = self.input(sentence)?;
        let distances: Vec<f64> = match &self.first_stage {
            FirstStage::Counts { space: Some(space), .. } => space.distances(&input, candidates)?,
            FirstStage::Counts { outputs, regressor, .. } => {
                let estimate = self.estimate(outputs, regressor, &input)?;
                let distance = |tree: &Tree| {
                    let mut counts = vec![0.0; estimate.len()];
                    for (output, count) in outputs.counts(&self.parser, &self.settings.induction, tree)? {
                        counts[output] = count;
                    }
                    let within = |run: &std::ops::Range<usize>| {
                        // Probabilities become counts through the candidate's own uses of the nonterminal.
                        let draws = if self.is_softmax() { counts[run.clone()].iter().sum() } else { 1.0 };
                        run.clone()
                            .map(|output| (counts[output] - draws * estimate[output]).powi(2))
                            .sum::<f64>()
                    };
                    Ok(outputs.runs.iter().map(within).sum())
                };
                candidates.iter().map(distance).collect::<Result<_>>()?
            }
            _ => return Err(Error::Data("an anchored model has no distance between trees".into())),
        };
        let least = distances.iter().copied().fold(f64::INFINITY, f64::min);
        let nearest =
            distances.iter().position(|&distance| distance <= least + TOLERANCE * (1.0 + least.abs()));
        Ok((nearest.ok_or_else(|| Error::Data("there are no candidates".into()))?, distances))
    }
}
