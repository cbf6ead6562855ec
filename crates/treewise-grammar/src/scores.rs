//! Scores of rules that depend on the sentence, and on the span.

use std::ops::Range;
use std::sync::Arc;

use crate::Grammar;
use crate::chart::Semiring;

/// What the rules count for in one sentence. By default, their probabilities in the grammar.
///
/// The scores around a cycle of unary rules must multiply to less than 1.
#[derive(Clone, Debug, Default)]
pub struct RuleScores {
    pub(super) weights: RuleWeights,
    pub(super) spans: Option<SpanScores>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum RuleWeights {
    /// Those of the grammar.
    #[default]
    Probabilities,
    Plain(Vec<f64>),
    Logs(Vec<f64>),
}

impl RuleWeights {
    pub(crate) fn of_rules<S: Semiring>(&self, grammar: &Grammar) -> impl Iterator<Item = S> {
        grammar.rules.iter().enumerate().map(move |(number, rule)| match self {
            Self::Probabilities => S::from_weight(rule.probability),
            Self::Plain(weights) => S::from_weight(weights[number]),
            Self::Logs(logs) => S::from_log(logs[number]),
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct SpanScores {
    pub(super) group_of_rule: Arc<[Option<u32>]>,
    pub(super) groups: usize,
    pub(super) words: usize,
    /// By start, end and group.
    logs: Vec<f64>,
}

/// Every span of one or more words, in the order of their starts and then of their ends.
pub fn spans(words: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..words).flat_map(move |start| (start + 1..words + 1).map(move |end| start..end))
}

/// Where a span comes among [`spans`]: its index in a packed triangular matrix.
pub fn span_position(span: Range<usize>, words: usize) -> usize {
    span.start * (2 * words + 1 - span.start) / 2 + span.len() - 1
}

impl RuleScores {
    /// A weight from 0 for each rule, in place of its probability.
    pub fn new(weights: Vec<f64>) -> Self {
        Self { weights: RuleWeights::Plain(weights), spans: None }
    }

    /// The same from the natural logs of the weights, which may then be too small for an `f64`.
    pub fn from_logs(logs: Vec<f64>) -> Self {
        Self { weights: RuleWeights::Logs(logs), spans: None }
    }

    /// Whether an `f64` would lose a rule's weight.
    pub(super) fn underflows(&self) -> bool {
        let is_lost = |&log: &f64| log.is_finite() && log < f64::MIN_POSITIVE.ln();
        matches!(&self.weights, RuleWeights::Logs(logs) if logs.iter().any(is_lost))
    }

    /// Also multiplies the weights by factors that depend on the words that a rule covers.
    ///
    /// Rules may share their factors: `group_of_rule` gives each a group, or none. For each span of
    /// one or more of the sentence's `words`, `fill` sets the natural log of each group's factor.
    #[must_use]
    pub fn with_spans(
        mut self,
        group_of_rule: Arc<[Option<u32>]>,
        words: usize,
        mut fill: impl FnMut(Range<usize>, &mut [f64]),
    ) -> Self {
        let groups = group_of_rule.iter().flatten().max().map_or(0, |&last| last as usize + 1);
        let mut logs = vec![0.0; words * (words + 1) / 2 * groups];
        spans(words).zip(logs.chunks_mut(groups.max(1))).for_each(|(span, logs)| fill(span, logs));
        self.spans = Some(SpanScores { group_of_rule, groups, words, logs });
        self
    }

    /// Why these scores do not suit a grammar of so many `rules` and a sentence of so many `words`.
    pub(super) fn mismatch(&self, rules: usize, words: usize) -> Option<&'static str> {
        let is_weight = |weight: &f64| (0.0..f64::INFINITY).contains(weight);
        let are_sound = match &self.weights {
            RuleWeights::Probabilities => true,
            RuleWeights::Plain(all) => all.len() == rules && all.iter().all(is_weight),
            RuleWeights::Logs(all) => all.len() == rules && all.iter().all(|&log| log < f64::INFINITY),
        };
        if !are_sound {
            return Some("the scores are not one finite number from 0 for each rule");
        }
        let spans = self.spans.as_ref()?;
        if spans.group_of_rule.len() != rules || spans.words != words {
            return Some("the scores of spans are for another grammar or sentence");
        }
        (!spans.logs.iter().all(|&log| log < f64::INFINITY))
            .then_some("a span's score is infinite or undefined")
    }
}

impl SpanScores {
    /// The log factor of each group.
    pub(super) fn logs(&self, start: usize, end: usize) -> &[f64] {
        let earlier = span_position(start..end, self.words);
        &self.logs[earlier * self.groups..][..self.groups]
    }

    /// That of one rule, unless it is in no group or covers no word.
    #[inline]
    pub(super) fn log_of(&self, rule: u32, start: usize, end: usize) -> Option<f64> {
        self.group(rule).filter(|_| start < end).map(|group| self.logs(start, end)[group as usize])
    }

    /// The number past the last rule stands for no rule.
    #[inline]
    pub(super) fn group(&self, rule: u32) -> Option<u32> {
        self.group_of_rule.get(rule as usize).copied().flatten()
    }
}
