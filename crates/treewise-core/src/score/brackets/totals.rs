//! The scores of many sentences together: in all, and for each label.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{SentenceScore, SentenceStatus, f1, harmonic_mean, share};
use crate::score::mean;
use crate::tree::Label;

/// Sums over the valid sentences, and percentages of them. One with nothing to count is 0.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BracketTotals {
    /// All sentences, valid or not.
    pub sentences: usize,
    /// Those with an error.
    pub errors: usize,
    /// Those without a parse.
    pub skipped: usize,
    /// The rest.
    pub valid: usize,
    /// The share of gold brackets that are matched.
    pub recall: f64,
    /// The share of test brackets that are matched.
    pub precision: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// F1 when the gold brackets of error, skipped and missing sentences count as missed.
    pub f1_with_failures: f64,
    /// The mean of each sentence's [own F1](SentenceScore::f1), which is 0 for those sentences.
    pub mean_sentence_f1: f64,
    /// The share of sentences in which every bracket of both trees is matched.
    pub exact: f64,
    /// Crossing brackets for each sentence: a mean, not a percentage.
    pub mean_crossing: f64,
    /// The share of sentences without a crossing bracket.
    pub no_crossing: f64,
    /// The share of sentences with two at most.
    pub two_or_less_crossing: f64,
    /// The share of words with the right tag.
    pub tagging_accuracy: f64,
    /// The brackets that both sides have.
    pub matched: usize,
    /// The brackets of the gold trees.
    pub gold_brackets: usize,
    /// The brackets of the test trees.
    pub test_brackets: usize,
    /// The test brackets that cross a gold one.
    pub crossing: usize,
    /// The words that are not deleted.
    pub words: usize,
    /// Those of them with the right tag.
    pub correct_tags: usize,
}

impl BracketTotals {
    /// Adds up `scores`.
    pub fn of<'a>(scores: impl IntoIterator<Item = &'a SentenceScore>) -> Self {
        Self::with_missing(scores.into_iter().collect(), Vec::new())
    }

    /// The `missing` sentences count only in the figures that count failures.
    pub(crate) fn with_missing(scores: Vec<&SentenceScore>, missing: Vec<&SentenceScore>) -> Self {
        let mean_sentence_f1 = mean(scores.iter().chain(&missing).filter_map(|score| score.f1));
        let (valid, failed): (Vec<_>, Vec<_>) = scores.into_iter().partition(|score| score.is_valid());
        let sum = |count: fn(&SentenceScore) -> usize| valid.iter().map(|score| count(score)).sum::<usize>();
        let share_where = |holds: fn(&SentenceScore) -> bool| {
            share(valid.iter().filter(|score| holds(score)).count(), valid.len())
        };
        let (matched, crossing) = (sum(|score| score.matched), sum(|score| score.crossing));
        let (gold, test) = (sum(|score| score.gold_brackets), sum(|score| score.test_brackets));
        let (words, correct_tags) = (sum(|score| score.words), sum(|score| score.correct_tags));
        let skipped = failed.iter().filter(|score| score.status == SentenceStatus::Skipped).count();
        let left_out: usize = failed.iter().chain(&missing).map(|score| score.gold.len()).sum();
        Self {
            sentences: valid.len() + failed.len(),
            errors: failed.len() - skipped,
            skipped,
            valid: valid.len(),
            recall: share(matched, gold),
            precision: share(matched, test),
            f1: f1(matched, gold, test),
            f1_with_failures: f1(matched, gold + left_out, test),
            mean_sentence_f1,
            exact: share_where(|score| score.matched == score.gold_brackets.max(score.test_brackets)),
            mean_crossing: crossing as f64 / valid.len().max(1) as f64,
            no_crossing: share_where(|score| score.crossing == 0),
            two_or_less_crossing: share_where(|score| score.crossing <= 2),
            tagging_accuracy: share(correct_tags, words),
            matched,
            gold_brackets: gold,
            test_brackets: test,
            crossing,
            words,
            correct_tags,
        }
    }
}

/// How the brackets with one label fared.
///
/// Each bracket counts under its own label, so the two numbers of matches differ where brackets
/// with different labels may match.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelTotals {
    /// The gold brackets with the label.
    pub gold_brackets: usize,
    /// The test brackets with the label.
    pub test_brackets: usize,
    /// The gold ones that are matched.
    pub gold_matched: usize,
    /// The test ones that are matched.
    pub test_matched: usize,
    /// The percentage of the gold ones that are matched.
    pub recall: f64,
    /// The percentage of the test ones that are matched.
    pub precision: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
}

impl LabelTotals {
    /// Adds up the valid sentences among `scores`, for each label without its function tags.
    pub fn by_label<'a>(scores: impl IntoIterator<Item = &'a SentenceScore>) -> BTreeMap<Label, Self> {
        let mut labels: FxHashMap<Label, Self> = FxHashMap::default();
        for score in scores.into_iter().filter(|score| score.is_valid()) {
            for bracket in &score.gold {
                let totals = labels.entry(bracket.label).or_default();
                totals.gold_brackets += 1;
                totals.gold_matched += usize::from(bracket.matched);
            }
            for bracket in &score.test {
                let totals = labels.entry(bracket.label).or_default();
                totals.test_brackets += 1;
                totals.test_matched += usize::from(bracket.matched);
            }
        }
        for totals in labels.values_mut() {
            totals.recall = share(totals.gold_matched, totals.gold_brackets);
            totals.precision = share(totals.test_matched, totals.test_brackets);
            totals.f1 = harmonic_mean(totals.precision, totals.recall);
        }
        labels.into_iter().collect()
    }
}
