//! What all preference learners share: forests in, a utility out.

use treewise_core::score::{Standing, Tally};
use treewise_core::tree::Forest;
use treewise_core::{Error, Progress, Result, parallel};

/// A list of forests that need not all be in memory.
pub trait Forests: Sync {
    /// The number of forests.
    fn count(&self) -> usize;

    /// The forest at `index`: a stored one, or one built in `buffer`.
    fn forest<'a>(&'a self, index: usize, buffer: &'a mut Forest) -> &'a Forest;
}

impl Forests for Vec<Forest> {
    fn count(&self) -> usize {
        self.len()
    }

    fn forest<'a>(&'a self, index: usize, _: &'a mut Forest) -> &'a Forest {
        &self[index]
    }
}

/// Gives each tree of a forest a score; the highest is preferred.
pub trait Utility: Sync {
    /// Working memory, kept from one forest to the next.
    type Scratch: Default;

    /// Replaces `scores` with one finite score for each candidate.
    fn score_into(&self, forest: &Forest, scratch: &mut Self::Scratch, scores: &mut Vec<f64>) -> Result<()>;

    /// One finite score for each candidate.
    fn scores(&self, forest: &Forest) -> Result<Vec<f64>> {
        let mut scores = Vec::new();
        self.score_into(forest, &mut Self::Scratch::default(), &mut scores)?;
        Ok(scores)
    }
}

/// A fitted model, and how it fared on the dev forests.
#[derive(Clone, Debug)]
pub struct Trained<Model, Measure = Tally> {
    /// The model.
    pub model: Model,
    /// The dev result after each epoch; empty without dev forests.
    pub dev_curve: Vec<Measure>,
    /// The epoch that `model` comes from, counted from 1; 0 if no epoch improved on the start.
    pub kept_epoch: usize,
}

/// How often `utility` puts the gold candidate alone first, among the forests that hold it.
pub fn accuracy(utility: &impl Utility, forests: &dyn Forests, progress: &Progress) -> Result<Tally> {
    const CHUNK: usize = 256;
    let count_chunk = |chunk: usize| {
        let (mut buffer, mut scratch, mut scores) = Default::default();
        let indices = chunk * CHUNK..forests.count().min((chunk + 1) * CHUNK);
        progress.advance(indices.len())?;
        let mut tally = Tally::default();
        for index in indices {
            let forest = forests.forest(index, &mut buffer);
            if let Some(gold) = forest.gold() {
                utility.score_into(forest, &mut scratch, &mut scores)?;
                if scores.len() != forest.candidates().len() || !scores.iter().all(|score| score.is_finite())
                {
                    let cause = format!("forest {index} did not get one finite score for each candidate");
                    return Err(Error::Data(cause));
                }
                tally = tally + Tally::one(Standing::new(&scores, gold).is_correct());
            }
        }
        Ok(tally)
    };
    Ok(parallel::try_map(0..forests.count().div_ceil(CHUNK), count_chunk)?.into_iter().sum())
}

/// The gold candidate of an informative forest, which is one that also holds a rival.
pub(super) fn contested_gold(forest: &Forest) -> Option<usize> {
    forest.gold().filter(|_| forest.candidates().len() > 1)
}
