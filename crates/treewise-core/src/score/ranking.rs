//! Where the right candidate stands among its rivals.

use std::iter::Sum;
use std::ops::Add;

/// The gold candidate's place in one forest. A rival that ties with it counts as ahead of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    /// How many rivals score at least as high as the gold candidate.
    pub rivals_ahead: usize,
    /// The first of the best rivals, if it is ahead.
    pub winner: Option<usize>,
}

impl Standing {
    pub fn new(scores: &[f64], gold: usize) -> Self {
        let margin = tie_margin(scores);
        let mut standing = Self { rivals_ahead: 0, winner: None };
        for (rival, &score) in scores.iter().enumerate() {
            if rival != gold && score >= scores[gold] - margin {
                standing.rivals_ahead += 1;
                if standing.winner.is_none_or(|winner| score > scores[winner] + margin) {
                    standing.winner = Some(rival);
                }
            }
        }
        standing
    }

    /// Whether the gold candidate alone comes first.
    pub fn is_correct(self) -> bool {
        self.rivals_ahead == 0
    }
}

/// Scores this close are equal but for rounding, which must not decide a tie.
pub fn tie_margin(scores: &[f64]) -> f64 {
    1e-12 * scores.iter().fold(0.0, |max, score| score.abs().max(max))
}

/// A count of right answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub correct: usize,
    pub total: usize,
}

impl Tally {
    pub fn one(correct: bool) -> Self {
        Self { correct: usize::from(correct), total: 1 }
    }

    /// The percentage of right answers, if there were any answers.
    pub fn accuracy(self) -> Option<f64> {
        percent(self.correct, self.total)
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { correct: self.correct + other.correct, total: self.total + other.total }
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), Add::add)
    }
}

pub fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}

/// A percentage, or 0 with nothing to count.
pub fn share(part: usize, whole: usize) -> f64 {
    percent(part, whole).unwrap_or_default()
}
