//! Early stopping on a dev score.

/// Past the planned epochs, a smaller gain in a share of errors is no reason to go on.
const MIN_GAIN: f64 = 2e-4;

/// How long a training runs.
#[derive(Clone, Copy, Debug)]
pub struct Duration {
    /// No plateau ends it before so many epochs.
    pub at_least: usize,
    pub planned: usize,
    /// Whether it ends there even while it is improving.
    pub is_capped: bool,
    /// It ends after so many epochs without a higher score.
    pub patience: usize,
}

/// Counts epochs, and says when to end.
pub struct EarlyStopping {
    duration: Duration,
    /// The epochs so far.
    pub epochs: usize,
    /// The highest score, and the last that was a clear gain. Each has its epoch, which is 0 for the baseline.
    best: (Option<f64>, usize),
    gained: (Option<f64>, usize),
}

impl EarlyStopping {
    /// `baseline` is the score before training, if the starting model may be kept.
    pub fn new(duration: Duration, baseline: Option<f64>) -> Self {
        Self { duration, epochs: 0, best: (baseline, 0), gained: (baseline, 0) }
    }

    pub fn is_finished(&self) -> bool {
        let Duration { at_least, planned, is_capped, patience } = self.duration;
        match self.epochs < planned {
            true => self.epochs >= at_least.max(self.best.1 + patience),
            false => is_capped || self.epochs >= self.gained.1 + patience,
        }
    }

    /// Without a dev set: whether the epoch that is ending needs a score on the training data, to [`note`](Self::note).
    pub fn is_near_the_end(&self) -> bool {
        !self.duration.is_capped && self.epochs + 1 + self.duration.patience >= self.duration.planned
    }

    /// Takes a score of the epoch that is ending as a sign of progress alone.
    pub fn note(&mut self, score: f64) {
        if self.gained.0.is_none_or(|last| score > last + MIN_GAIN) {
            self.gained = (Some(score), self.epochs + 1);
        }
    }

    /// Ends an epoch, and says whether to keep its model. Without a dev set the latest is always kept.
    pub fn record(&mut self, score: Option<f64>) -> bool {
        score.into_iter().for_each(|score| self.note(score));
        self.epochs += 1;
        let is_best = score.is_none() || score > self.best.0;
        if is_best {
            self.best = (score, self.epochs);
        }
        is_best
    }

    /// The planned epochs that are still to come.
    pub fn remaining(&self) -> usize {
        self.duration.planned.saturating_sub(self.epochs)
    }
}
