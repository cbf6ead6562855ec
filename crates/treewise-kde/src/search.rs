//! A grid search that goes on while the edge of its grid is best.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use treewise_core::Result;

/// One value for each setting that is chosen; those of other estimators are absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    /// The paper's μ.
    pub penalty: Option<f64>,
    /// The power of the grammar's probabilities.
    pub grammar_weight: Option<f64>,
    /// Whether the rules keep the grammar's own probabilities, since no prediction did as well.
    #[serde(default)]
    pub grammar_alone: bool,
}

impl Choice {
    pub(super) const GRAMMAR_ALONE: Self = Self { penalty: None, grammar_weight: None, grammar_alone: true };
}

/// How well a choice did on the held-out examples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub choice: Choice,
    /// Of the brackets, or of the k-grams of strings; in percent.
    pub f1: f64,
    /// The percentage that were wholly right.
    pub exact: f64,
}

/// All the values that a search may reach, in rising order, and the positions of those that it starts with.
pub(super) type Ladder = (&'static [f64], Range<usize>);

/// The choices of one setting.
pub(super) struct Grid {
    choices: Vec<Choice>,
    /// The positions of those that are tried.
    tried: Range<usize>,
    /// A tie goes to the choice that is nearest to this position.
    first: usize,
    pub(super) with_grammar_alone: bool,
}

/// What a search does with the parts of its data.
pub(super) trait Judge {
    /// What all choices share.
    type Trained;
    type Score;

    fn parts(&self) -> usize;
    fn train(&self, part: usize) -> Result<Self::Trained>;
    /// A score for each held-out example of the part.
    fn score(&self, trained: &Self::Trained, part: usize, choice: Choice) -> Result<Vec<Self::Score>>;
    /// F1 and exact match.
    fn totals(scores: &[&Self::Score]) -> [f64; 2];
}

/// The outcome of [`Grid::search`].
pub(super) struct Found<T> {
    pub(super) chosen: Choice,
    pub(super) trials: Vec<Trial>,
    pub(super) held_out: usize,
    /// Of the part that was scored last.
    pub(super) trained: Option<T>,
}

impl Grid {
    /// Just the `given` values, or else a search along the ladder.
    pub(super) fn new(given: Option<&[f64]>, (values, start): Ladder, choice: fn(f64) -> Choice) -> Self {
        let (values, tried) = given.map_or((values, start), |given| (given, 0..given.len()));
        let choices = values.iter().copied().map(choice).collect();
        Self { choices, first: tried.start, tried, with_grammar_alone: false }
    }

    pub(super) fn has_one_choice(&self) -> bool {
        self.choices.len() == 1
    }

    /// Only one part is trained at a time. A choice that is added late has the earlier parts trained again.
    pub(super) fn search<J: Judge>(mut self, judge: &J) -> Result<Found<J::Trained>> {
        // By choice and by part; the grammar alone comes last.
        let of_parts = |_| (0..judge.parts()).map(|_| None).collect();
        let mut scores: Vec<Vec<Option<Vec<J::Score>>>> = (0..=self.choices.len()).map(of_parts).collect();
        let (mut trials, mut held_out, mut last) = (Vec::new(), 0, None);
        while let Some(part) =
            (0..judge.parts()).find(|&part| self.wanted().any(|(index, _)| scores[index][part].is_none()))
        {
            drop(last.take());
            let trained = last.insert(judge.train(part)?);
            loop {
                for (index, choice) in self.wanted() {
                    if scores[index][part].is_none() {
                        scores[index][part] = Some(judge.score(trained, part, choice)?);
                    }
                }
                let is_common = |part: &usize| self.wanted().all(|(index, _)| scores[index][*part].is_some());
                let trial = |(index, choice): (usize, Choice)| {
                    let parts = (0..judge.parts()).filter(is_common);
                    let all: Vec<_> = parts.flat_map(|part| scores[index][part].iter().flatten()).collect();
                    let [f1, exact] = J::totals(&all);
                    held_out = all.len();
                    Trial { choice, f1, exact }
                };
                trials = self.wanted().map(trial).collect();
                if !self.widen(&trials) {
                    break;
                }
            }
        }
        Ok(Found { chosen: self.best(&trials), trials, held_out, trained: last })
    }

    fn wanted(&self) -> impl Iterator<Item = (usize, Choice)> {
        let alone = self.with_grammar_alone.then_some((self.choices.len(), Choice::GRAMMAR_ALONE));
        self.tried.clone().map(|index| (index, self.choices[index])).chain(alone)
    }

    /// Goes one step past an edge that is best, unless it has gained nothing in two steps. The grammar alone
    /// lies beyond the upper edge.
    fn widen(&mut self, trials: &[Trial]) -> bool {
        let all: Vec<f64> = trials.iter().map(|trial| trial.f1).collect();
        let (f1s, alone) = all.split_at(self.tried.len());
        let best = f1s.iter().copied().fold(0.0, f64::max);
        let is_flat = |three: Option<&[f64; 3]>| three.is_some_and(|[a, b, c]| a == b && b == c);
        let rises = f1s.last() == Some(&best) || alone.iter().any(|&alone| alone > best);
        if best >= 100.0 {
            return false;
        } else if rises && !is_flat(f1s.last_chunk()) && self.tried.end < self.choices.len() {
            self.tried.end += 1;
        } else if f1s.first() == Some(&best) && !is_flat(f1s.first_chunk()) && self.tried.start > 0 {
            self.tried.start -= 1;
        }
        self.tried.len() > f1s.len()
    }

    /// The grammar alone must do better than all others. It keeps the best penalty, since the distance
    /// between trees still needs a regression.
    fn best(&self, trials: &[Trial]) -> Choice {
        let mut ranked: Vec<_> = trials.iter().zip(self.tried.clone()).collect();
        ranked.sort_by_key(|(_, index)| index.abs_diff(self.first));
        let best = ranked
            .iter()
            .map(|(trial, _)| trial)
            .rev()
            .max_by(|first, second| first.f1.total_cmp(&second.f1));
        match (best, trials.get(self.tried.len())) {
            (Some(best), Some(alone)) if alone.f1 > best.f1 => {
                Choice { penalty: best.choice.penalty, ..alone.choice }
            }
            (Some(best), _) => best.choice,
            (None, _) => self.choices[self.first],
        }
    }
}
