//! What a report shows of a run beyond its figures.

use std::collections::BTreeMap;

use treewise_core::score::{BracketTotals, LabelTotals, SentenceScore};
use treewise_core::tree::{Label, Tree};
use treewise_core::{Progress, Result};

use super::{Model, Settings};

const MISTAKES_KEPT: usize = 6;
/// Sentences are grouped by length in steps of this many words.
const LENGTH_STEP: usize = 5;
/// A learning curve trains on every eighth tree, on every fourth and on every second.
const STRIDES: [usize; 3] = [8, 4, 2];

/// A test sentence, and what a model made of it.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub gold: Tree,
    pub chosen: Tree,
    pub(super) is_parsed: bool,
}

pub(super) type Scored = Vec<(SentenceScore, Attempt)>;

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
    pub(super) fn new(scored: &Scored, settings: &Settings, by_training_size: Vec<(usize, f64)>) -> Self {
        let mut lengths: BTreeMap<usize, Vec<&SentenceScore>> = BTreeMap::new();
        for (score, _) in scored {
            lengths.entry(score.length.next_multiple_of(LENGTH_STEP)).or_default().push(score);
        }
        let wrong = |score: &SentenceScore| score.gold_brackets + score.test_brackets - 2 * score.matched;
        let errors = scored.iter().filter(|(score, attempt)| attempt.is_parsed && wrong(score) > 0);
        let mut errors: Vec<_> = errors.map(|error| (BracketTotals::of([&error.0]).f1, error)).collect();
        errors.sort_by(|(first_f1, first), (second_f1, second)| {
            first_f1.total_cmp(second_f1).then(wrong(&second.0).cmp(&wrong(&first.0)))
        });
        let rules = settings.bracket_rules();
        let mistake = |(f1, (score, attempt)): (f64, &(SentenceScore, Attempt))| Mistake {
            attempt: attempt.clone(),
            f1,
            unmatched: [(&attempt.gold, &score.gold), (&attempt.chosen, &score.test)]
                .map(|(tree, brackets)| rules.unmatched_nodes(tree, brackets)),
        };
        Self {
            by_training_size,
            by_length: lengths
                .into_iter()
                .map(|(length, scores)| (length, BracketTotals::of(scores).f1))
                .collect(),
            by_label: LabelTotals::by_label(scored.iter().map(|(score, _)| score)),
            mistakes: errors.into_iter().take(MISTAKES_KEPT).map(mistake).collect(),
        }
    }
}

/// The F1 of models that learn from nested parts of each split's training trees, and then that of
/// `scored`, which came from all of them.
pub(super) fn learning_curve(
    splits: &[(&[Tree], &[Tree])],
    scored: &Scored,
    train: impl Fn(&[Tree]) -> Result<Model>,
    progress: &Progress,
) -> Result<Vec<(usize, f64)>> {
    let f1 = |scored: &Scored| BracketTotals::of(scored.iter().map(|(score, _)| score)).f1;
    let (whole, mut curve) = (splits.first().map_or(0, |(trees, _)| trees.len()), Vec::new());
    for stride in STRIDES.into_iter().filter(|stride| whole >= 2 * stride) {
        let mut of_part = Vec::new();
        for (trees, test) in splits {
            let model = train(&trees.iter().step_by(stride).cloned().collect::<Vec<_>>())?;
            progress.plan(test.len());
            of_part.extend(model.score(test, progress)?);
        }
        curve.push((whole.div_ceil(stride), f1(&of_part)));
    }
    curve.push((whole, f1(scored)));
    Ok(curve)
}
