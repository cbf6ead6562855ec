//! The anchored variant: where a rule applies, and not only how often.
//!
//! A logistic model gives the odds that a label covers a span, from the k-grams at known distances
//! from its two ends. The odds multiply the rules of that label over that span. As there are millions
//! of spans, the kernel is used through its explicit features, with the hashing trick.
//!
//! Odds may pass 1, so each cycle of unary rules loses its least probable rule. A sentence that then has no
//! parse is parsed with all the rules, and without odds for those on a cycle.

mod features;
mod odds;
mod tempered;
mod train;

use features::Features;
use odds::{Labels, log_odds};
pub(super) use tempered::{Cycles, Tempered};
use treewise_core::format::Sentence;
use treewise_core::format::container::{Container, Damage};
use treewise_core::memory::{Claim, Shortage};
use treewise_core::{Error, Result};
use treewise_grammar::{Grammar, Parser, RuleScores};
use treewise_nn::log_linear::LogLinear;

/// A label's odds over a span as `f32` and as `f64`, and as much again, since each needs one block.
const BYTES_PER_ODDS: usize = 24;

pub(super) struct Anchored {
    labels: Labels,
    model: LogLinear,
    /// Whether words are hashed in NFC. The first models hashed them as they were written.
    composes: bool,
}

impl Anchored {
    /// The score of each rule over each span, and the claim on their memory.
    pub(super) fn scores(
        &self,
        parser: &Parser,
        sentence: &Sentence,
        rules: &Tempered,
        cycles: Cycles,
    ) -> Result<(RuleScores, Claim)> {
        let (words, width) = (sentence.words().len(), self.labels.width());
        let cells = (words * (words + 1) / 2).saturating_mul(width);
        let at_work =
            Claim::new(cells.saturating_mul(BYTES_PER_ODDS)).map_err(|shortage| too_long(words, shortage))?;
        let odds = log_odds(&self.model, &Features::new(parser, sentence, self.composes), &self.labels);
        let mut rows = odds.chunks(width);
        let (logs, groups) = rules.with_cycles(cycles, &self.labels.group_of_rule);
        let scores = RuleScores::from_logs(logs).with_spans(groups, words, |_, logs| {
            logs.iter_mut().zip(rows.next().unwrap_or_default()).for_each(|(log, &odds)| *log = odds.into());
        });
        drop((odds, at_work));
        Ok((scores, Claim::new(cells * size_of::<f64>()).map_err(|shortage| too_long(words, shortage))?))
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

fn too_long(words: usize, shortage: Shortage) -> Error {
    shortage.refusal(format_args!("scoring the spans of {words} words"), "split them into shorter sentences")
}
