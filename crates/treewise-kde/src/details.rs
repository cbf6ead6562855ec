//! What a report shows of a run beyond its figures.

use std::collections::BTreeMap;

use treewise_core::score::{BracketTotals, LabelTotals, SentenceScore};
use treewise_core::tree::{Label, Tree};

use super::Settings;

const MAX_MISTAKES: usize = 6;
/// Sentences are grouped by length in steps of this many words.
const LENGTH_STEP: usize = 5;

/// A test sentence, and what a model made of it.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub gold: Tree,
    pub chosen: Tree,
    pub(super) score: SentenceScore,
    pub(super) is_parsed: bool,
}

pub(super) fn f1_of<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> f64 {
    BracketTotals::of(attempts.into_iter().map(|attempt| &attempt.score)).f1
}

#[derive(Clone, Debug)]
pub struct Mistake {
    pub attempt: Attempt,
    pub f1: f64,
    /// The nodes of the gold tree, and of the chosen one, whose brackets the other lacks.
    pub unmatched: [Vec<usize>; 2],
}

#[derive(Clone, Debug)]
pub struct Details {
    /// Training sentences and F1, from the fewest up.
    pub by_training_size: Vec<(usize, f64)>,
    /// The most words of a group of sentences, and its F1.
    pub by_length: Vec<(usize, f64)>,
    pub by_label: BTreeMap<Label, LabelTotals>,
    /// The parses with the lowest F1.
    pub mistakes: Vec<Mistake>,
}

impl Details {
    pub(super) fn new(
        attempts: &[Attempt],
        settings: &Settings,
        by_training_size: Vec<(usize, f64)>,
    ) -> Self {
        let mut lengths: BTreeMap<usize, Vec<&Attempt>> = BTreeMap::new();
        for attempt in attempts {
            lengths.entry(attempt.score.length.next_multiple_of(LENGTH_STEP)).or_default().push(attempt);
        }
        let wrong =
            |Attempt { score, .. }: &Attempt| score.gold_brackets + score.test_brackets - 2 * score.matched;
        let errors = attempts.iter().filter(|attempt| attempt.is_parsed && wrong(attempt) > 0);
        let mut errors: Vec<_> = errors.map(|attempt| (f1_of([attempt]), attempt)).collect();
        errors
            .sort_by(|first, second| first.0.total_cmp(&second.0).then(wrong(second.1).cmp(&wrong(first.1))));
        let rules = settings.bracket_rules();
        let mistake = |(f1, attempt): (f64, &Attempt)| {
            let unmatched = rules.unmatched_nodes(&attempt.gold, &attempt.chosen);
            Mistake { attempt: attempt.clone(), f1, unmatched }
        };
        Self {
            by_training_size,
            by_length: lengths.into_iter().map(|(length, group)| (length, f1_of(group))).collect(),
            by_label: LabelTotals::by_label(attempts.iter().map(|attempt| &attempt.score)),
            mistakes: errors.into_iter().take(MAX_MISTAKES).map(mistake).collect(),
        }
    }
}
