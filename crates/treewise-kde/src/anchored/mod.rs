//! The anchored variant: where a rule applies, and not only how often.
//!
//! A logistic model gives the odds that a label covers a span, from the k-grams at known distances
//! from its two ends. The odds multiply the rules of that label over that span. As there are millions
//! of spans, the kernel is used through its explicit features, with the hashing trick.

mod features;
mod odds;
mod train;

use features::Features;
use indexmap::IndexSet;
use odds::{Labels, log_odds};
use rustc_hash::FxHashMap;
use treewise_core::format::Sentence;
use treewise_core::format::container::{Container, Damage};
use treewise_core::tree::Label;
use treewise_core::{Error, Result};
use treewise_grammar::{Grammar, Parser, RuleScores, Symbol};
use treewise_nn::log_linear::LogLinear;

/// The scores of all spans must fit in memory beside the chart.
const MAX_SCORES: usize = 40_000_000;

pub(super) struct Anchored {
    labels: Labels,
    model: LogLinear,
    /// Whether words are hashed in NFC. The first models hashed them as they were written.
    composes: bool,
}

impl Anchored {
    /// Adds the odds of each span to `scores`.
    pub(super) fn scores(
        &self,
        parser: &Parser,
        sentence: &Sentence,
        scores: RuleScores,
    ) -> Result<RuleScores> {
        let (words, width) = (sentence.words().len(), self.labels.width());
        if words * words / 2 * width > MAX_SCORES {
            return Err(Error::Data(format!("{words} words are too many for an anchored model")));
        }
        let odds = log_odds(&self.model, &Features::new(parser, sentence, self.composes), &self.labels);
        let mut rows = odds.chunks(width);
        Ok(scores.with_spans(self.labels.group_of_rule.clone(), words, |_, logs| {
            logs.iter_mut().zip(rows.next().unwrap_or_default()).for_each(|(log, &odds)| *log = odds.into());
        }))
    }

    pub(super) fn store(&self, container: &mut Container) {
        container.put_field("composes", &self.composes);
        container.put_tensor("spans", &[self.model.rows, self.labels.width()], &self.model.weights);
    }

    pub(super) fn restore(container: &Container, grammar: &Grammar) -> Result<Self, Damage> {
        let labels = Labels::of(grammar);
        let weights = LogLinear::from_weights(container.summands("spans")?, labels.width());
        let composes = container.field("composes").unwrap_or(false);
        Ok(Self { composes, model: weights.ok_or("its spans do not match its grammar")?, labels })
    }
}

/// The rules' probabilities to a `power`. Odds above 1 would make it pay to go round a cycle of unary
/// rules for ever, so each cycle loses its least probable rule.
pub(super) fn tempered_weights(grammar: &Grammar, power: Option<f64>) -> Vec<f64> {
    let rules = grammar.rules();
    let mut weights: Vec<f64> =
        rules.iter().map(|rule| rule.probability.powf(power.unwrap_or(1.0))).collect();
    let child_of = |rule: usize| match rules[rule].right[..] {
        [Symbol::Nonterminal(child)] => Some((rule, child)),
        _ => None,
    };
    let mut unary: Vec<(usize, Label)> = (0..rules.len()).filter_map(child_of).collect();
    unary.sort_by(|first, second| rules[second.0].probability.total_cmp(&rules[first.0].probability));
    let mut kept: FxHashMap<Label, Vec<Label>> = FxHashMap::default();
    for (rule, child) in unary {
        // The unary closure of the child under the rules kept so far, breadth first.
        let (mut reached, mut next) = (IndexSet::from([child]), 0);
        while let Some(&label) = reached.get_index(next) {
            reached.extend(kept.get(&label).into_iter().flatten().copied());
            next += 1;
        }
        if reached.contains(&rules[rule].left) {
            weights[rule] = 0.0;
        } else {
            kept.entry(rules[rule].left).or_default().push(child);
        }
    }
    weights
}
