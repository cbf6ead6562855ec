//! Early stopping on a dev score.

/// Counts epochs, and ends the training after `patience` of them without a higher score.
pub struct EarlyStopping {
    max_epochs: usize,
    patience: usize,
    best_score: Option<f64>,
    /// The epochs so far.
    pub epochs: usize,
    /// Counted from 1; 0 until an epoch beats the baseline.
    best_epoch: usize,
}

impl EarlyStopping {
    /// `baseline` is the score before training, if the starting model may be kept.
    pub fn new(max_epochs: usize, patience: usize, baseline: Option<f64>) -> Self {
        Self { max_epochs, patience, best_score: baseline, epochs: 0, best_epoch: 0 }
    }

    pub fn is_finished(&self) -> bool {
        self.epochs >= self.max_epochs.min(self.best_epoch + self.patience)
    }

    /// Ends an epoch, and says whether to keep its model. Without a dev set the latest is always kept.
    pub fn record(&mut self, score: Option<f64>) -> bool {
        self.epochs += 1;
        let is_best = score.is_none() || score > self.best_score;
        if is_best {
            (self.best_score, self.best_epoch) = (score, self.epochs);
        }
        is_best
    }
}
